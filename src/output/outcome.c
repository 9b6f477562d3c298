#include "output/outcome.h"

#include "cli/interrupt.h"
#include "output/npy.h"
#include "output/summary.h"
#include "output/tables.h"

#define MODEL_FILE     "model.corregen"
#define EMBEDDING_FILE "embedding.npy"

/* In the order of their replacement: a new summary means that all the others are new too. */
static const char *const files[] = {MODEL_FILE,  EMBEDDING_FILE, CLUSTERS_FILE, PAIRS_FILE,
                                    REPORT_FILE, SUMMARY_FILE,   NULL};

bool outcome_init(outcome *result, job *work, bool with_model, GError **error)
{
    result->work = work;
    result->with_model = with_model;
    return job_open_folder(work, with_model ? files : files + 1, error);
}

void outcome_clear(outcome *result)
{
    findings_clear(&result->found);
    map_sample_clear(&result->sample);
}

static corregen_status write_bytes(void *stream, const void *bytes, size_t count)
{
    return fwrite(bytes, 1, count, stream) == count ? CORREGEN_OK : CORREGEN_ERROR_IO;
}

static corregen_status take_embedding(void *user, int64_t first_row, int64_t rows, int64_t columns,
                                      const float *values)
{
    outcome *result = user;
    if (interrupt_requested())
        return CORREGEN_STOPPED;
    if (first_row == 0)
        write_npy_header(result->embedding, result->found.rows, columns);
    map_sample_take(&result->sample, first_row, rows, columns, values);
    return write_bytes(result->embedding, values, (size_t)(rows * columns) * sizeof *values);
}

bool outcome_begin(outcome *result, GError **error)
{
    console_status(&result->work->out, "clustering and checking the pairs");
    findings_init(&result->found, result->work->input);
    findings_add_clusters(&result->found);
    result->found.results.user = result;
    result->found.results.take_embedding = take_embedding;
    map_sample_init(&result->sample, result->found.rows);
    result->embedding = folder_begin(result->work->folder, EMBEDDING_FILE, error);
    return result->embedding != NULL;
}

/* A write that failed also fails the library's call, but the folder knows its cause. */
static bool end_file(output_folder *folder, corregen_status status, GError **error)
{
    return folder_end(folder, error) && library_ok(status, error);
}

bool outcome_end(outcome *result, corregen_status status, GError **error)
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

bool outcome_publish(outcome *result, const corregen_model *model, const history *past,
                     GError **error)
{
    job *work = result->work;
    const findings *found = &result->found;
    corregen_model_info info = CORREGEN_INIT(info);
    if (!library_ok(corregen_model_describe(model, &info), error))
        return false;
    json_auto_t *summary = summarize(work, found, &info, error);
    console_status(&work->out, "writing the results");
    if (!summary || (result->with_model && !write_model(work->folder, model, error)) ||
        !write_clusters(work->folder, work->input, found, error) ||
        !write_pairs(work->folder, work->input, found, error))
        return false;

    json_auto_t *figures = report_figures(work->input, found, info.clusters, &result->sample, past);
    summary_close(summary, work);
    if (!write_report(work->folder, summary, figures, error) ||
        !write_json(work->folder, SUMMARY_FILE, summary, error) ||
        !folder_commit(work->folder, error))
        return false;
    console_status(&work->out, NULL);
    if (!work->args->quiet)
        summary_print(summary, work->args->out);
    return true;
}
