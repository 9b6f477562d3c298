#include "data/data.h"

#include "core/abi.h"
#include "core/error.h"
#include "core/matrix.h"
#include "core/numbers.h"
#include "core/random.h"
#include "core/text.h"

#include <inttypes.h>

enum {
    MAX_RANKS = 1 << 20
};

typedef struct view_name {
    char text[16];
} view_name;

static view_name name_of(int view)
{
    view_name name;
    cg_format(name.text, sizeof name.text, "view %d", view);
    return name;
}

corregen_status cg_data_check_readable(const corregen_data *data)
{
    CG_REQUIRE(data);
    if (!data->presence)
        return CG_FAIL(CORREGEN_ERROR_STATE,
                       "the data is only a shape: its source has no read callback");
    return CORREGEN_OK;
}

static corregen_status ask_source(const corregen_data *data, int view, const int64_t *rows,
                                  int64_t count, corregen_matrix *matrix)
{
    corregen_matrix batch = CORREGEN_INIT(batch);
    CG_TRY(cg_callback_result(data->source.read(data->source.user, view, rows, count, &batch),
                              "source's read"));
    batch.size = batch.size < sizeof batch ? batch.size : sizeof batch;
    CG_TRY(cg_matrix_import_shaped(matrix, &batch, "the source's batch", count, count,
                                   data->columns[view]));
    matrix->missing_cells |= data->source.missing_cells;
    return CORREGEN_OK;
}

corregen_status cg_rows_check(cg_rows *rows, int view, const int64_t *numbers, int64_t *places)
{
    const view_name name = name_of(view);
    rows->places = places;
    rows->count = rows->matrix.rows;
    rows->data = NULL;
    for (int64_t i = 0; i < rows->count; i++) {
        cg_row_summary summary;
        CG_TRY(
            cg_matrix_check_row(&rows->matrix, i, name.text, numbers ? numbers[i] : i, &summary));
        places[i] = summary.present ? i : -1;
    }
    return CORREGEN_OK;
}

corregen_status cg_data_with_presence(const corregen_data *data, cg_presence *presence,
                                      bool with_group, cg_arena *arena, corregen_data **copy)
{
    corregen_data *made = *copy = CG_NEW(arena, corregen_data, 1);
    CG_TRY(cg_arena_status(arena));
    *made = *data;
    made->arena = cg_arena_like(&data->arena);
    made->presence = presence;
    made->usable_rows = 0;
    for (int64_t i = 0; i < data->rows; i++)
        made->usable_rows += presence[i] != 0;
    return cg_data_meet_group(made, with_group ? &data->group : &(corregen_group){.ranks = 1});
}

/* `rows` are the host's own numbers. */
static corregen_status read_source(const corregen_data *data, int view, const int64_t *rows,
                                   int64_t count, corregen_matrix *matrix)
{
    const view_name name = name_of(view);
    CG_TRY(ask_source(data, view, rows, count, matrix));
    for (int64_t i = 0; i < count; i++) {
        cg_row_summary summary = {.present = true};
        if (!cg_matrix_row_is_whole(matrix, i))
            CG_TRY(cg_matrix_check_row(matrix, i, name.text, rows[i], &summary));
        /* Compared as numbers: GCC 12 at -O1 miscompiles the comparison of the two truths. */
        if ((summary.present ? 1 << view : 0) != (data->given_presence[rows[i]] & 1 << view))
            return CG_FAIL(CORREGEN_ERROR_DATA,
                           "view %d, row %" PRId64 " is absent in some reads and not in others",
                           view, rows[i]);
    }
    return CORREGEN_OK;
}

static int64_t first_row_of(const corregen_data *data, int view)
{
    return view == 1 ? data->second_pile : 0;
}

corregen_status cg_data_read(const corregen_data *data, int view, const int64_t *rows,
                             int64_t count, int64_t *places, cg_rows *result)
{
    *result = (cg_rows){data->matrices[view], places, count, data, rows, 0};
    for (int64_t i = 0; i < count; i++)
        places[i] =
            (data->order[view] ? data->order[view][rows[i]] : rows[i]) - first_row_of(data, view);
    if (!data->in_memory && count > 0)
        CG_TRY(read_source(data, view, places, count, &result->matrix));
    cg_matrix_mark_missing(&result->matrix, data->missing_values[view]);
    for (int64_t i = 0; i < count; i++)
        if (!cg_has_view(data->presence[rows[i]], view))
            places[i] = -1;
        else if (!data->in_memory)
            places[i] = i;
    return CORREGEN_OK;
}

corregen_status cg_data_read_run(const corregen_data *data, int view, int64_t first, int64_t count,
                                 int64_t *places, cg_rows *result)
{
    int64_t rows[CG_READ_ROWS] = {0};
    for (int64_t i = 0; i < count; i++)
        rows[i] = first + i;
    const corregen_status status = cg_data_read(data, view, rows, count, places, result);
    result->numbers = NULL;
    result->first = first;
    return status;
}

int64_t cg_data_keep_present(const corregen_data *data, int view, const int64_t *rows,
                             int64_t count, int64_t *kept)
{
    int64_t length = 0;
    for (int64_t i = 0; i < count; i++)
        if (cg_has_view(data->presence[rows[i]], view))
            kept[length++] = rows[i];
    return length;
}

corregen_status cg_check_clusters(const cg_settings *settings, const corregen_data *data)
{
    if (settings->clusters > data->group_usable_rows)
        return CG_FAIL(CORREGEN_ERROR_DATA, "cannot make %" PRId64 " clusters of %" PRId64 " rows",
                       settings->clusters, data->group_usable_rows);
    if (settings->clusters > settings->reference_rows)
        return CG_FAIL(CORREGEN_ERROR_SETTING,
                       "reference_rows is %" PRId64 ", too few for %" PRId64 " clusters",
                       settings->reference_rows, settings->clusters);
    return CORREGEN_OK;
}

static corregen_status scan_view(corregen_data *data, int view)
{
    const view_name name = name_of(view);
    corregen_matrix matrix = data->matrices[view];
    const int64_t total = data->in_memory ? matrix.rows : data->rows;
    cg_presence *presence = data->presence + first_row_of(data, view);
    cg_presence *empty = data->empty + first_row_of(data, view);
    for (int64_t first = 0; first < total; first += CG_READ_ROWS) {
        const int64_t count = cg_min(CG_READ_ROWS, total - first);
        int64_t rows[CG_READ_ROWS];
        for (int64_t i = 0; i < count; i++)
            rows[i] = first + i;
        if (!data->in_memory)
            CG_TRY(ask_source(data, view, rows, count, &matrix));
        for (int64_t i = 0; i < count; i++) {
            const int64_t place = data->in_memory ? first + i : i;
            cg_row_summary summary;
            CG_TRY(cg_matrix_check_row(&matrix, place, name.text, first + i, &summary));
            if (summary.present && cg_matrix_row_is_empty(&matrix, place)) {
                empty[first + i] |= (cg_presence)(1 << view);
                data->views_with_empty_rows |= (cg_presence)(1 << view);
            }
            presence[first + i] |= (cg_presence)(summary.present << view);
            data->fingerprint = cg_mix(data->fingerprint + summary.hash + 1);
            data->view_fingerprints[view] =
                cg_mix(data->view_fingerprints[view] + summary.hash + 1);
        }
    }
    return CORREGEN_OK;
}

static corregen_status scan(corregen_data *data)
{
    if (data->rows == 0)
        return CG_FAIL(CORREGEN_ERROR_DATA, "the views have no rows");
    data->usable_rows = data->rows;
    if (data->in_memory || data->source.read) {
        data->given_presence = data->presence = CG_NEW(&data->arena, cg_presence, data->rows);
        data->empty = CG_NEW(&data->arena, cg_presence, data->rows);
        CG_TRY(cg_arena_status(&data->arena));
        for (int view = 0; view < data->views; view++)
            CG_TRY(scan_view(data, view));
        for (int64_t i = 0; i < data->rows; i++)
            data->usable_rows -= data->presence[i] == 0;
    }
    data->group.ranks = 1;
    data->group_usable_rows = data->usable_rows;
    data->smallest_shard = data->rows;
    return CORREGEN_OK;
}

static corregen_status take_matrices(corregen_data *data, const corregen_matrix *const *views,
                                     int32_t view_count)
{
    CG_REQUIRE(views);
    CG_TRY(cg_check_count(view_count, 1, CORREGEN_MAX_VIEWS, "the number of views"));
    data->in_memory = true;
    data->views = view_count;
    for (int view = 0; view < view_count; view++) {
        const corregen_matrix *matrix = &data->matrices[view];
        CG_TRY(cg_matrix_import(&data->matrices[view], views[view], name_of(view).text));
        data->rows = data->matrices[0].rows;
        data->columns[view] = matrix->columns;
        if (matrix->rows != data->rows)
            return CG_FAIL(CORREGEN_ERROR_DATA,
                           "view %d has %" PRId64 " rows, but view 0 has %" PRId64, view,
                           matrix->rows, data->rows);
    }
    return scan(data);
}

static corregen_status take_source(corregen_data *data, const corregen_source *source)
{
    CG_TRY(CG_IMPORT(&data->source, source));
    CG_REQUIRE(data->source.columns);
    CG_TRY(cg_check_count(data->source.views, 1, CORREGEN_MAX_VIEWS, "the number of views"));
    CG_TRY(cg_check_count(data->source.rows, 0, CORREGEN_MAX_ROWS, "the number of rows"));
    data->views = data->source.views;
    data->rows = data->source.rows;
    for (int view = 0; view < data->views; view++) {
        data->columns[view] = data->source.columns[view];
        CG_TRY(cg_check_count(data->columns[view], 1, CORREGEN_MAX_COLUMNS,
                              "the number of a view's columns"));
    }
    return scan(data);
}

corregen_status corregen_data_create(const corregen_matrix *const *views, int32_t view_count,
                                     const corregen_allocator *allocator, corregen_data **data)
{
    CG_CLEAR_OUTPUT(data);
    corregen_status status = CORREGEN_OK;
    corregen_data *made = cg_handle_create(allocator, sizeof *made, &status);
    if (!made)
        return status;
    status = take_matrices(made, views, view_count);
    *data = cg_handle_keep(made, status);
    return status;
}

static corregen_status take_piles(corregen_data *data, const corregen_matrix *const piles[2])
{
    data->in_memory = true;
    data->views = 2;
    for (int view = 0; view < 2; view++) {
        CG_TRY(cg_matrix_import(&data->matrices[view], piles[view], name_of(view).text));
        if (data->matrices[view].rows == 0)
            return CG_FAIL(CORREGEN_ERROR_DATA, "view %d has no rows", view);
        data->rows += data->matrices[view].rows;
        data->columns[view] = data->matrices[view].columns;
    }
    data->second_pile = data->matrices[0].rows;
    CG_TRY(cg_check_count(data->rows, 2, CORREGEN_MAX_ROWS, "the number of rows in both piles"));
    return scan(data);
}

corregen_status cg_data_create_piles(const corregen_matrix *first, const corregen_matrix *second,
                                     const corregen_allocator *allocator, corregen_data **data)
{
    corregen_status status = CORREGEN_OK;
    corregen_data *made = cg_handle_create(allocator, sizeof *made, &status);
    if (!made)
        return status;
    status = take_piles(made, (const corregen_matrix *[]){first, second});
    *data = cg_handle_keep(made, status);
    return status;
}

corregen_status corregen_data_create_streamed(const corregen_source *source,
                                              const corregen_allocator *allocator,
                                              corregen_data **data)
{
    CG_CLEAR_OUTPUT(data);
    corregen_status status = CORREGEN_OK;
    corregen_data *made = cg_handle_create(allocator, sizeof *made, &status);
    if (!made)
        return status;
    status = take_source(made, source);
    *data = cg_handle_keep(made, status);
    return status;
}

uint64_t corregen_data_fingerprint(const corregen_data *data, int32_t view)
{
    return data && view >= 0 && view < data->views ? data->view_fingerprints[view] : 0;
}

void corregen_data_free(corregen_data *data)
{
    if (data)
        cg_arena_free(&data->arena);
}

corregen_status cg_group_sum(const corregen_group *group, void *values, int64_t count,
                             corregen_type type)
{
    if (group->ranks == 1 || count == 0)
        return CORREGEN_OK;
    return cg_callback_result(group->sum(group->user, values, count, type), "group's sum");
}

/* Each rank fills its own entry, so that the sum tells all of them about all. */
typedef struct shard {
    double rows;
    double usable_rows;
    double views_with_empty_rows;
    double shape; /* a hash of the views' widths and the batches' names */
} shard;

static corregen_status meet_group(corregen_data *data, const corregen_group *group, shard *shards)
{
    uint64_t shape = 0;
    for (int view = 0; view < data->views; view++)
        shape = cg_mix(shape + (uint64_t)data->columns[view]) >> 32;
    for (int32_t batch = 0; batch < data->batches.count; batch++)
        shape = cg_mix(shape + data->batches.keys[batch]) >> 32;
    shards[group->rank] = (shard){(double)data->rows, (double)data->usable_rows,
                                  data->views_with_empty_rows, (double)shape};
    CG_TRY(cg_group_sum(group, shards, group->ranks * (int64_t)(sizeof *shards / sizeof(double)),
                        CORREGEN_FLOAT64));
    for (int rank = 0; rank < group->ranks; rank++)
        if (shards[rank].shape != (double)shape)
            return CG_FAIL(CORREGEN_ERROR_DATA,
                           "rank %d has other views, columns or batches than rank %d, or two "
                           "processes share a rank",
                           rank, group->rank);
    data->group = *group;
    data->group_usable_rows = 0;
    data->smallest_shard = data->rows;
    for (int rank = 0; rank < group->ranks; rank++) {
        if (rank == group->rank)
            data->usable_rows_before = data->group_usable_rows;
        data->group_usable_rows += (int64_t)shards[rank].usable_rows;
        data->smallest_shard = cg_min(data->smallest_shard, (int64_t)shards[rank].rows);
        data->views_with_empty_rows |= (cg_presence)shards[rank].views_with_empty_rows;
    }
    return CORREGEN_OK;
}

corregen_status cg_data_meet_group(corregen_data *data, const corregen_group *group)
{
    cg_arena arena = cg_arena_like(&data->arena);
    shard *shards = CG_NEW(&arena, shard, group->ranks);
    CG_TRY(cg_arena_status(&arena));
    return cg_arena_release(&arena, meet_group(data, group, shards));
}

corregen_status corregen_data_join(corregen_data *data, const corregen_group *group)
{
    CG_REQUIRE(data);
    corregen_group joined;
    CG_TRY(CG_IMPORT(&joined, group));
    CG_REQUIRE(joined.sum);
    CG_TRY(cg_check_count(joined.ranks, 1, MAX_RANKS, "the number of ranks"));
    if (joined.rank < 0 || joined.rank >= joined.ranks)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "there is no rank %d in a group of %d", joined.rank,
                       joined.ranks);
    return cg_data_meet_group(data, &joined);
}
