#include "output/outcome.h"

#include "files/npy.h"
#include "input/stream.h"
#include "output/digest.h"
#include "output/summary.h"
#include "output/tables.h"
#include "run/caveats.h"

static corregen_status take_slip(void *user, const corregen_slip *slip)
{
    g_array_append_vals(((outcome *)user)->found.slips, slip, 1);
    return CORREGEN_OK;
}

bool outcome_init(outcome *result, job *work, GError **error)
{
    result->work = work;
    findings_init(&result->found, work->input->rows,
                  work->second_pile ? 2 : work->input->view_count);
    findings_add_batches(&result->found, classes_count(&work->input->batches));
    result->found.results.user = result;
    result->found.results.take_slip = take_slip;
    return job_open_folder(work, error);
}

void outcome_clear(outcome *result)
{
    findings_clear(&result->found);
    stored_embedding_clear(&result->embedding);
}

static corregen_status write_bytes(void *stream, const void *bytes, size_t count)
{
    return fwrite(bytes, 1, count, stream) == count ? CORREGEN_OK : CORREGEN_ERROR_IO;
}

static corregen_status take_embedding(void *user, int64_t first_row, int64_t rows, int64_t columns,
                                      const float *values)
{
    outcome *result = user;
    FILE *stream = result->embedding_file;
    if (first_row == 0) {
        const dataset *second = result->work->second_pile;
        write_npy_header(stream, FLOAT32_ELEMENTS, result->found.rows + (second ? second->rows : 0),
                         columns);
        stored_embedding_attach(&result->embedding, stream, columns);
    }
    return write_bytes(stream, values, (size_t)(rows * columns) * sizeof *values);
}

bool outcome_begin_embedding(outcome *result, GError **error)
{
    if (!result->work->second_pile)
        findings_add_clusters(&result->found);
    result->found.results.take_embedding = take_embedding;
    result->embedding_file = folder_begin(result->work->folder, EMBEDDING_FILE, error);
    return result->embedding_file != NULL;
}

/* A write that failed also fails the library's call, but the folder knows its cause. */
static bool end_file(output_folder *folder, corregen_status status, GError **error)
{
    return folder_end(folder, error) && library_ok(status, error);
}

bool outcome_end_embedding(outcome *result, corregen_status status, GError **error)
{
    return end_file(result->work->folder, status, error);
}

static bool write_model(output_folder *folder, const corregen_model *model, GError **error)
{
    corregen_writer writer = CORREGEN_INIT(writer);
    writer.user = folder_begin(folder, MODEL_FILE, error);
    writer.write = write_bytes;
    return writer.user && end_file(folder, corregen_model_save(model, &writer), error);
}

/* The files that all four commands share. `sources` lacks what they share. */
static bool publish(outcome *result, json_t *summary, report_sources sources, GError **error)
{
    job *work = result->work;
    sources.input = work->input;
    sources.partners = work->second_pile ? work->second_pile : work->input;
    sources.read_rows = stream_read_rows;
    sources.pictures = work->args->pictures;
    sources.folder = work->args->out;
    sources.found = &result->found;
    sources.settings = work->asked.settings;
    if (!write_pairs(work->folder, work->input, sources.partners, &result->found, error))
        return false;
    json_auto_t *figures = report_gather(&sources, error);
    summary_close(summary, work);
    FILE *page = figures ? folder_begin(work->folder, REPORT_FILE, error) : NULL;
    if (!page || !write_report(page, summary, figures, error) || !folder_end(work->folder, error) ||
        !write_json(work->folder, SUMMARY_FILE, summary, error) ||
        !folder_commit(work->folder, error))
        return false;
    console_status(&work->out, NULL);
    if (!work->args->quiet)
        (work->second_pile ? digest_print_match : digest_print)(summary, work->args->out);
    return true;
}

bool outcome_publish_match(outcome *result, const corregen_settings *settings, GError **error)
{
    job *work = result->work;
    if (!warn_of_match(work, settings, &result->found.results, error))
        return false;
    json_auto_t *summary = summarize_match(work, &result->found, settings);
    job_start_writing(work);
    return publish(result, summary, (report_sources){0}, error);
}

bool outcome_publish_audit(outcome *result, const corregen_settings *settings, GError **error)
{
    job *work = result->work;
    if (!warn_of_caveats(work, settings, NULL, &result->found.results, error))
        return false;
    json_auto_t *summary = summarize_audit(work, &result->found, settings);
    job_start_writing(work);
    return publish(result, summary, (report_sources){0}, error);
}

bool outcome_publish_clusters(outcome *result, corregen_model **model, const history *past,
                              GError **error)
{
    job *work = result->work;
    const findings *found = &result->found;
    corregen_model_info info = model_info(*model);
    if (!warn_of_caveats(work, info.settings, *model, &found->results, error))
        return false;
    json_auto_t *summary = summarize_clusters(work, found, &info, error);
    job_start_writing(work);
    if (!summary || !write_clusters(work->folder, work->input, found, &info, error))
        return false;
    if (past && (!write_model(work->folder, *model, error) ||
                 !write_levels(work->folder, work->input, found, &info, error) ||
                 !write_markers(work->folder, work->input, found, info.clusters, error)))
        return false;
    report_sources sources = {.clusters = info.clusters,
                              .embedding = &result->embedding,
                              .level_count = info.level_count,
                              .past = past};
    memcpy(sources.levels, info.levels, (size_t)info.level_count * sizeof *info.levels);
    g_clear_pointer(model, corregen_model_free);
    return publish(result, summary, sources, error);
}
