#include "audit/handle.h"

#include "audit/migration.h"
#include "core/abi.h"
#include "core/error.h"
#include "core/numbers.h"
#include "data/mask.h"
#include "storage/container.h"
#include "storage/streams.h"
#include "survey/batches.h"

#include <inttypes.h>

corregen_status cg_audit_check_view(const cg_audit *audit, int view, int64_t columns)
{
    if (view < 0 || view >= audit->views)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "the audit has no view %d", view);
    if (columns != audit->readings[view].parts[CG_SKETCH].inputs)
        return CG_FAIL(CORREGEN_ERROR_DATA,
                       "view %d has %" PRId64 " columns, but the audit was fitted on %" PRId64,
                       view, columns, audit->readings[view].parts[CG_SKETCH].inputs);
    return CORREGEN_OK;
}

corregen_status cg_audit_prepare(const corregen_audit *audit, const corregen_settings *runtime,
                                 cg_settings *values, cg_device *device)
{
    *values = audit->settings.values;
    cg_settings_adopt_runtime(values, runtime);
    CG_TRY(cg_device_init(device, values));
    *device = cg_device_in_stage(device, "audit");
    return CORREGEN_OK;
}

const corregen_settings *corregen_audit_settings(const corregen_audit *audit)
{
    return audit ? &audit->settings : NULL;
}

void corregen_audit_free(corregen_audit *audit)
{
    if (audit)
        cg_arena_free(&audit->arena);
}

/* ---- Names ---- */

static void open_names(corregen_audit *handle)
{
    handle->names.arena = &handle->arena;
    handle->names.owner = "audit";
    handle->names.views = handle->audit.views;
    for (int view = 0; view < handle->audit.views; view++)
        handle->names.columns[view] = handle->sketches[view].inputs;
}

const corregen_names *corregen_audit_names(const corregen_audit *audit)
{
    return audit ? &audit->names : NULL;
}

corregen_status corregen_audit_set_names(corregen_audit *audit, const corregen_table *const *tables,
                                         int32_t views)
{
    CG_REQUIRE(audit);
    return cg_names_set(&audit->names, tables, views);
}

/* ---- Judging ---- */

static corregen_status import_results(corregen_results *wanted, const corregen_results *results)
{
    *wanted = (corregen_results){0};
    if (results)
        CG_TRY(CG_IMPORT(wanted, results));
    if (wanted->cluster || wanted->confidence || wanted->levels || wanted->neighbors ||
        wanted->embedding || wanted->take_embedding || wanted->unfamiliar || wanted->label ||
        wanted->label_probability)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "an audit gives no clusters and no embedding");
    return CORREGEN_OK;
}

static corregen_status judge(const cg_audit *fitted, const cg_device *device,
                             const cg_settings *values, const corregen_data *given,
                             const corregen_results *results, cg_arena *scratch)
{
    const corregen_data *data = NULL;
    cg_audit *audit = CG_NEW(scratch, cg_audit, 1);
    CG_TRY(cg_arena_status(scratch));
    *audit = *fitted;
    CG_TRY(cg_mask_shard(given, values, scratch, &data));
    CG_TRY(cg_audit_map_batches(audit, device, data, NULL, scratch));
    cg_transform sketches[CORREGEN_MAX_VIEWS];
    for (int view = 0; view < audit->views; view++)
        sketches[view] = audit->readings[view].parts[CG_SKETCH];
    cg_write_batch_states(data, sketches, results->batch_state);
    if (!cg_wants_audit(results))
        return CORREGEN_OK;
    cg_pairing pairing;
    CG_TRY(cg_check_view_order(audit, device, values, given, scratch));
    CG_TRY(cg_audit_judge(audit, device, &values->scorer, data, scratch, &pairing));
    CG_TRY(cg_write_group_partners(audit, &pairing, device, &given->group, results, scratch));
    return cg_write_findings(audit, &pairing, results, scratch);
}

corregen_status corregen_audit_judge(const corregen_audit *audit, const corregen_data *data,
                                     const corregen_settings *settings,
                                     const corregen_results *results)
{
    CG_REQUIRE(audit);
    CG_REQUIRE(data);
    CG_REQUIRE(results);
    CG_TRY(cg_data_check_readable(data));
    if (data->views != audit->audit.views)
        return CG_FAIL(CORREGEN_ERROR_DATA, "the data has %d views, but the audit was fitted on %d",
                       data->views, audit->audit.views);
    for (int view = 0; view < data->views; view++)
        CG_TRY(cg_audit_check_view(&audit->audit, view, data->columns[view]));
    corregen_results wanted;
    cg_settings values;
    cg_device device;
    CG_TRY(import_results(&wanted, results));
    CG_TRY(cg_audit_prepare(audit, settings, &values, &device));
    cg_arena scratch = cg_arena_like(&audit->arena);
    return cg_arena_release(&scratch,
                            judge(&audit->audit, &device, &values, data, &wanted, &scratch));
}

/* ---- Fitting ---- */

corregen_status cg_survey_for_audit(cg_survey *survey, const corregen_data *data,
                                    corregen_settings *settings, cg_arena *arena)
{
    cg_settings *values = &settings->values;
    values->audit = CG_AUDIT_ON;
    CG_TRY(cg_settings_check_views(values, data->views));
    CG_TRY(settings->chosen ? cg_survey_open(survey, data, values, arena)
                            : cg_survey_choose(survey, data, settings, arena));
    for (int view = data->views - 1; view >= 0; view--) {
        const double components = cg_for_view(&values->components, view);
        values->components.items[view] =
            components > 0 ? components : (double)cg_sketch_components(survey->data, view);
        values->preprocess.items[view] = cg_for_view(&values->preprocess, view);
    }
    values->preprocess.count = values->components.count = data->views;
    return CORREGEN_OK;
}

static corregen_status fit_later_views(corregen_audit *handle, const cg_fitted_audit *fitted,
                                       const cg_survey *survey, const cg_surveyor *surveyor)
{
    const cg_device device = cg_device_in_place(surveyor->device);
    cg_settings uniform = *surveyor->settings;
    uniform.clustering = CG_CLUSTERING_PAPER;
    cg_reference reference;
    CG_TRY(cg_draw_mended_reference(
        &fitted->pairing, survey, &(cg_surveyor){&device, &uniform, surveyor->arena}, &reference));
    cg_features views[CORREGEN_MAX_VIEWS];
    for (int view = 0; view < fitted->audit.views; view++)
        CG_TRY(cg_features_of_sample(&views[view], &fitted->audit.readings[view], &device,
                                     &reference.sample, view, surveyor->arena));
    return cg_fit_later_views(&handle->later, views, fitted->audit.views, reference.trust,
                              &handle->arena);
}

typedef struct stored_audit {
    cg_audit *audit;
    const cg_transform *sketches;
} stored_audit;

static void stored_fields(cg_archive *archive, void *owner)
{
    const stored_audit *stored = owner;
    cg_audit_fields(archive, stored->audit, stored->sketches);
}

static corregen_status fit(corregen_audit *handle, const corregen_data *data,
                           const corregen_results *results, bool kept, cg_arena *scratch)
{
    cg_survey survey = {0};
    cg_fitted_audit *fitted = CG_NEW(scratch, cg_fitted_audit, 1);
    cg_device device;
    const cg_surveyor surveyor = {&device, &handle->settings.values, scratch};
    CG_TRY(cg_arena_status(scratch));
    CG_TRY(cg_survey_for_audit(&survey, data, &handle->settings, scratch));
    CG_TRY(cg_device_init(&device, surveyor.settings));
    CG_TRY(cg_audit_fit(fitted, &survey, &surveyor));
    CG_TRY(cg_write_group_partners(&fitted->audit, &fitted->pairing, &device, &data->group, results,
                                   scratch));
    CG_TRY(cg_write_findings(&fitted->audit, &fitted->pairing, results, scratch));
    cg_write_batch_states(survey.data, survey.sketches, results->batch_state);
    cg_settings_drop_callbacks(&handle->settings.values);
    device = cg_device_in_stage(&device, "audit");
    device.start = 1;
    /* In a group, a process that keeps no audit still takes part in the sums. */
    if (data->views > 2 && (kept || data->group.ranks > 1))
        CG_TRY(fit_later_views(handle, fitted, &survey, &surveyor));
    handle->audit.views = data->views;
    for (int view = 0; view < data->views; view++)
        CG_TRY(cg_transform_clone(&survey.sketches[view], &handle->sketches[view], &handle->arena));
    open_names(handle);
    return cg_archive_clone(stored_fields, &(stored_audit){&fitted->audit, survey.sketches},
                            &(stored_audit){&handle->audit, handle->sketches}, &handle->arena);
}

corregen_status corregen_audit_fit(const corregen_data *data, const corregen_settings *settings,
                                   const corregen_allocator *allocator,
                                   const corregen_results *results, corregen_audit **audit)
{
    if (audit)
        *audit = NULL;
    CG_REQUIRE(data);
    CG_TRY(cg_data_check_readable(data));
    if (data->views < 2)
        return CG_FAIL(CORREGEN_ERROR_DATA, "an audit needs two or more views");
    corregen_results wanted;
    CG_TRY(import_results(&wanted, results));
    corregen_status status = CORREGEN_OK;
    corregen_audit *handle = cg_handle_create(allocator, sizeof *handle, &status);
    if (!handle)
        return status;
    handle->settings = cg_settings_snapshot(settings);
    cg_arena scratch = cg_arena_like(&handle->arena);
    status = cg_arena_release(&scratch, fit(handle, data, &wanted, audit != NULL, &scratch));
    if (!audit)
        return cg_arena_release(&handle->arena, status);
    *audit = cg_handle_keep(handle, status);
    return status;
}

/* ---- Saving and loading ---- */

static void settings_fields(cg_archive *archive, void *owner)
{
    cg_archive_settings(archive, &((corregen_audit *)owner)->settings);
}

static void sketch_fields(cg_archive *archive, void *owner)
{
    corregen_audit *handle = owner;
    int64_t views = handle->audit.views;
    cg_archive_integer(archive, &views, 2, CORREGEN_MAX_VIEWS);
    for (int view = 0; view < views; view++)
        cg_transform_fields(archive, &handle->sketches[view]);
    if (!archive->loading)
        return;
    handle->audit.views = (int)views;
    open_names(handle);
}

static void audit_fields(cg_archive *archive, void *owner)
{
    corregen_audit *handle = owner;
    if (archive->version > 2) {
        cg_audit_fields(archive, &handle->audit, handle->sketches);
        cg_later_views_fields(archive, &handle->later, &handle->audit);
        return;
    }
    cg_old_audit old = {0};
    cg_archive_integer(archive, &old.rows, 1, handle->settings.values.reference_rows);
    old.presence = cg_archive_array(archive, NULL, 1, old.rows, sizeof *old.presence);
    cg_migrate_audit(archive, &handle->audit, handle->sketches, &old, &handle->later);
}

static void name_fields(cg_archive *archive, void *owner)
{
    cg_names_fields(archive, &((corregen_audit *)owner)->names);
}

static const cg_section sections[] = {{"SETS", 2, settings_fields, CG_REQUIRED},
                                      {"PREP", 3, sketch_fields, CG_REQUIRED},
                                      {"AUDT", 3, audit_fields, CG_REQUIRED},
                                      {"NAME", 2, name_fields, CG_OPTIONAL}};

static const cg_file_format format = {"pair audit", "CORREGNA", sections, CG_LENGTH(sections),
                                      NULL};

static corregen_status save(const void *owner, const corregen_writer *writer)
{
    return cg_container_save(&format, owner, writer);
}

corregen_status corregen_audit_save(const corregen_audit *audit, const corregen_writer *writer)
{
    CG_REQUIRE(audit);
    return cg_save_to_stream(save, audit, writer);
}

corregen_status corregen_audit_save_file(const corregen_audit *audit, const char *path)
{
    CG_REQUIRE(audit);
    return cg_save_to_path(save, audit, path);
}

static corregen_status load(cg_origin origin, const corregen_allocator *allocator,
                            corregen_audit **audit)
{
    CG_CLEAR_OUTPUT(audit);
    corregen_status status = CORREGEN_OK;
    corregen_audit *handle = cg_handle_create(allocator, sizeof *handle, &status);
    if (!handle)
        return status;
    cg_buffer bytes = {.arena = cg_arena_like(&handle->arena)};
    status = cg_read_origin(&origin, format.magic, &bytes);
    if (status == CORREGEN_OK)
        status = cg_container_load(&format, cg_buffer_bytes(&bytes), handle, &handle->arena);
    cg_arena_free(&bytes.arena);
    *audit = cg_handle_keep(handle, status);
    return status;
}

corregen_status corregen_audit_load(const corregen_reader *reader,
                                    const corregen_allocator *allocator, corregen_audit **audit)
{
    return load((cg_origin){.reader = reader}, allocator, audit);
}

corregen_status corregen_audit_load_file(const char *path, const corregen_allocator *allocator,
                                         corregen_audit **audit)
{
    return load((cg_origin){.path = path}, allocator, audit);
}
