#include "audit/handle.h"

#include "audit/ledger.h"
#include "core/abi.h"
#include "core/error.h"
#include "core/numbers.h"
#include "data/empty_rows.h"
#include "data/transform_fit.h"
#include "storage/container.h"
#include "storage/streams.h"

#include <inttypes.h>

corregen_status cg_audit_check_view(const cg_audit *audit, int view, int64_t columns)
{
    if (view < 0 || view >= audit->views)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "the audit has no view %d", view);
    if (columns != audit->sketches[view].inputs)
        return CG_FAIL(CORREGEN_ERROR_DATA,
                       "view %d has %" PRId64 " columns, but the audit was fitted on %" PRId64,
                       view, columns, audit->sketches[view].inputs);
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

/* ---- Judging ---- */

static corregen_status import_results(corregen_results *wanted, const corregen_results *results)
{
    *wanted = (corregen_results){0};
    if (results)
        CG_TRY(CG_IMPORT(wanted, results));
    if (wanted->cluster || wanted->confidence || wanted->embedding || wanted->take_embedding)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "an audit gives no clusters and no embedding");
    return CORREGEN_OK;
}

static corregen_status judge(const cg_audit *audit, const cg_device *device,
                             const corregen_data *data, const corregen_results *results,
                             cg_arena *scratch)
{
    const int64_t capacity = cg_min(data->rows, CG_BLOCK_ROWS);
    cg_ledger ledger = {0};
    if (!cg_wants_audit(results))
        return CORREGEN_OK;
    CG_TRY(cg_judge_open(&ledger.judge, audit, device, data, capacity, NULL, scratch));
    CG_TRY(cg_ledger_open(&ledger, results, scratch));
    for (int64_t first = 0; first < data->rows; first += capacity) {
        const int64_t count = cg_min(capacity, data->rows - first);
        int64_t rows[CG_BLOCK_ROWS] = {0};
        for (int64_t i = 0; i < count; i++)
            rows[i] = first + i;
        CG_TRY(cg_progress(device, first, data->rows));
        CG_TRY(cg_ledger_enter(&ledger, rows, count, NULL));
    }
    return cg_ledger_close(&ledger, scratch);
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
    corregen_status status = cg_shard_as_set(data, &values, &scratch, &data);
    if (status == CORREGEN_OK)
        status = judge(&audit->audit, &device, data, &wanted, &scratch);
    return cg_arena_release(&scratch, status);
}

/* ---- Fitting ---- */

static bool is_left_to_audit(const corregen_settings *settings, const char *key)
{
    return !settings->chosen && !cg_settings_is_set_by_host(settings, key);
}

/* Leaves the concrete preprocessing in the settings. */
static corregen_status fit_sketches(corregen_audit *handle, const cg_device *device,
                                    const corregen_data *data, cg_arena *scratch)
{
    cg_settings *values = &handle->settings.values;
    const bool chooses = is_left_to_audit(&handle->settings, "preprocess");
    const cg_list given = values->preprocess;
    cg_sample sample;
    cg_row_scratch row_scratch;
    CG_TRY(cg_sample_draw(data, CG_TRANSFORM_ROWS, (uint64_t)values->seed, scratch, &sample));
    cg_row_scratch_allocate(&row_scratch, device->threads, data, scratch);
    CG_TRY(cg_arena_status(scratch));
    values->preprocess.count = values->components.count = data->views;
    for (int view = 0; view < data->views; view++) {
        const cg_sampled_view sampled = {device, &sample, view, &row_scratch, scratch};
        int64_t kind = (int64_t)cg_for_view(&given, view);
        if (chooses)
            CG_TRY(cg_transform_choose(&sampled, &kind));
        CG_TRY(cg_sketch_fit(&handle->sketches[view], &sampled, kind, (uint64_t)values->seed,
                             &handle->arena));
        values->preprocess.items[view] = (double)kind;
        values->components.items[view] = (double)handle->sketches[view].components;
    }
    return CORREGEN_OK;
}

static corregen_status fit(corregen_audit *handle, const corregen_data *data,
                           const corregen_results *results, cg_arena *scratch)
{
    cg_settings *values = &handle->settings.values;
    cg_device device;
    cg_sample sample;
    values->audit = CG_AUDIT_ON;
    CG_TRY(cg_settings_check_views(values, data->views));
    CG_TRY(cg_device_init(&device, values));
    values->watcher = (corregen_watcher){0};
    if (is_left_to_audit(&handle->settings, "empty_rows"))
        CG_TRY(cg_choose_empty_rows(data, &values->empty_rows));
    CG_TRY(cg_data_as_set(data, values, scratch, &data));
    CG_TRY(fit_sketches(handle, &device, data, scratch));

    device = cg_device_in_stage(&device, "audit");
    CG_TRY(cg_sample_draw(data, values->reference_rows, (uint64_t)values->seed, scratch, &sample));
    CG_TRY(cg_audit_start(&handle->audit, &sample, &handle->arena));
    CG_TRY(
        cg_audit_fit(&handle->audit, &device, values, &sample, handle->sketches, &handle->arena));
    CG_TRY(cg_audit_fit_repair(&handle->audit, &device, values, &sample, &handle->arena));
    return judge(&handle->audit, &device, data, results, scratch);
}

corregen_status corregen_audit_fit(const corregen_data *data, const corregen_settings *settings,
                                   const corregen_allocator *allocator,
                                   const corregen_results *results, corregen_audit **audit)
{
    if (audit)
        *audit = NULL;
    CG_REQUIRE(data);
    CG_TRY(cg_data_check_readable(data));
    corregen_results wanted;
    CG_TRY(import_results(&wanted, results));
    corregen_status status = CORREGEN_OK;
    corregen_audit *handle = cg_handle_create(allocator, sizeof *handle, &status);
    if (!handle)
        return status;
    handle->settings = cg_settings_snapshot(settings);
    cg_arena scratch = cg_arena_like(&handle->arena);
    status = cg_arena_release(&scratch, fit(handle, data, &wanted, &scratch));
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
    if (archive->loading)
        handle->audit.views = (int)views;
}

static void audit_fields(cg_archive *archive, void *owner)
{
    corregen_audit *handle = owner;
    cg_audit_reference_fields(archive, &handle->audit, handle->settings.values.reference_rows);
    cg_audit_fields(archive, &handle->audit, handle->sketches);
}

static const cg_section sections[] = {{"SETS", 1, settings_fields, CG_REQUIRED},
                                      {"PREP", 2, sketch_fields, CG_REQUIRED},
                                      {"AUDT", 2, audit_fields, CG_REQUIRED}};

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
