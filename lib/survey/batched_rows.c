#include "survey/batched_rows.h"

#include "cluster/local_means.h"
#include "core/error.h"
#include "core/numbers.h"

enum {
    USUAL_ROWS = 2048, /* of a fit in all, and of each new batch */
    LEAST_QUOTA = 64,
    MOST_CELLS = 1 << 24
};

typedef struct reading {
    const cg_device *device;
    cg_sample sample;
    cg_listing listing; /* of the sample's members */
    int64_t *numbers;
    cg_row_scratch scratch;
} reading;

static corregen_status read_rows(const reading *r, const cg_transform *transform, int view,
                                 int64_t count, float *values, float *depths)
{
    const int64_t width = cg_transform_outputs(transform);
    const float *slopes = transform->correction.slopes;
    cg_transform uncorrected = *transform;
    uncorrected.correction = (cg_correction){0};
    for (int64_t first = 0; first < count; first += CG_READ_ROWS) {
        int64_t places[CG_READ_ROWS];
        cg_rows raw;
        CG_TRY(cg_progress(r->device, 0, 1));
        CG_TRY(cg_data_read(r->sample.data, view, r->numbers + first,
                            cg_min(CG_READ_ROWS, count - first), places, &raw));
        cg_transform_rows(r->device, &uncorrected, &raw, &r->scratch, values + first * width);
        for (int64_t i = first; i < first + raw.count; i++) {
            depths[i] = cg_row_depth(transform, &raw, i - first, &r->scratch, 0);
            if (slopes)
                r->device->kernels->combine(values + i * width, 1, values + i * width, -depths[i],
                                            slopes, width);
        }
    }
    return CORREGEN_OK;
}

static bool hides_rows(const float *values, int64_t count, int64_t width)
{
    const float *distinct[CG_LEAST_AVERAGED];
    int found = 0;
    for (int64_t i = 0; i < count && found < CG_LEAST_AVERAGED; i++)
        found = cg_add_if_distinct(distinct, found, values + i * width, width, width);
    return found == CG_LEAST_AVERAGED;
}

static corregen_status read_view(const reading *r, const cg_transform *transform, int view,
                                 int32_t batches, cg_arena *arena, cg_batched_rows *rows)
{
    *rows = (cg_batched_rows){.width = cg_transform_outputs(transform)};
    rows->batches = CG_NEW(arena, int32_t, batches);
    rows->starts = CG_NEW(arena, int64_t, batches + 1);
    rows->values = CG_NEW_TABLE(arena, float, r->sample.count, rows->width);
    rows->depths = CG_NEW(arena, float, r->sample.count);
    CG_TRY(cg_arena_status(arena));
    for (int32_t batch = 0; batch < batches; batch++) {
        int64_t count = 0;
        for (int64_t i = r->listing.starts[batch]; i < r->listing.starts[batch + 1]; i++)
            r->numbers[count++] = r->sample.rows[r->listing.rows[i]];
        count = cg_data_keep_present(r->sample.data, view, r->numbers, count, r->numbers);
        const int64_t start = rows->starts[rows->count];
        float *values = rows->values + start * rows->width;
        CG_TRY(read_rows(r, transform, view, count, values, rows->depths + start));
        if (!hides_rows(values, count, rows->width))
            continue;
        rows->batches[rows->count++] = batch;
        rows->starts[rows->count] = start + count;
        rows->most_rows = cg_max(rows->most_rows, count);
    }
    return CORREGEN_OK;
}

static int64_t quota_for(const corregen_data *data, cg_transform *const *transforms, bool only_new)
{
    int64_t columns = 1;
    for (int view = 0; view < data->views; view++)
        columns += transforms[view] ? cg_transform_outputs(transforms[view]) : 0;
    const int64_t affordable =
        cg_max((int64_t)4 * CG_LEAST_AVERAGED, MOST_CELLS / columns / data->batches.count);
    return cg_min(affordable,
                  only_new ? USUAL_ROWS : cg_max(LEAST_QUOTA, USUAL_ROWS / data->batches.count));
}

static bool is_new(const corregen_data *data, cg_transform *const *transforms, int32_t batch)
{
    for (int view = 0; view < data->views; view++)
        if (transforms[view] &&
            cg_find_shift(&transforms[view]->correction.fitted, data->batches.keys[batch]) >= 0)
            return false;
    return true;
}

static corregen_status keep_new(const corregen_data *data, cg_transform *const *transforms,
                                cg_arena *arena, const int32_t **codes)
{
    const cg_batches *batches = &data->batches;
    int32_t *if_new = CG_NEW(arena, int32_t, batches->count);
    int32_t *of_row = CG_NEW(arena, int32_t, data->rows);
    CG_TRY(cg_arena_status(arena));
    for (int32_t batch = 0; batch < batches->count; batch++)
        if_new[batch] = is_new(data, transforms, batch) ? batch : -1;
    for (int64_t row = 0; row < data->rows; row++)
        of_row[row] = batches->of_row[row] < 0 ? -1 : if_new[batches->of_row[row]];
    *codes = of_row;
    return CORREGEN_OK;
}

corregen_status cg_read_batched_rows(const cg_device *device, const corregen_data *data,
                                     bool only_new, cg_transform *const *transforms,
                                     cg_arena *arena, cg_batched_rows *views)
{
    const int32_t batches = data->batches.count;
    cg_strata strata = {data->batches.of_row, batches, quota_for(data, transforms, only_new),
                        CG_NEW(arena, double, batches)};
    reading r = {.device = device};
    CG_TRY(cg_arena_status(arena));
    if (only_new)
        CG_TRY(keep_new(data, transforms, arena, &strata.codes));
    CG_TRY(cg_sample_draw_evenly(data, &strata, arena, &r.sample));
    int32_t *of_member = CG_NEW(arena, int32_t, r.sample.count);
    r.numbers = CG_NEW(arena, int64_t, r.sample.count);
    cg_row_scratch_allocate(&r.scratch, device->threads, data, arena);
    CG_TRY(cg_arena_status(arena));
    for (int64_t i = 0; i < r.sample.count; i++)
        of_member[i] = cg_batch_of(r.sample.data, r.sample.rows[i]);
    CG_TRY(cg_list_by_code(of_member, r.sample.count, batches, arena, &r.listing));
    for (int view = 0; view < data->views; view++)
        if (transforms[view])
            CG_TRY(read_view(&r, transforms[view], view, batches, arena, &views[view]));
    return CORREGEN_OK;
}
