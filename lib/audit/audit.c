/* Fitting and applying all the links of an audit. */
#include "audit/em.h"
#include "core/error.h"
#include "core/numbers.h"
#include "data/transform_fit.h"
#include "survey/batches.h"

enum {
    /* CCA reads all of a view's columns if they are few enough and there are rows enough. */
    MOST_LEARNED_COLUMNS = 512,
    ROWS_PER_LEARNED_COLUMN = 6,
    MOST_SHARED_COLUMNS = 4096 /* unless the setting insists */
};

typedef struct run {
    cg_audit *fitted; /* NULL when an audit is only applied */
    const int32_t *known;
    cg_geometry *geometry;
    const cg_audit *audit;
    const cg_settings *settings;
    const corregen_scorer *host;
    const corregen_data *data;
    cg_device whole;
    cg_device device; /* stands at the link in hand */
    cg_arena *arena;
    cg_arena scratch;
    cg_marginal marginals[CORREGEN_MAX_VIEWS];
    cg_features views[CORREGEN_MAX_VIEWS];
} run;

static bool may_share_space(const run *r, int first, int second)
{
    const int64_t *columns = r->data->columns;
    const int64_t setting = r->settings->shared_space;
    return first != second && columns[first] == columns[second] && setting != CG_SHARED_SPACE_OFF &&
           (columns[first] <= MOST_SHARED_COLUMNS || setting == CG_SHARED_SPACE_ON);
}

static corregen_status fit_columns(run *r, const cg_survey *survey, const cg_sample *sample,
                                   const cg_features *features)
{
    const int view = features->view;
    const int64_t kind = survey->sketches[view].kind;
    cg_transform *columns = &r->fitted->readings[view].parts[CG_COLUMNS];
    CG_TRY(cg_transform_allocate(columns, kind == CG_PREPROCESS_NONE ? CG_PREPROCESS_CENTER : kind,
                                 r->data->columns[view], 0, r->arena));
    CG_TRY(cg_transform_fit(columns,
                            &(cg_sampled_view){&r->device, sample, view, &features->scratch,
                                               &r->scratch, survey->copied_columns[view]},
                            0));
    cg_transform *alone[CORREGEN_MAX_VIEWS] = {0};
    alone[view] = columns;
    return cg_fit_corrections(&r->device, r->data, alone, r->arena);
}

/* What is learned from a view's reference rows, whatever their partners. */
static corregen_status fit_view(run *r, const cg_survey *survey, const cg_sample *sample, int view,
                                cg_arena *scratch)
{
    int64_t *present = CG_NEW(scratch, int64_t, sample->count);
    int32_t *rows = CG_NEW(scratch, int32_t, sample->count);
    cg_features all;
    CG_TRY(
        cg_features_open(&all, &r->audit->readings[view], &r->device, sample->data, view, scratch));
    const int64_t count =
        cg_data_keep_present(sample->data, view, sample->rows, sample->count, present);
    cg_random random = cg_random_stream((uint64_t)r->settings->seed, CG_RANDOM_AUDIT, 0);
    cg_random_draw(&random, present, count, count);
    for (int64_t i = 0; i < count; i++)
        rows[i] = (int32_t)present[i];

    const int64_t columns = r->data->columns[view];
    const bool learns_columns =
        columns <= MOST_LEARNED_COLUMNS && count >= ROWS_PER_LEARNED_COLUMN * columns;
    bool shares = false;
    for (int other = 0; other < r->data->views; other++)
        shares |= may_share_space(r, view, other);
    if (count > 0 && (learns_columns || shares))
        CG_TRY(fit_columns(r, survey, sample, &all));
    CG_TRY(cg_features_open(&r->views[view], all.reading, &r->device, r->data, view, &r->scratch));
    CG_TRY(cg_features_keep(&r->views[view], &r->scratch));
    cg_features reference;
    CG_TRY(cg_features_pick(sample->data == r->data ? &r->views[view] : &all, rows, count, scratch,
                            &reference));
    CG_TRY(cg_measure_marginal(&reference, learns_columns ? CG_COLUMNS : CG_SKETCH, &r->scratch,
                               &r->marginals[view]));
    return cg_fit_regions(&r->fitted->regions[view], &reference, r->arena);
}

static corregen_status fit_link(run *r, int link, const corregen_scorer *host, cg_match *match)
{
    const int *views = match->views;
    const bool shares = may_share_space(r, views[0], views[1]) &&
                        cg_part_width(&r->audit->readings[views[0]], CG_COLUMNS) ==
                            cg_part_width(&r->audit->readings[views[1]], CG_COLUMNS);
    cg_learner learner = {&r->device,
                          r->arena,
                          {&r->marginals[views[0]], &r->marginals[views[1]]},
                          shares ? r->settings->shared_space : CG_SHARED_SPACE_OFF,
                          host,
                          .view = link};
    for (int64_t row = 0; cg_has_piles(match) && row < r->data->rows; row++) {
        match->pairs[row].listed = r->known ? r->known[row] : -1;
        match->pairs[row].in_order = 1;
    }
    return cg_fit_link(&r->fitted->links[link], &learner, match, r->settings, r->arena,
                       r->geometry);
}

static corregen_status match_links(run *r, cg_pairing *pairing)
{
    const int views = r->data->views;
    for (int link = cg_first_link(views); link < views; link++) {
        const cg_link *stored = &r->audit->links[link];
        const cg_features sides[2] = {r->views[cg_linked_view(link, 0)],
                                      r->views[cg_linked_view(link, 1)]};
        const corregen_scorer *host = r->host->score && link != CG_LINK_1_2 ? r->host : NULL;
        const cg_device part = cg_device_in_part(&r->whole, link, views);
        cg_match *match = &pairing->links[link];
        r->device = cg_device_in_place(&part);
        if (!r->fitted && stored->state != CG_LINKED)
            continue;
        CG_TRY(cg_open_match(match, r->audit, link, sides, r->arena));
        if (r->fitted) {
            CG_TRY(fit_link(r, link, host, match));
        } else {
            cg_use_link(match, stored, host);
            CG_TRY(cg_match_rows(match, stored->offset));
        }
        match->scoring = (cg_scoring){.view = link};
        match->calibration = NULL;
        match->pairs = stored->state == CG_LINKED ? match->pairs : NULL;
    }
    pairing->data = r->data;
    return CORREGEN_OK;
}

static corregen_status check_settings(const run *r)
{
    if (r->host->score && r->data->group.ranks > 1)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "a group of processes cannot have a scorer");
    bool shares = false;
    for (int view = 1; view < r->data->views; view++)
        shares |= may_share_space(r, 0, view);
    if (r->settings->shared_space == CG_SHARED_SPACE_ON && !shares)
        return CG_FAIL(CORREGEN_ERROR_SETTING,
                       "shared_space=on needs a view with as many columns as view 0");
    return CORREGEN_OK;
}

/* So that no later row has its columns read for nothing. */
static void drop_unread_columns(cg_audit *audit)
{
    bool read[CORREGEN_MAX_VIEWS] = {false};
    for (int i = 2 * cg_first_link(audit->views); i < 2 * audit->views; i++) {
        const cg_link *link = &audit->links[i / 2];
        read[cg_linked_view(i / 2, i % 2)] |= link->scorer.inputs[i % 2] == CG_COLUMNS ||
                                              link->calibrations[0].weights[CG_SHARED] != 0 ||
                                              link->calibrations[1].weights[CG_SHARED] != 0;
    }
    for (int view = 0; view < audit->views; view++)
        if (!read[view])
            audit->readings[view].parts[CG_COLUMNS] = (cg_transform){0};
}

static corregen_status fit(run *r, const cg_survey *survey, cg_pairing *pairing)
{
    cg_sample sample;
    CG_TRY(check_settings(r));
    CG_TRY(cg_sample_draw(r->data, r->settings->reference_rows, (uint64_t)r->settings->seed,
                          &r->scratch, &sample));
    for (int view = 0; view < r->data->views; view++) {
        cg_arena scratch = cg_arena_like(r->arena);
        CG_TRY(cg_arena_release(&scratch, fit_view(r, survey, &sample, view, &scratch)));
    }
    CG_TRY(match_links(r, pairing));
    drop_unread_columns(r->fitted);
    return CORREGEN_OK;
}

static run start_run(const cg_audit *audit, const cg_device *device, const corregen_scorer *host,
                     const corregen_data *data, cg_arena *arena)
{
    const cg_device whole = cg_device_in_stage(device, "audit");
    return (run){.audit = audit,
                 .host = host,
                 .data = data,
                 .whole = whole,
                 .device = cg_device_in_place(&whole),
                 .arena = arena,
                 .scratch = cg_arena_like(arena)};
}

corregen_status cg_audit_fit(cg_fitted_audit *fitted, cg_survey *survey,
                             const cg_surveyor *surveyor)
{
    if (fitted->pairing.data)
        return CORREGEN_OK;
    CG_TRY(cg_survey_preprocess(survey, surveyor));
    if (cg_needs_sketches(surveyor->settings))
        CG_TRY(cg_survey_sketch(survey, surveyor));
    fitted->audit.views = survey->data->views;
    for (int view = 0; view < survey->data->views; view++)
        fitted->audit.readings[view].parts[CG_SKETCH] = survey->sketches[view];
    if (surveyor->settings->audit == CG_AUDIT_OFF) {
        fitted->pairing.data = survey->data;
        return CORREGEN_OK;
    }
    run r = start_run(&fitted->audit, surveyor->device, &surveyor->settings->scorer, survey->data,
                      surveyor->arena);
    r.fitted = &fitted->audit;
    r.known = fitted->known;
    r.geometry = fitted->geometry = CG_NEW(surveyor->arena, cg_geometry, 1);
    CG_TRY(cg_arena_status(surveyor->arena));
    r.settings = surveyor->settings;
    return cg_arena_release(&r.scratch, fit(&r, survey, &fitted->pairing));
}

corregen_status cg_audit_map_batches(cg_audit *audit, const cg_device *device,
                                     const corregen_data *data, const cg_points *anchors,
                                     cg_arena *arena)
{
    for (int part = 0; part < CG_PARTS; part++) {
        cg_transform *read[CORREGEN_MAX_VIEWS] = {0};
        for (int view = 0; view < audit->views; view++)
            if (cg_part_width(&audit->readings[view], part) > 0)
                read[view] = &audit->readings[view].parts[part];
        CG_TRY(cg_map_batches(device, data, read, part == CG_SKETCH ? anchors : NULL, arena));
    }
    return CORREGEN_OK;
}

static corregen_status judge(run *r, cg_pairing *pairing)
{
    bool linked = false;
    for (int link = 0; link < r->audit->views; link++)
        linked |= r->audit->links[link].state == CG_LINKED;
    for (int view = 0; linked && view < r->data->views; view++) {
        CG_TRY(cg_features_open(&r->views[view], &r->audit->readings[view], &r->device, r->data,
                                view, &r->scratch));
        CG_TRY(cg_features_keep(&r->views[view], &r->scratch));
    }
    return match_links(r, pairing);
}

corregen_status cg_audit_judge(const cg_audit *audit, const cg_device *device,
                               const corregen_scorer *host, const corregen_data *data,
                               cg_arena *arena, cg_pairing *pairing)
{
    *pairing = (cg_pairing){.data = data};
    run r = start_run(audit, device, host, data, arena);
    return cg_arena_release(&r.scratch, judge(&r, pairing));
}
