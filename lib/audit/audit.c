#include "audit/audit.h"

#include "core/error.h"
#include "core/numbers.h"
#include "data/transform_fit.h"
#include "kernels/rows.h"

#include <math.h>

enum {
    LEAST_PAIRS = 2 * CG_FOLDS,
    SKETCH_COMPONENTS = 64
};

int64_t cg_sketch_components(int64_t columns)
{
    return cg_min(cg_min(SKETCH_COMPONENTS, columns), CORREGEN_MAX_PARAMETERS / columns);
}

void cg_trust_presence(const cg_presence *presence, int64_t rows, int views, float *trust)
{
    for (int64_t i = 0; i < rows; i++)
        for (int view = 0; view < views; view++)
            trust[i * views + view] = cg_has_view(presence[i], view);
}

void cg_verdict_allocate(cg_verdict *verdict, float *scores, cg_arena *arena)
{
    for (int side = 0; side < 2; side++)
        verdict->variates[side] = CG_NEW_TABLE(arena, float, CG_BLOCK_ROWS, CG_ALL_VARIATES);
    verdict->scratch = CG_NEW_TABLE(arena, float, CG_BLOCK_ROWS, CG_PAIR_SCRATCH);
    verdict->scores = scores;
}

/* ---- Fitting ---- */

typedef struct fitting {
    cg_audit *audit;
    const cg_device *device;
    const cg_sample *sample;
    uint64_t seed;
    cg_arena *arena;
    cg_arena scratch;
    cg_row_scratch row_scratch;
    cg_verdict verdict;
    int64_t *pairs; /* the reference rows that have both views, shuffled */
    uint16_t *ranks;
} fitting;

/* Leaves the sketches, not yet of unit length, in the view's directions. */
static corregen_status sketch_view(fitting *f, int view, const cg_transform *input)
{
    cg_transform *sketch = &f->audit->sketches[view];
    const cg_sample *sample = f->sample;
    if (cg_serves_as_sketch(input)) {
        *sketch = *input;
    } else {
        const cg_sampled_view sampled = {f->device, sample, view, &f->row_scratch, f->arena};
        int64_t kind = 0;
        CG_TRY(cg_transform_choose(&sampled, &kind));
        CG_TRY(cg_transform_allocate(sketch, kind, input->inputs,
                                     cg_sketch_components(input->inputs), f->arena));
        CG_TRY(cg_transform_fit(sketch, &sampled, f->seed));
    }
    float *values = CG_NEW_TABLE(f->arena, float, sample->count, sketch->components);
    CG_TRY(cg_arena_status(f->arena));
    f->audit->directions[view] = values;
    for (int64_t first = 0; first < sample->count; first += CG_READ_ROWS) {
        int64_t places[CG_READ_ROWS];
        cg_rows rows;
        CG_TRY(cg_data_read(sample->data, view, sample->rows + first,
                            cg_min(CG_READ_ROWS, sample->count - first), places, &rows));
        cg_transform_rows(f->device, sketch, &rows, &f->row_scratch,
                          values + first * sketch->components);
    }
    return CORREGEN_OK;
}

static void calibrate_view(fitting *f, int view, const cg_points sides[2])
{
    cg_audit *audit = f->audit;
    cg_audited_view *audited = &audit->audited[view];
    cg_verdict *verdict = &f->verdict;
    const int64_t count = sides[0].rows;
    cg_rank_counts counts = {.rivals = audited->model.rivals};
    for (int64_t first = 0; first < count; first += CG_BLOCK_ROWS) {
        const int64_t rows = cg_min(CG_BLOCK_ROWS, count - first);
        for (int64_t i = 0; i < rows; i++)
            verdict->folds[i] = audited->folds[f->pairs[first + i]] =
                (uint8_t)cg_fold_of(first + i, count);
        for (int side = 0; side < 2; side++)
            cg_pair_variates(f->device, &audited->model, side,
                             sides[side].values + first * sides[side].columns, rows,
                             verdict->scratch, verdict->variates[side]);
        cg_pair_ranks(f->device, &audited->model, verdict->variates, verdict->folds, rows,
                      verdict->scratch, f->ranks + first);
    }
    for (int64_t i = 0; i < count; i++)
        cg_count_rank(&counts, f->ranks[i]);
    cg_calibrate(&counts, audited->probabilities);
    audited->rate = cg_mismatch_rate(&counts);
    audited->benefit_of_doubt = cg_benefit_of_doubt(&counts);
    for (int64_t i = 0; i < count; i++) {
        const float probability = audited->probabilities[f->ranks[i]];
        audit->trust[f->pairs[i] * audit->views + view] = probability;
        audited->mean_trust += probability / (double)count;
    }
}

static corregen_status audit_view(fitting *f, int view, cg_arena *scratch)
{
    cg_audit *audit = f->audit;
    cg_audited_view *audited = &audit->audited[view];
    int64_t count = 0;
    for (int64_t i = 0; i < audit->references; i++)
        if (cg_has_views(audit->presence[i], cg_pair_of_views(0, view)))
            f->pairs[count++] = i;
    if (count < LEAST_PAIRS)
        return CORREGEN_OK;
    cg_random random = cg_random_stream(f->seed, CG_RANDOM_AUDIT, view);
    cg_random_draw(&random, f->pairs, count, count);

    cg_points sides[2];
    for (int side = 0; side < 2; side++) {
        const int source = side == 0 ? 0 : view;
        const int64_t columns = audit->sketches[source].components;
        float *values = CG_NEW_TABLE(scratch, float, count, columns);
        CG_TRY(cg_arena_status(scratch));
        for (int64_t i = 0; i < count; i++)
            cg_copy(values + i * columns, audit->directions[source] + f->pairs[i] * columns,
                    columns);
        sides[side] = (cg_points){values, count, columns};
    }
    CG_TRY(cg_pair_model_fit(&audited->model, f->device, sides, random, f->arena));
    audited->folds = CG_NEW(f->arena, uint8_t, audit->references);
    audited->probabilities = CG_NEW(f->arena, float, audited->model.rivals + 1);
    CG_TRY(cg_arena_status(f->arena));
    calibrate_view(f, view, sides);
    return CORREGEN_OK;
}

static corregen_status fit(fitting *f, const cg_transform *inputs, bool judges_pairs)
{
    cg_audit *audit = f->audit;
    cg_row_scratch_allocate(&f->row_scratch, f->device->threads, f->sample->data, &f->scratch);
    cg_verdict_allocate(&f->verdict, NULL, &f->scratch);
    f->pairs = CG_NEW(&f->scratch, int64_t, audit->references);
    f->ranks = CG_NEW(&f->scratch, uint16_t, audit->references);
    CG_TRY(cg_arena_status(&f->scratch));
    audit->trust = CG_NEW_TABLE(f->arena, float, audit->references, audit->views);
    CG_TRY(cg_arena_status(f->arena));
    cg_trust_presence(audit->presence, audit->references, audit->views, audit->trust);

    for (int view = 0; view < audit->views; view++)
        CG_TRY(sketch_view(f, view, &inputs[view]));
    for (int view = 1; judges_pairs && view < audit->views; view++) {
        cg_arena scratch = cg_arena_like(f->arena);
        CG_TRY(cg_arena_release(&scratch, audit_view(f, view, &scratch)));
    }
    for (int view = 0; view < audit->views; view++)
        cg_unit_rows(f->device->kernels, audit->directions[view], audit->references,
                     audit->sketches[view].components, audit->directions[view], NULL);
    return CORREGEN_OK;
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

corregen_status cg_audit_fit(cg_audit *audit, const cg_device *device, const cg_settings *settings,
                             const cg_sample *sample, const cg_transform *inputs, cg_arena *arena)
{
    fitting f = {.audit = audit,
                 .device = device,
                 .sample = sample,
                 .seed = (uint64_t)settings->seed,
                 .arena = arena,
                 .scratch = cg_arena_like(arena)};
    return cg_arena_release(&f.scratch, fit(&f, inputs, settings->audit == CG_AUDIT_ON));
}

/* ---- Judging ---- */

/* A swapped row lies among rows that are paired well. Noise, or a class that the other view lacks,
 * lies among rows that all fail. */
static void poll_voters(const cg_device *device, const cg_audit *audit, int view, int side_view,
                        const float *sketches, cg_verdict *verdict)
{
    const cg_search search = {
        {audit->directions[side_view], audit->references, audit->sketches[side_view].components},
        audit->presence,
        cg_pair_of_views(0, view),
        CG_VOTERS,
        verdict->scores};
    cg_find_neighbors(device, &search, sketches, CG_BLOCK_ROWS, verdict->voters);
    for (int64_t i = 0; i < CG_BLOCK_ROWS; i++) {
        const int32_t *voters = verdict->voters + i * CG_VOTERS;
        double trust = 0;
        int count = 0;
        for (; count < CG_VOTERS && voters[count] >= 0; count++)
            trust += audit->trust[voters[count] * audit->views + view];
        const double expected = count * audit->audited[view].mean_trust;
        verdict->strangeness[i] =
            fmaxf(verdict->strangeness[i], expected > 0 ? (float)fmin(1, 1 - trust / expected) : 0);
    }
}

void cg_audit_judge(const cg_device *device, const cg_audit *audit, int view,
                    const float *const sketches[2], bool both_sides, cg_verdict *verdict)
{
    const cg_audited_view *audited = &audit->audited[view];
    cg_zero(verdict->strangeness, CG_BLOCK_ROWS);
    poll_voters(device, audit, view, 0, sketches[0], verdict);
    /* A reference row is its own nearest, so it meets the fit that left it out. For any other row
     * every fold is fair. */
    for (int64_t i = 0; i < CG_BLOCK_ROWS; i++) {
        const int32_t nearest = verdict->voters[i * CG_VOTERS];
        verdict->folds[i] = nearest < 0 ? 0 : audited->folds[nearest] % CG_FOLDS;
    }
    if (both_sides)
        poll_voters(device, audit, view, view, sketches[1], verdict);
    for (int side = 0; side < 2; side++)
        cg_pair_variates(device, &audited->model, side, sketches[side], CG_BLOCK_ROWS,
                         verdict->scratch, verdict->variates[side]);
    cg_pair_ranks(device, &audited->model, verdict->variates, verdict->folds, CG_BLOCK_ROWS,
                  verdict->scratch, verdict->ranks);
}

/* ---- Storing ---- */

void cg_audit_fields(cg_archive *archive, cg_audit *audit, const cg_transform *inputs)
{
    for (int view = 0; view < audit->views; view++) {
        cg_transform *sketch = &audit->sketches[view];
        if (!cg_serves_as_sketch(&inputs[view]))
            cg_transform_fields(archive, sketch);
        else if (archive->loading)
            *sketch = inputs[view];
        if (sketch->inputs != inputs[view].inputs || sketch->components == 0)
            cg_archive_refuse(archive, "a view's sketch has the wrong shape");
        CG_ARCHIVE_TABLE(archive, audit->directions[view], audit->references, sketch->components);
    }
    CG_ARCHIVE_TABLE(archive, audit->trust, audit->references, audit->views);
    for (int view = 1; view < audit->views; view++) {
        cg_audited_view *audited = &audit->audited[view];
        cg_pair_model_fields(archive, &audited->model, audit->sketches[0].components,
                             audit->sketches[view].components);
        if (!cg_is_audited(audit, view))
            continue;
        CG_ARCHIVE_TABLE(archive, audited->folds, 1, audit->references);
        CG_ARCHIVE_TABLE(archive, audited->probabilities, 1, audited->model.rivals + 1);
        cg_archive_real(archive, &audited->mean_trust);
        cg_archive_real(archive, &audited->rate);
        cg_archive_real(archive, &audited->benefit_of_doubt);
    }
}
