#include "data/census.h"

#include "core/error.h"
#include "core/numbers.h"
#include "data/moments.h"

#include <math.h>

enum {
    CELLS_BETWEEN_REPORTS = 1 << 24,
    LEAST_ROWS_BETWEEN_REPORTS = 16
};

/* A deviation this small beside its mean is rounding, and the column is constant. */
#define CONSTANT 1e-13

corregen_status cg_sampled_view_progress(const cg_sampled_view *view, double share)
{
    const int64_t steps = 1000;
    return cg_progress(view->device, llround((view->view + share) * (double)steps),
                       view->sample->data->views * steps);
}

corregen_status cg_sampled_view_visit(const cg_sampled_view *view, double from, double to,
                                      cg_row_visitor *visit, void *context)
{
    const cg_sample *all = view->sample;
    const int64_t step =
        cg_max(LEAST_ROWS_BETWEEN_REPORTS, CELLS_BETWEEN_REPORTS / all->data->columns[view->view]);
    for (int64_t first = 0; first < all->count; first += step) {
        CG_TRY(cg_sampled_view_progress(view,
                                        from + (to - from) * (double)first / (double)all->count));
        const cg_sample part = {.data = all->data,
                                .rows = all->rows + first,
                                .count = cg_min(step, all->count - first)};
        CG_TRY(cg_sample_visit(&part, view->view, visit, context));
    }
    return CORREGEN_OK;
}

typedef struct counting {
    const cg_transform *transform;
    const cg_row_scratch *scratch;
    cg_census *census;
    cg_moments *entries; /* of each column */
    double *missing;
} counting;

static void describe_entries(const cg_row *row, cg_census *census)
{
    int64_t negatives = 0;
    int64_t ones = 0;
    double largest = census->largest;
    for (int64_t i = 0; i < row->count; i++) {
        negatives += row->values[i] < 0;
        ones += row->values[i] == 1;
        largest = row->values[i] > largest ? row->values[i] : largest;
    }
    census->negatives += (double)negatives;
    census->ones += (double)ones;
    census->largest = largest;
    for (int64_t i = 0; i < row->count && !census->has_fractions; i++)
        census->has_fractions = row->values[i] != floor(row->values[i]);
}

static void count_row(void *context, const corregen_matrix *matrix, int64_t place)
{
    counting *c = context;
    cg_row row = cg_row_read_entries(matrix, place, c->scratch, 0);
    if (c->transform)
        cg_transform_elementwise(c->transform, &row);
    else
        describe_entries(&row, c->census);
    double total = 0;
    for (int64_t i = 0, gap = 0; i < row.count; i++) {
        if (gap < row.missing_count && row.missing[gap] == i) {
            c->missing[row.columns[i]]++;
            gap++;
        } else {
            cg_moments_add(&c->entries[row.columns[i]], row.values[i]);
            total += fabs(row.values[i]);
        }
    }
    c->census->rows++;
    if (total > 0)
        c->census->totals[c->census->total_count++] = total * cg_row_missing_factor(&row);
}

static cg_column summarize(cg_moments entries, double cells)
{
    const cg_moments all = cg_moments_with_zeros(entries, cells);
    const double variance = cells > 0 ? all.squares / cells : 0;
    return (cg_column){cells, entries.count, all.mean,
                       sqrt(variance) > CONSTANT * fabs(all.mean) ? variance : 0};
}

corregen_status cg_take_census(const cg_sampled_view *view, const cg_transform *transform,
                               cg_arena *arena, cg_census *census)
{
    const int64_t columns = view->sample->data->columns[view->view];
    *census = (cg_census){.columns = CG_NEW(arena, cg_column, columns)};
    census->totals = CG_NEW(arena, double, view->sample->count);
    counting c = {transform, view->scratch, census, CG_NEW(arena, cg_moments, columns), NULL};
    c.missing = CG_NEW(arena, double, columns);
    CG_TRY(cg_arena_status(arena));
    const double from = transform ? CG_CENSUS_SHARE / 2 : 0; /* a raw census comes first */
    CG_TRY(cg_sampled_view_visit(view, from, from + CG_CENSUS_SHARE / 2, count_row, &c));
    if (census->rows == 0)
        return CG_FAIL(CORREGEN_ERROR_DATA, "view %d is absent from every row that was sampled",
                       view->view);
    for (int64_t j = 0; j < columns; j++) {
        census->columns[j] = summarize(c.entries[j], (double)census->rows - c.missing[j]);
        census->cells += census->columns[j].cells;
        census->entries += census->columns[j].entries;
    }
    return CORREGEN_OK;
}
