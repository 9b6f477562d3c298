/* Fitting an audit. */
#include "audit/audit.h"

#include "audit/reader.h"
#include "core/error.h"
#include "core/numbers.h"
#include "data/transform_fit.h"
#include "kernels/rows.h"

#include <math.h>

enum {
    SKETCH_COMPONENTS = 64,
    /* What tells one sample from a similar one is often in the components that a sketch drops. So
     * a matcher reads all of a view's columns, if they are few enough and there are pairs enough.
     */
    MOST_MATCHED_COLUMNS = 512,
    PAIRS_PER_MATCHED_COLUMN = 6
};

/* With about as many whitened components as rows, all rows would be equally far apart. */
int64_t cg_sketch_components(const corregen_data *data, int view)
{
    const int64_t columns = data->columns[view];
    const int64_t most = cg_min(SKETCH_COMPONENTS, cg_max(1, data->group_usable_rows / 2));
    return cg_min(cg_min(most, columns), CORREGEN_MAX_PARAMETERS / columns);
}

void cg_trust_presence(const cg_presence *presence, int64_t rows, int views, float *trust)
{
    for (int64_t i = 0; i < rows; i++)
        for (int view = 0; view < views; view++)
            trust[i * views + view] = cg_has_view(presence[i], view);
}

corregen_status cg_audit_start(cg_audit *audit, const cg_sample *sample, cg_arena *arena)
{
    *audit = (cg_audit){.views = sample->data->views,
                        .references = sample->count,
                        .presence = CG_NEW(arena, cg_presence, sample->count)};
    CG_TRY(cg_arena_status(arena));
    for (int64_t i = 0; i < sample->count; i++)
        audit->presence[i] = sample->data->presence[sample->rows[i]];
    return CORREGEN_OK;
}

/* ---- The sketches and the links ---- */

typedef struct fitting {
    cg_audit *audit;
    const cg_sample *sample;
    uint64_t seed;
    cg_arena *arena;
    cg_row_reader reader;
} fitting;

static cg_sampled_view sampled_view(const fitting *f, int view)
{
    return (cg_sampled_view){f->reader.device, f->sample, view, &f->reader.scratch, f->arena};
}

corregen_status cg_sketch_fit(cg_transform *sketch, const cg_sampled_view *view, int64_t kind,
                              uint64_t seed, cg_arena *arena)
{
    const corregen_data *data = view->sample->data;
    CG_TRY(cg_transform_allocate(sketch, kind, data->columns[view->view],
                                 cg_sketch_components(data, view->view), arena));
    return cg_transform_fit(sketch, view, seed);
}

static corregen_status sketch_view(const fitting *f, int view, const cg_transform *input)
{
    cg_audit *audit = f->audit;
    const cg_kernels *kernels = f->reader.device->kernels;
    cg_transform *sketch = &audit->sketches[view];
    if (cg_serves_as_sketch(input)) {
        *sketch = *input;
    } else {
        const cg_sampled_view sampled = sampled_view(f, view);
        int64_t kind = 0;
        CG_TRY(cg_transform_choose(&sampled, &kind));
        CG_TRY(cg_sketch_fit(sketch, &sampled, kind, f->seed, f->arena));
    }
    const int64_t columns = sketch->components;
    float *values = CG_NEW_TABLE(f->arena, float, audit->references, columns);
    audit->directions[view] = values;
    audit->lengths[view] = CG_NEW(f->arena, float, audit->references);
    CG_TRY(cg_arena_status(f->arena));
    CG_TRY(cg_progress(f->reader.device, view, audit->views));
    CG_TRY(cg_read_rows(&f->reader, view, sketch, f->sample->rows, audit->references, values));
    for (int64_t i = 0; i < audit->references; i++)
        audit->lengths[view][i] =
            sqrtf(kernels->dot(values + i * columns, values + i * columns, columns));
    cg_unit_rows(kernels, values, audit->references, columns, values, NULL);
    return CORREGEN_OK;
}

static corregen_status limit_entries(const fitting *f, int view)
{
    const int64_t columns = f->sample->data->columns[view];
    int64_t fullest = 0;
    for (int64_t first = 0; first < f->sample->count && fullest < columns; first += CG_READ_ROWS) {
        const int64_t count = cg_min(CG_READ_ROWS, f->sample->count - first);
        int64_t entries[CG_READ_ROWS];
        CG_TRY(cg_read_entry_counts(&f->reader, view, f->sample->rows + first, count, entries));
        for (int64_t i = 0; i < count; i++)
            fullest = cg_max(fullest, entries[i]);
    }
    f->audit->most_entries[view] = cg_familiar_entries(fullest, columns);
    return CORREGEN_OK;
}

static corregen_status fit(const fitting *f, const cg_transform *inputs, bool judges_pairs)
{
    cg_audit *audit = f->audit;
    audit->trust = CG_NEW_TABLE(f->arena, float, audit->references, audit->views);
    CG_TRY(cg_arena_status(f->arena));
    cg_trust_presence(audit->presence, audit->references, audit->views, audit->trust);
    for (int view = 0; view < audit->views; view++)
        CG_TRY(sketch_view(f, view, &inputs[view]));
    for (int view = 0; judges_pairs && view < audit->views; view++)
        CG_TRY(limit_entries(f, view));
    for (int link = 1; judges_pairs && link < audit->views; link++)
        CG_TRY(cg_link_fit(audit, link, f->reader.device, f->seed, f->arena));
    return cg_reference_index(audit, f->arena);
}

corregen_status cg_audit_fit(cg_audit *audit, const cg_device *device, const cg_settings *settings,
                             const cg_sample *sample, const cg_transform *inputs, cg_arena *arena)
{
    fitting f = {
        .audit = audit, .sample = sample, .seed = (uint64_t)settings->seed, .arena = arena};
    cg_arena scratch = cg_arena_like(arena);
    corregen_status status = cg_row_reader_open(&f.reader, device, sample->data, &scratch);
    if (status == CORREGEN_OK)
        status = fit(&f, inputs, settings->audit == CG_AUDIT_ON);
    return cg_arena_release(&scratch, status);
}

/* ---- The matchers ---- */

typedef struct trusted_pairs {
    int64_t count;
    int64_t *rows; /* among the reference rows, shuffled */
    cg_points features[2];
} trusted_pairs;

/* Where most pairs are wrong and none is probably right, the better ones must do. */
static bool is_trusted(const cg_audit *audit, int64_t row, int view)
{
    const double least = view == 0 ? 0 : fmin(0.5, 0.99 * audit->links[view].mean_trust);
    return cg_has_view(audit->presence[row], view) &&
           audit->trust[row * audit->views + view] >= least;
}

static corregen_status list_trusted(const cg_audit *audit, const int views[2], cg_random random,
                                    cg_arena *scratch, trusted_pairs *pairs)
{
    *pairs = (trusted_pairs){.rows = CG_NEW(scratch, int64_t, audit->references)};
    CG_TRY(cg_arena_status(scratch));
    for (int64_t row = 0; row < audit->references; row++)
        if (is_trusted(audit, row, views[0]) && is_trusted(audit, row, views[1]))
            pairs->rows[pairs->count++] = row;
    cg_random_draw(&random, pairs->rows, pairs->count, pairs->count);
    return CORREGEN_OK;
}

static corregen_status gather_sketches(const cg_audit *audit, int view, int side, cg_arena *scratch,
                                       trusted_pairs *pairs)
{
    const int64_t columns = audit->sketches[view].components;
    float *sketches = CG_NEW_TABLE(scratch, float, pairs->count, columns);
    CG_TRY(cg_arena_status(scratch));
    cg_reference_sketches(audit, view, pairs->rows, pairs->count, sketches);
    pairs->features[side] = (cg_points){sketches, pairs->count, columns};
    return CORREGEN_OK;
}

static corregen_status gather_columns(const fitting *f, int view, int side, cg_transform *input,
                                      cg_arena *scratch, trusted_pairs *pairs)
{
    const cg_transform *sketch = &f->audit->sketches[view];
    const cg_sampled_view sampled = sampled_view(f, view);
    const int64_t kind = sketch->kind == CG_PREPROCESS_NONE ? CG_PREPROCESS_CENTER : sketch->kind;
    CG_TRY(cg_transform_allocate(input, kind, sketch->inputs, 0, f->arena));
    CG_TRY(cg_transform_fit(input, &sampled, f->seed));
    int64_t *rows = CG_NEW(scratch, int64_t, pairs->count);
    float *values = CG_NEW_TABLE(scratch, float, pairs->count, sketch->inputs);
    CG_TRY(cg_arena_status(scratch));
    for (int64_t i = 0; i < pairs->count; i++)
        rows[i] = f->sample->rows[pairs->rows[i]];
    pairs->features[side] = (cg_points){values, pairs->count, sketch->inputs};
    return cg_read_rows(&f->reader, view, input, rows, pairs->count, values);
}

static corregen_status fit_matcher(const fitting *f, int link, cg_arena *scratch)
{
    const int views[2] = {0, link};
    const cg_random random = cg_random_stream(f->seed, CG_RANDOM_AUDIT, CORREGEN_MAX_VIEWS + link);
    cg_matcher *matcher = &f->audit->links[link].matcher;
    trusted_pairs pairs;
    CG_TRY(list_trusted(f->audit, views, random, scratch, &pairs));
    if (pairs.count < CG_LEAST_PAIRS)
        return CORREGEN_OK;
    for (int side = 0; side < 2; side++) {
        const cg_transform *sketch = &f->audit->sketches[views[side]];
        const int64_t most = cg_min(MOST_MATCHED_COLUMNS, pairs.count / PAIRS_PER_MATCHED_COLUMN);
        CG_TRY(
            sketch->inputs <= most
                ? gather_columns(f, views[side], side, &matcher->sides[side].input, scratch, &pairs)
                : gather_sketches(f->audit, views[side], side, scratch, &pairs));
    }
    return cg_matcher_fit(matcher, f->reader.device, pairs.features, random, f->arena);
}

static corregen_status fit_repair(fitting *f, const cg_device *device, cg_arena *scratch)
{
    CG_TRY(cg_row_reader_open(&f->reader, device, f->sample->data, scratch));
    for (int link = 1; link < f->audit->views; link++) {
        cg_arena own = cg_arena_like(scratch);
        if (cg_is_audited(f->audit, link))
            CG_TRY(cg_arena_release(&own, fit_matcher(f, link, &own)));
    }
    return f->audit->views > 2 ? cg_link_fit(f->audit, CG_WITNESS, device, f->seed, f->arena)
                               : CORREGEN_OK;
}

corregen_status cg_audit_fit_repair(cg_audit *audit, const cg_device *device,
                                    const cg_settings *settings, const cg_sample *sample,
                                    cg_arena *arena)
{
    if (settings->audit != CG_AUDIT_ON)
        return CORREGEN_OK;
    fitting f = {
        .audit = audit, .sample = sample, .seed = (uint64_t)settings->seed, .arena = arena};
    cg_arena scratch = cg_arena_like(arena);
    return cg_arena_release(&scratch, fit_repair(&f, device, &scratch));
}

corregen_status cg_audit_improvise_matcher(const cg_audit *audit, const cg_device *device,
                                           const int views[2], cg_arena *arena, cg_matcher *matcher)
{
    const cg_random random = cg_random_stream(0, CG_RANDOM_AUDIT, 0);
    trusted_pairs pairs;
    *matcher = (cg_matcher){.unit_sketches = audit->folded};
    CG_TRY(list_trusted(audit, views, random, arena, &pairs));
    if (pairs.count < CG_LEAST_PAIRS)
        return CORREGEN_OK;
    for (int side = 0; side < 2; side++)
        CG_TRY(gather_sketches(audit, views[side], side, arena, &pairs));
    return cg_matcher_fit(matcher, device, pairs.features, random, arena);
}
