/* The audit as a handle of its own. */
#include "audit/ledger.h"
#include "core/abi.h"
#include "core/error.h"
#include "core/matrix.h"
#include "core/numbers.h"
#include "storage/container.h"
#include "storage/streams.h"

#include <inttypes.h>
#include <math.h>

struct corregen_audit {
    cg_arena arena;
    cg_transform inputs[CORREGEN_MAX_VIEWS];
    cg_audit audit;
};

const char *corregen_finding_name(int32_t finding)
{
    static const char *const names[] = {"right",      "moved",  "duplicate", "wrong",
                                        "unfamiliar", "unsure", "absent"};
    return finding >= 0 && finding < CG_LENGTH(names) ? names[finding] : NULL;
}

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
                             cg_arena *arena)
{
    cg_ledger ledger;
    cg_verdict verdict;
    cg_row_scratch row_scratch;
    float *sketches[CORREGEN_MAX_VIEWS];
    cg_verdict_allocate(&verdict, CG_NEW_TABLE(arena, float, CG_BLOCK_ROWS, audit->references),
                        arena);
    cg_row_scratch_allocate(&row_scratch, device->threads, data, arena);
    for (int view = 0; view < audit->views; view++)
        sketches[view] =
            CG_NEW_TABLE(arena, float, CG_BLOCK_ROWS, audit->sketches[view].components);
    CG_TRY(cg_ledger_open(&ledger, audit, data, results, arena));
    for (int64_t first = 0; first < data->rows; first += CG_BLOCK_ROWS) {
        const int64_t count = cg_min(CG_BLOCK_ROWS, data->rows - first);
        for (int view = 0; view < audit->views; view++) {
            int64_t places[CG_BLOCK_ROWS];
            cg_rows rows;
            CG_TRY(cg_data_read_run(data, view, first, count, places, &rows));
            cg_transform_rows(device, &audit->sketches[view], &rows, &row_scratch, sketches[view]);
            if (view == 0 || !cg_is_audited(audit, view))
                continue;
            const float *const pair[2] = {sketches[0], sketches[view]};
            cg_audit_judge(device, audit, view, pair, results->unalignable != NULL, &verdict);
            cg_ledger_enter(&ledger, view, first, count, &verdict);
        }
    }
    return cg_ledger_close(&ledger, device, arena);
}

static corregen_status fit(corregen_audit *handle, const corregen_data *data,
                           const corregen_settings *settings, const corregen_results *results,
                           cg_arena *scratch)
{
    cg_settings values = cg_settings_values(settings);
    values.audit = CG_AUDIT_ON;
    cg_device device;
    cg_sample sample;
    CG_TRY(cg_device_init(&device, &values));
    CG_TRY(cg_sample_draw(data, values.reference_rows, (uint64_t)values.seed, scratch, &sample));
    for (int view = 0; view < data->views; view++)
        handle->inputs[view].inputs = data->columns[view];
    CG_TRY(cg_audit_start(&handle->audit, &sample, &handle->arena));
    CG_TRY(cg_audit_fit(&handle->audit, &device, &values, &sample, handle->inputs, &handle->arena));
    return cg_wants_audit(results) ? judge(&handle->audit, &device, data, results, scratch)
                                   : CORREGEN_OK;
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
    cg_arena scratch = cg_arena_like(&handle->arena);
    status = cg_arena_release(&scratch, fit(handle, data, settings, &wanted, &scratch));
    if (!audit)
        return cg_arena_release(&handle->arena, status);
    *audit = cg_handle_keep(handle, status);
    return status;
}

void corregen_audit_free(corregen_audit *audit)
{
    if (audit)
        cg_arena_free(&audit->arena);
}

static corregen_status check_columns(const cg_audit *audit, int view, int64_t columns)
{
    if (view < 0 || view >= audit->views)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "the audit has no view %d", view);
    if (columns != audit->sketches[view].inputs)
        return CG_FAIL(CORREGEN_ERROR_DATA,
                       "view %d has %" PRId64 " columns, but the audit was fitted on %" PRId64,
                       view, columns, audit->sketches[view].inputs);
    return CORREGEN_OK;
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
        CG_TRY(check_columns(&audit->audit, view, data->columns[view]));
    corregen_results wanted;
    CG_TRY(import_results(&wanted, results));
    const cg_settings values = cg_settings_values(settings);
    cg_device device;
    CG_TRY(cg_device_init(&device, &values));
    cg_arena scratch = cg_arena_like(&audit->arena);
    return cg_arena_release(&scratch, judge(&audit->audit, &device, data, &wanted, &scratch));
}

static corregen_status variates_of(const cg_audit *audit, const cg_device *device, int view,
                                   int audited, cg_rows *rows, cg_arena *arena, float **variates)
{
    CG_TRY(check_columns(audit, view, rows->matrix.columns));
    const int64_t count = rows->count = rows->matrix.rows;
    const corregen_data shape = {.views = 1, .columns = {rows->matrix.columns}};
    const int64_t width = audit->sketches[view].components;
    cg_row_scratch row_scratch;
    cg_row_scratch_allocate(&row_scratch, device->threads, &shape, arena);
    int64_t *places = CG_NEW(arena, int64_t, count);
    float *sketches = CG_NEW_TABLE(arena, float, count, width);
    float *scratch = CG_NEW_TABLE(arena, float, CG_BLOCK_ROWS, CG_PAIR_SCRATCH);
    *variates = CG_NEW_TABLE(arena, float, count, CG_ALL_VARIATES);
    CG_TRY(cg_arena_status(arena));
    CG_TRY(cg_rows_check(rows, view, NULL, places));
    cg_transform_rows(device, &audit->sketches[view], rows, &row_scratch, sketches);
    for (int64_t first = 0; first < count; first += CG_BLOCK_ROWS)
        cg_pair_variates(device, &audit->audited[audited].model, view > 0, sketches + first * width,
                         cg_min(CG_BLOCK_ROWS, count - first), scratch,
                         *variates + first * CG_ALL_VARIATES);
    return CORREGEN_OK;
}

static corregen_status score(const cg_audit *audit, const cg_device *device, const int views[2],
                             cg_rows rows[2], cg_arena *arena, float *scores)
{
    const int audited = views[0] + views[1];
    if (views[0] * views[1] != 0 || audited <= 0 || audited >= audit->views ||
        !cg_is_audited(audit, audited))
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "the audit does not relate views %d and %d",
                       views[0], views[1]);
    float *variates[2];
    for (int side = 0; side < 2; side++)
        CG_TRY(
            variates_of(audit, device, views[side], audited, &rows[side], arena, &variates[side]));
    for (int64_t i = 0; i < rows[0].count; i++)
        for (int64_t j = 0; j < rows[1].count; j++)
            *scores++ =
                rows[0].places[i] < 0 || rows[1].places[j] < 0
                    ? NAN
                    : device->kernels->dot(variates[0] + i * CG_ALL_VARIATES,
                                           variates[1] + j * CG_ALL_VARIATES, CG_ALL_VARIATES);
    return CORREGEN_OK;
}

corregen_status corregen_audit_score(const corregen_audit *audit, int32_t view,
                                     const corregen_matrix *rows, int32_t other_view,
                                     const corregen_matrix *other_rows,
                                     const corregen_settings *settings, float *scores)
{
    CG_REQUIRE(audit);
    CG_REQUIRE(scores);
    cg_rows sides[2] = {0};
    CG_TRY(cg_matrix_import(&sides[0].matrix, rows, "rows"));
    CG_TRY(cg_matrix_import(&sides[1].matrix, other_rows, "other_rows"));
    const cg_settings values = cg_settings_values(settings);
    cg_device device;
    CG_TRY(cg_device_init(&device, &values));
    cg_arena scratch = cg_arena_like(&audit->arena);
    return cg_arena_release(&scratch, score(&audit->audit, &device, (int[]){view, other_view},
                                            sides, &scratch, scores));
}

static void audit_fields(cg_archive *archive, void *owner)
{
    corregen_audit *handle = owner;
    cg_audit *audit = &handle->audit;
    int64_t views = audit->views;
    cg_archive_integer(archive, &views, 2, CORREGEN_MAX_VIEWS);
    if (archive->loading)
        audit->views = (int)views;
    for (int view = 0; view < views; view++)
        cg_archive_integer(archive, &handle->inputs[view].inputs, 1, CORREGEN_MAX_COLUMNS);
    cg_archive_integer(archive, &audit->references, 1, CORREGEN_MAX_ROWS);
    CG_ARCHIVE_TABLE(archive, audit->presence, 1, audit->references);
    cg_audit_fields(archive, audit, handle->inputs);
}

static const cg_section sections[] = {{.tag = "AUDT", .fields = audit_fields}};

static const cg_file_format format = {
    .noun = "pair audit", .magic = "CORREGNA", .sections = sections, .section_count = 1};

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
