#include "data/mask.h"

#include "core/error.h"
#include "core/matrix.h"
#include "core/numbers.h"

#include <math.h>

uint64_t cg_row_hash(const corregen_matrix *matrix, int64_t row)
{
    cg_row_summary summary = {0};
    (void)cg_matrix_check_row(matrix, row, "", row, &summary);
    return summary.hash;
}

const double *cg_missing_value(const cg_settings *settings, int view)
{
    const cg_list *list = &settings->missing_value;
    const int place = list->count == 1 ? 0 : view;
    return place < list->count && !isnan(list->items[place]) ? &list->items[place] : NULL;
}

bool cg_masks_empty_rows(const cg_settings *settings, int view)
{
    return cg_for_view(&settings->empty_rows, view) == CG_EMPTY_ROWS_ABSENT;
}

static cg_presence views_with_placeholders(const cg_placeholders *found)
{
    cg_presence views = 0;
    for (int64_t i = 0; i < found->count; i++)
        views |= (cg_presence)(1U << found->views[i]);
    return views;
}

static bool is_placeholder(const cg_placeholders *found, int view, const cg_rows *rows, int64_t i)
{
    if (rows->places[i] < 0 || !cg_has_view(views_with_placeholders(found), view))
        return false;
    const uint64_t hash = cg_row_hash(&rows->matrix, rows->places[i]);
    for (int64_t k = 0; k < found->count; k++)
        if (found->views[k] == view && found->hashes[k] == hash)
            return true;
    return false;
}

static bool is_masked(const cg_settings *settings, int view, const cg_rows *rows, int64_t i)
{
    const int64_t place = rows->places[i];
    return place >= 0 &&
           (is_placeholder(&settings->found_placeholders, view, rows, i) ||
            (rows->matrix.missing_value && cg_matrix_row_is_missing(&rows->matrix, place)) ||
            (cg_masks_empty_rows(settings, view) && cg_matrix_row_is_empty(&rows->matrix, place)));
}

void cg_mask_rows(const cg_settings *settings, int view, cg_rows *rows, int64_t *places)
{
    cg_matrix_mark_missing(&rows->matrix, cg_missing_value(settings, view));
    for (int64_t i = 0; i < rows->count; i++)
        places[i] = is_masked(settings, view, rows, i) ? -1 : places[i];
}

/* `marks` may be NULL where there are no placeholders. */
static corregen_status read_and_mask(const corregen_data *data, const cg_settings *settings,
                                     int view, cg_presence *presence, cg_presence *marks)
{
    for (int64_t first = 0; first < data->rows; first += CG_READ_ROWS) {
        int64_t places[CG_READ_ROWS];
        cg_rows rows;
        CG_TRY(cg_data_read_run(data, view, first, cg_min(CG_READ_ROWS, data->rows - first), places,
                                &rows));
        cg_matrix_mark_missing(&rows.matrix, cg_missing_value(settings, view));
        for (int64_t i = 0; i < rows.count; i++) {
            if (!is_masked(settings, view, &rows, i))
                continue;
            presence[first + i] &= (cg_presence) ~(1U << view);
            if (marks && is_placeholder(&settings->found_placeholders, view, &rows, i))
                marks[first + i] |= (cg_presence)(1U << view);
        }
    }
    return CORREGEN_OK;
}

static corregen_status mask(const corregen_data *data, const cg_settings *settings, bool with_group,
                            cg_arena *arena, const corregen_data **masked)
{
    *masked = data;
    if (settings->empty_rows.count > 1 || settings->missing_value.count > 1)
        CG_TRY(cg_settings_check_views(settings, data->views));
    cg_presence emptied = 0;
    cg_presence coded = 0;
    for (int view = 0; view < data->views; view++) {
        emptied |= (cg_presence)(cg_masks_empty_rows(settings, view) << view);
        coded |= (cg_presence)((cg_missing_value(settings, view) != NULL) << view);
    }
    emptied &= data->views_with_empty_rows;
    const cg_presence searched = views_with_placeholders(&settings->found_placeholders);
    const bool leaves_group = !with_group && data->group.ranks > 1;
    if (!(emptied | coded | searched | leaves_group) || !data->presence)
        return CORREGEN_OK;
    cg_presence *presence = CG_NEW(arena, cg_presence, data->rows);
    cg_presence *marks = searched ? CG_NEW(arena, cg_presence, data->rows) : NULL;
    double *codes = CG_NEW(arena, double, data->views);
    CG_TRY(cg_arena_status(arena));
    for (int64_t i = 0; i < data->rows; i++)
        presence[i] = data->presence[i] & ~(data->empty[i] & emptied);
    for (int view = 0; view < data->views; view++)
        if (cg_has_view(coded | searched, view))
            CG_TRY(read_and_mask(data, settings, view, presence, marks));
    corregen_data *copy = NULL;
    CG_TRY(cg_data_with_presence(data, presence, with_group, arena, &copy));
    copy->placeholders = marks;
    for (int view = 0; view < data->views; view++) {
        codes[view] = cg_for_view(&settings->missing_value, view);
        copy->missing_values[view] = cg_has_view(coded, view) ? &codes[view] : NULL;
    }
    *masked = copy;
    return CORREGEN_OK;
}

corregen_status cg_mask_data(const corregen_data *data, const cg_settings *settings,
                             cg_arena *arena, const corregen_data **masked)
{
    return mask(data, settings, true, arena, masked);
}

corregen_status cg_mask_shard(const corregen_data *data, const cg_settings *settings,
                              cg_arena *arena, const corregen_data **masked)
{
    return mask(data, settings, false, arena, masked);
}
