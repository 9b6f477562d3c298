/* A row is its anchor, plus its batch's shift, plus its depth times the slopes, plus noise.
 *
 * The most varied batch gives the first anchors, and every batch is registered on them. Then
 * anchors of all the shifted rows, the shifts and the slopes are found in turn. A new batch is
 * registered on the last anchors.
 *
 * Only the structure that a batch shares with the others tells its shift from a class. A batch that
 * shares none in any view stays where it is, unless its shift is like those of the others. */
#include "survey/batches.h"

#include "cluster/local_means.h"
#include "core/error.h"
#include "core/numbers.h"
#include "core/sort.h"
#include "survey/batched_rows.h"
#include "survey/registration.h"

#include <math.h>

enum {
    FIRST_ROWS = 200, /* at least, for the first anchors */
    ROUNDS = 4,
    TELLING_ROWS = 30 /* fewer may share no structure by chance */
};

#define SLIGHT_SHIFT 0.25 /* squared, as a share of the batch's variance */
#define LIKE_OTHERS  4.0  /* squared, as a multiple of the largest sure shift */

typedef struct view_state {
    cg_batched_rows *rows;
    cg_correction *correction;
    cg_shifts *shifts; /* the correction's fitted or mapped ones */
    cg_registration *found;
} view_state;

typedef struct corrector {
    cg_device device;
    const corregen_data *data;
    cg_transform *const *transforms;
    cg_arena *arena;
    cg_arena scratch;
    cg_batched_rows rows[CORREGEN_MAX_VIEWS];
    view_state views[CORREGEN_MAX_VIEWS];
    int count; /* of the views that have a batch to correct */
} corrector;

static float *shift_of(const view_state *v, int64_t place)
{
    return v->shifts->values + place * v->rows->width;
}

static double square_of(const corrector *c, const float *shift, int64_t width)
{
    return c->device.kernels->dot(shift, shift, width);
}

static corregen_status add_view(corrector *c, int view, cg_shifts *shifts)
{
    cg_batched_rows *rows = &c->rows[view];
    *shifts = (cg_shifts){rows->count, CG_NEW(c->arena, uint64_t, rows->count),
                          CG_NEW(c->arena, uint8_t, rows->count),
                          CG_NEW_TABLE(c->arena, float, rows->count, rows->width)};
    c->views[c->count++] = (view_state){rows, &c->transforms[view]->correction, shifts,
                                        CG_NEW(&c->scratch, cg_registration, rows->count)};
    CG_TRY(cg_arena_status(c->arena));
    for (int64_t place = 0; place < rows->count; place++)
        shifts->keys[place] = c->data->batches.keys[rows->batches[place]];
    return cg_arena_status(&c->scratch);
}

static corregen_status register_all(corrector *c, const view_state *v, cg_points anchors)
{
    if (anchors.rows == 0)
        anchors = (cg_points){CG_NEW(&c->scratch, float, v->rows->width), 1, v->rows->width};
    cg_registrar registrar;
    CG_TRY(cg_registrar_open(&registrar, &c->device, anchors, v->rows->most_rows, &c->scratch));
    for (int64_t place = 0; place < v->rows->count; place++) {
        const cg_points rows = cg_rows_of_batch(v->rows, place);
        CG_TRY(cg_progress(&c->device, 0, 1));
        v->found[place] = cg_register(&registrar, &rows, shift_of(v, place));
    }
    return CORREGEN_OK;
}

/* ---- Batches that may be classes ---- */

/* A new batch is compared with the fit's alone. */
static double largest_sure_shift(const corrector *c, const view_state *v, const bool *sure)
{
    const cg_shifts *fitted = &v->correction->fitted;
    const int64_t width = v->rows->width;
    double largest = 0;
    for (int64_t place = 0; place < fitted->count; place++)
        if (v->shifts != fitted || sure[v->rows->batches[place]])
            largest = fmax(largest, square_of(c, fitted->values + place * width, width));
    return largest;
}

static void doubt_shifts(const corrector *c, const view_state *v, const bool *sure, uint8_t *states)
{
    const double usual = LIKE_OTHERS * largest_sure_shift(c, v, sure);
    for (int64_t place = 0; place < v->rows->count; place++) {
        const int32_t batch = v->rows->batches[place];
        const double square = square_of(c, shift_of(v, place), v->rows->width);
        if (sure[batch] || square < SLIGHT_SHIFT * v->found[place].variance)
            continue;
        if (square > usual)
            states[batch] = CORREGEN_BATCH_ALONE_KEPT;
        else if (states[batch] != CORREGEN_BATCH_ALONE_KEPT &&
                 cg_rows_of_batch(v->rows, place).rows >= TELLING_ROWS)
            states[batch] = CORREGEN_BATCH_ALONE_CORRECTED;
    }
}

static corregen_status set_states(corrector *c, corregen_batch_state usual)
{
    bool *sure = CG_NEW(&c->scratch, bool, c->data->batches.count);
    uint8_t *states = CG_NEW(&c->scratch, uint8_t, c->data->batches.count);
    CG_TRY(cg_arena_status(&c->scratch));
    memset(states, (int)usual, (size_t)c->data->batches.count);
    for (const view_state *v = c->views; v < c->views + c->count; v++)
        for (int64_t place = 0; place < v->rows->count; place++)
            sure[v->rows->batches[place]] |= v->found[place].shares_structure;
    for (const view_state *v = c->views; v < c->views + c->count; v++)
        doubt_shifts(c, v, sure, states);
    for (const view_state *v = c->views; v < c->views + c->count; v++)
        for (int64_t place = 0; place < v->rows->count; place++) {
            v->shifts->states[place] = states[v->rows->batches[place]];
            if (v->shifts->states[place] == CORREGEN_BATCH_ALONE_KEPT)
                cg_zero(shift_of(v, place), v->rows->width);
        }
    return CORREGEN_OK;
}

/* ---- The fit ---- */

/* Returns the variance, summed over the columns. */
static double write_mean(const cg_kernels *kernels, const cg_points *rows, float *mean)
{
    kernels->column_sums(rows->values, rows->rows, rows->columns, mean);
    kernels->scale(mean, mean, 1 / (float)rows->rows, rows->columns);
    double squares = 0;
    for (int64_t i = 0; i < rows->rows; i++)
        squares += kernels->squared_distance(cg_point(rows, i), mean, rows->columns);
    return squares / (double)rows->rows;
}

static void write_shifted(const corrector *c, const view_state *v, int64_t place, float *out)
{
    const cg_points rows = cg_rows_of_batch(v->rows, place);
    for (int64_t i = 0; i < rows.rows; i++)
        c->device.kernels->combine(out + i * rows.columns, 1, cg_point(&rows, i), -1,
                                   shift_of(v, place), rows.columns);
}

/* Where the most varied batch is small, the next ones join it, by their means. */
static corregen_status start(corrector *c, const view_state *v)
{
    const int64_t width = v->rows->width;
    uint64_t *order = CG_NEW(&c->scratch, uint64_t, v->rows->count);
    float *pooled = CG_NEW_TABLE(&c->scratch, float, FIRST_ROWS + v->rows->most_rows, width);
    float *origin = CG_NEW(&c->scratch, float, width);
    CG_TRY(cg_arena_status(&c->scratch));
    for (int64_t place = 0; place < v->rows->count; place++) {
        const cg_points rows = cg_rows_of_batch(v->rows, place);
        const double variance = write_mean(c->device.kernels, &rows, shift_of(v, place));
        order[place] =
            cg_float_key((float)(-variance * (double)cg_min(rows.rows, FIRST_ROWS / 4)), place);
    }
    cg_sort_keys(order, v->rows->count);
    cg_copy(origin, shift_of(v, cg_key_item(order[0])), width);
    cg_points first = {pooled, 0, width};
    for (int64_t i = 0; i < v->rows->count && first.rows < (i == 1 ? FIRST_ROWS / 4 : FIRST_ROWS);
         i++) {
        const int32_t place = cg_key_item(order[i]);
        c->device.kernels->combine(shift_of(v, place), 1, shift_of(v, place), -1, origin, width);
        write_shifted(c, v, place, pooled + first.rows * width);
        first.rows += cg_rows_of_batch(v->rows, place).rows;
    }
    cg_points anchors;
    CG_TRY(cg_find_anchors(&c->device, &first, CG_MAX_ANCHORS, &c->scratch, &anchors));
    return register_all(c, v, anchors);
}

/* The regression on depth among the rows of one batch and one anchor, so that a class keeps its own
 * depth. */
typedef struct regression {
    float *products;
    double squares;
} regression;

static void add_to_regression(const cg_registrar *r, const view_state *v, int64_t place,
                              regression *sums)
{
    const cg_points rows = cg_rows_of_batch(v->rows, place);
    const float *depths = v->rows->depths + v->rows->starts[place];
    float means[CG_MAX_ANCHORS] = {0};
    for (int64_t i = 0; i < rows.rows; i++)
        means[r->nearest[i]] += depths[i] / r->sizes[r->nearest[i]];
    for (int64_t i = 0; i < rows.rows; i++) {
        const float deviation = depths[i] - means[r->nearest[i]];
        r->device->kernels->combine(sums->products, 1, sums->products, deviation,
                                    cg_point(&rows, i), rows.columns);
        sums->squares += deviation * deviation;
    }
}

/* The shifts take up what that moves each batch by. The slopes are held back by one row's worth of
 * depth. */
static void take_out_depth(const cg_kernels *kernels, const view_state *v, const regression *sums)
{
    const cg_batched_rows *rows = v->rows;
    float *step = sums->products;
    kernels->scale(step, step, (float)(1 / (sums->squares + 1)), rows->width);
    kernels->combine(v->correction->slopes, 1, v->correction->slopes, 1, step, rows->width);
    const int64_t all = rows->starts[rows->count];
    for (int64_t i = 0; i < all; i++)
        kernels->combine(rows->values + i * rows->width, 1, rows->values + i * rows->width,
                         -rows->depths[i], step, rows->width);
    for (int64_t place = 0; place < rows->count; place++) {
        const int64_t count = cg_rows_of_batch(rows, place).rows;
        const float mean = kernels->sum(rows->depths + rows->starts[place], count) / (float)count;
        if (v->shifts->states[place] != CORREGEN_BATCH_ALONE_KEPT)
            kernels->combine(shift_of(v, place), 1, shift_of(v, place), -mean, step, rows->width);
    }
}

static corregen_status find_anchors(corrector *c, const view_state *v, float *shifted,
                                    cg_arena *arena)
{
    const cg_batched_rows *rows = v->rows;
    for (int64_t place = 0; place < rows->count; place++)
        write_shifted(c, v, place, shifted + rows->starts[place] * rows->width);
    return cg_find_anchors(&c->device,
                           &(cg_points){shifted, rows->starts[rows->count], rows->width},
                           CG_MAX_ANCHORS, arena, &v->correction->anchors);
}

static corregen_status improve(corrector *c, const view_state *v, float *shifted, cg_arena *scratch)
{
    CG_TRY(find_anchors(c, v, shifted, scratch));
    if (v->correction->anchors.rows == 0)
        return CORREGEN_OK;
    regression sums = {CG_NEW(scratch, float, v->rows->width), 0};
    cg_registrar registrar;
    CG_TRY(cg_registrar_open(&registrar, &c->device, v->correction->anchors, v->rows->most_rows,
                             scratch));
    for (int64_t place = 0; place < v->rows->count; place++) {
        const cg_points rows = cg_rows_of_batch(v->rows, place);
        if (v->shifts->states[place] == CORREGEN_BATCH_ALONE_KEPT)
            continue;
        v->found[place] = cg_refine_shift(&registrar, &rows, shift_of(v, place));
        add_to_regression(&registrar, v, place, &sums);
    }
    take_out_depth(c->device.kernels, v, &sums);
    return CORREGEN_OK;
}

static void shrink_shifts(const corrector *c, const view_state *v)
{
    for (int64_t place = 0; place < v->rows->count; place++) {
        const cg_points rows = cg_rows_of_batch(v->rows, place);
        if (v->shifts->states[place] != CORREGEN_BATCH_ALONE_KEPT)
            cg_shrink_shift(c->device.kernels, &v->found[place], &rows, shift_of(v, place));
    }
}

/* So that the rows keep their mean. */
static void center_shifts(const cg_kernels *kernels, const view_state *v, float *mean)
{
    const cg_batched_rows *rows = v->rows;
    cg_zero(mean, rows->width);
    for (int64_t place = 0; place < rows->count; place++)
        kernels->combine(mean, 1, mean,
                         (float)cg_rows_of_batch(rows, place).rows /
                             (float)rows->starts[rows->count],
                         shift_of(v, place), rows->width);
    for (int64_t place = 0; place < rows->count; place++)
        kernels->combine(shift_of(v, place), 1, shift_of(v, place), -1, mean, rows->width);
}

static corregen_status finish(corrector *c, const view_state *v)
{
    const cg_kernels *kernels = c->device.kernels;
    const cg_points all = {v->rows->values, v->rows->starts[v->rows->count], v->rows->width};
    float *shifted = CG_NEW_TABLE(&c->scratch, float, all.rows, all.columns);
    float *mean = CG_NEW(&c->scratch, float, all.columns);
    v->correction->slopes = CG_NEW(c->arena, float, all.columns);
    CG_TRY(cg_arena_status(&c->scratch));
    CG_TRY(cg_arena_status(c->arena));
    const double before = write_mean(kernels, &all, mean);
    for (int round = 0; round < ROUNDS; round++) {
        cg_arena scratch = cg_arena_like(c->arena);
        CG_TRY(cg_arena_release(&scratch, improve(c, v, shifted, &scratch)));
    }
    center_shifts(kernels, v, mean);
    shrink_shifts(c, v);
    CG_TRY(find_anchors(c, v, shifted, c->arena));
    const double after = write_mean(kernels, &(cg_points){shifted, all.rows, all.columns}, mean);
    v->correction->gain = after > 0 ? sqrt(before / after) : 1;
    return CORREGEN_OK;
}

static corregen_status fit(corrector *c)
{
    CG_TRY(cg_read_batched_rows(&c->device, c->data, false, c->transforms, &c->scratch, c->rows));
    for (int view = 0; view < c->data->views; view++)
        if (c->rows[view].count > 0) {
            CG_TRY(add_view(c, view, &c->transforms[view]->correction.fitted));
            CG_TRY(start(c, &c->views[c->count - 1]));
        }
    CG_TRY(set_states(c, CORREGEN_BATCH_CORRECTED));
    for (const view_state *v = c->views; v < c->views + c->count; v++)
        CG_TRY(finish(c, v));
    return CORREGEN_OK;
}

static corrector corrector_of(const cg_device *device, const corregen_data *data,
                              cg_transform *const *transforms, cg_arena *arena)
{
    return (corrector){cg_device_in_place(device), data, transforms, arena,
                       .scratch = cg_arena_like(arena)};
}

static bool has_work(const corregen_data *data, cg_transform *const *transforms)
{
    bool any = false;
    for (int view = 0; view < data->views; view++)
        any |= transforms[view] != NULL;
    return any && data->batches.count > 0;
}

corregen_status cg_fit_corrections(const cg_device *device, const corregen_data *data,
                                   cg_transform *const *transforms, cg_arena *arena)
{
    corrector c = corrector_of(device, data, transforms, arena);
    return has_work(data, transforms) ? cg_arena_release(&c.scratch, fit(&c)) : CORREGEN_OK;
}

/* ---- New batches ---- */

static corregen_status map(corrector *c, const cg_points *anchors)
{
    CG_TRY(cg_read_batched_rows(&c->device, c->data, true, c->transforms, &c->scratch, c->rows));
    for (int view = 0; view < c->data->views; view++)
        if (c->rows[view].count > 0) {
            cg_correction *correction = &c->transforms[view]->correction;
            CG_TRY(add_view(c, view, &correction->mapped));
            CG_TRY(register_all(c, &c->views[c->count - 1],
                                correction->fitted.count == 0 && anchors ? anchors[view]
                                                                         : correction->anchors));
        }
    CG_TRY(set_states(c, CORREGEN_BATCH_MAPPED));
    for (const view_state *v = c->views; v < c->views + c->count; v++)
        shrink_shifts(c, v);
    return CORREGEN_OK;
}

corregen_status cg_map_batches(const cg_device *device, const corregen_data *data,
                               cg_transform *const *transforms, const cg_points *anchors,
                               cg_arena *arena)
{
    corrector c = corrector_of(device, data, transforms, arena);
    return has_work(data, transforms) ? cg_arena_release(&c.scratch, map(&c, anchors))
                                      : CORREGEN_OK;
}

/* ---- What was done ---- */

const char *corregen_batch_state_name(int32_t state)
{
    static const char *const names[] = {"corrected", "mapped", "small", "alone_corrected",
                                        "alone_kept"};
    return state >= 0 && state < CG_LENGTH(names) ? names[state] : NULL;
}

void cg_write_batch_states(const corregen_data *data, const cg_transform *transforms,
                           int32_t *states)
{
    for (int32_t batch = 0; states && batch < data->batches.count; batch++) {
        states[batch] = CORREGEN_BATCH_SMALL;
        for (int i = 0; i < 2 * data->views; i++) {
            const cg_correction *correction = &transforms[i / 2].correction;
            const cg_shifts *shifts = i % 2 ? &correction->mapped : &correction->fitted;
            const int64_t place = cg_find_shift(shifts, data->batches.keys[batch]);
            states[batch] = place < 0 ? states[batch] : shifts->states[place];
        }
    }
}
