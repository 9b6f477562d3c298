/* Whether a row of zeros is a measurement. */
#include "core/error.h"
#include "core/matrix.h"
#include "survey/survey.h"

#include <math.h>

enum {
    SAMPLED_ROWS = 512,
    LEAST_COLUMNS = 8, /* a few counts can all be zero by nature */
    SHALLOW_TOTAL = 10 /* a Poisson total of this mean is 0 once in 22,000 rows */
};

#define MOST_SHALLOW_SHARE 0.1

typedef struct depths {
    int32_t *columns;
    double *values;
    bool other_than_counts; /* a negative number or a fraction */
    bool above_one;
    double measured_rows;
    double shallow_rows;
} depths;

static void measure_depth(void *context, const corregen_matrix *matrix, int64_t row)
{
    depths *d = context;
    if (d->other_than_counts)
        return;
    const int64_t count = cg_matrix_read_entries(matrix, row, d->columns, d->values);
    double total = 0;
    for (int64_t i = 0; i < count; i++) {
        const double value = isnan(d->values[i]) ? 0 : d->values[i];
        d->other_than_counts |= value < 0 || value != floor(value);
        d->above_one |= value > 1;
        total += value;
    }
    d->measured_rows += total > 0;
    d->shallow_rows += total > 0 && total < SHALLOW_TOTAL;
}

/* A row of zeros is no observation where the other rows are counts whose totals stay well clear of
 * zero. Short texts, tags and yes-or-no answers fail that test. */
static corregen_status choose(const corregen_data *data, cg_arena *arena, cg_list *empty_rows)
{
    cg_sample sample;
    CG_TRY(cg_sample_draw(data, SAMPLED_ROWS, 0, arena, &sample));
    empty_rows->count = data->views;
    for (int view = 0; view < data->views; view++) {
        depths d = {.columns = CG_NEW(arena, int32_t, data->columns[view]),
                    .values = CG_NEW(arena, double, data->columns[view])};
        CG_TRY(cg_arena_status(arena));
        CG_TRY(cg_sample_visit(&sample, view, measure_depth, &d));
        const bool deep_counts = data->columns[view] >= LEAST_COLUMNS && !d.other_than_counts &&
                                 d.above_one &&
                                 d.shallow_rows < MOST_SHALLOW_SHARE * d.measured_rows;
        empty_rows->items[view] = deep_counts ? CG_EMPTY_ROWS_ABSENT : CG_EMPTY_ROWS_PRESENT;
    }
    return CORREGEN_OK;
}

corregen_status cg_choose_empty_rows(const corregen_data *data, cg_list *empty_rows)
{
    cg_arena arena = cg_arena_like(&data->arena);
    return cg_arena_release(&arena, choose(data, &arena, empty_rows));
}
