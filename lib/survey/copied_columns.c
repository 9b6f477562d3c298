/* Columns that two tables both carry, such as a covariate that was joined to each by the samples'
 * ids. A column's signature is a few random sums of its cells, scaled to unit length, with signs
 * that add up to nothing. So a copy has the same signature, even in other units or rounded. */
#include "core/error.h"
#include "core/numbers.h"
#include "core/random.h"
#include "core/sort.h"
#include "survey/survey.h"

#include <math.h>

enum {
    SUMS = 12,
    LEAST_ENTRIES = 10 /* rarer columns coincide by chance */
};

#define TOLERANCE 0.04F /* of the distance between signatures: a correlation of 0.999 */

typedef struct signing {
    const cg_row_scratch *scratch;
    cg_random random;
    float signs[SUMS]; /* of the row in hand; each even row's are undone by the next */
    int64_t rows;
    double *sums; /* columns x SUMS */
    int64_t *entries;
} signing;

/* A missing cell counts as 0, so a copy must miss the same cells. */
static void add_row(void *context, const corregen_matrix *matrix, int64_t place)
{
    signing *s = context;
    const cg_row row = cg_row_read_entries(matrix, place, s->scratch, 0);
    if (s->rows++ % 2 == 0)
        cg_random_fill(&s->random, s->signs, SUMS, 1);
    for (int k = 0; k < SUMS; k++)
        s->signs[k] = -s->signs[k];
    for (int64_t i = 0; i < row.count; i++) {
        double *sums = s->sums + (int64_t)row.columns[i] * SUMS;
        s->entries[row.columns[i]]++;
#pragma omp simd
        for (int k = 0; k < SUMS; k++)
            sums[k] += s->signs[k] * row.values[i];
    }
}

/* A column that is constant or rare gets zeros. */
static corregen_status sign_columns(const cg_sampled_view *view, cg_arena *arena, float **made)
{
    const int64_t columns = view->sample->data->columns[view->view];
    signing s = {.scratch = view->scratch,
                 .random = cg_random_stream(0, CG_RANDOM_SAMPLE, 0),
                 .sums = CG_NEW_TABLE(arena, double, columns, SUMS),
                 .entries = CG_NEW(arena, int64_t, columns)};
    float *signatures = *made = CG_NEW_TABLE(arena, float, columns, SUMS);
    CG_TRY(cg_arena_status(arena));
    CG_TRY(cg_sampled_view_visit(view, 0, 0, add_row, &s));
    for (int64_t j = 0; j < columns; j++) {
        double square = 0;
        for (int k = 0; k < SUMS; k++)
            square += s.sums[j * SUMS + k] * s.sums[j * SUMS + k];
        for (int k = 0; square > 0 && s.entries[j] >= LEAST_ENTRIES && k < SUMS; k++)
            signatures[j * SUMS + k] = (float)(s.sums[j * SUMS + k] / sqrt(square));
    }
    return CORREGEN_OK;
}

/* Lists the signed columns by their first sum, and counts them. */
static int64_t sort_columns(const float *signatures, int64_t columns, uint64_t *order)
{
    int64_t count = 0;
    for (int64_t j = 0; j < columns; j++)
        if (signatures[j * SUMS] != 0)
            order[count++] = cg_float_key(signatures[j * SUMS], j);
    cg_sort_keys(order, count);
    return count;
}

static int64_t flag_copies(const cg_kernels *kernels, float *const signatures[2],
                           uint64_t *const orders[2], const int64_t counts[2], bool *flags)
{
    int64_t copies = 0;
    int64_t lowest = 0;
    for (int64_t i = 0; i < counts[1]; i++) {
        const int64_t column = cg_key_item(orders[1][i]);
        const float *own = signatures[1] + column * SUMS;
        for (int64_t k = lowest; k < counts[0] && !flags[column]; k++) {
            const float *other = signatures[0] + (int64_t)cg_key_item(orders[0][k]) * SUMS;
            if (other[0] > own[0] + TOLERANCE)
                break;
            lowest += other[0] < own[0] - TOLERANCE;
            flags[column] = kernels->squared_distance(own, other, SUMS) < TOLERANCE * TOLERANCE;
        }
        copies += flags[column];
    }
    return copies;
}

static corregen_status compare_views(const cg_sampled_view *first_view, int later, cg_arena *arena,
                                     cg_arena *scratch, bool **copied)
{
    const cg_sample *sample = first_view->sample;
    const int64_t *columns = sample->data->columns;
    int64_t *rows = CG_NEW(scratch, int64_t, sample->count);
    uint64_t *orders[2] = {CG_NEW(scratch, uint64_t, columns[0]),
                           CG_NEW(scratch, uint64_t, columns[later])};
    bool *flags = CG_NEW(arena, bool, columns[later]);
    CG_TRY(cg_arena_status(scratch));
    CG_TRY(cg_arena_status(arena));
    cg_sample paired = {.data = sample->data, .rows = rows};
    for (const int64_t *row = sample->rows; row < sample->rows + sample->count; row++)
        if (cg_has_views(sample->data->presence[*row], cg_pair_of_views(0, later)))
            rows[paired.count++] = *row;
    paired.count -= paired.count % 2;
    const cg_device device = cg_device_in_place(first_view->device);
    float *signatures[2];
    int64_t counts[2];
    for (int side = 0; side < 2; side++) {
        const cg_sampled_view view = {&device, &paired, side * later,
                                      .scratch = first_view->scratch};
        CG_TRY(sign_columns(&view, scratch, &signatures[side]));
        counts[side] = sort_columns(signatures[side], columns[view.view], orders[side]);
    }
    /* Where most columns are copies, the views are two measurements of the same things. */
    const int64_t copies = flag_copies(device.kernels, signatures, orders, counts, flags);
    *copied = copies > 0 && 2 * copies <= cg_min(counts[0], counts[1]) ? flags : NULL;
    return CORREGEN_OK;
}

corregen_status cg_find_copied_columns(const cg_sampled_view *first_view, cg_arena *arena,
                                       bool **copied)
{
    for (int view = 1; view < first_view->sample->data->views; view++) {
        cg_arena scratch = cg_arena_like(arena);
        CG_TRY(cg_arena_release(&scratch,
                                compare_views(first_view, view, arena, &scratch, &copied[view])));
    }
    return CORREGEN_OK;
}
