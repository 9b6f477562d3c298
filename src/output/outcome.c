#include "output/outcome.h"

#include "output/caveats.h"
#include "output/digest.h"
#include "output/npy.h"
#include "output/summary.h"
#include "output/tables.h"

#define MODEL_FILE     "model.corregen"
#define EMBEDDING_FILE "embedding.npy"

/* In the order of their replacement: a new summary means that all the others are new too. */
#define AUDIT_FILES   PAIRS_FILE, REPORT_FILE, SUMMARY_FILE, NULL
#define PREDICT_FILES EMBEDDING_FILE, CLUSTERS_FILE, AUDIT_FILES
#define FIT_FILES     MODEL_FILE, PREDICT_FILES

static const char *const *const files[] = {
    [OUTCOME_AUDIT] = (const char *const[]){AUDIT_FILES},
    [OUTCOME_PREDICT] = (const char *const[]){PREDICT_FILES},
    [OUTCOME_FIT] = (const char *const[]){FIT_FILES},
};

bool outcome_init(outcome *result, job *work, outcome_kind kind, GError **error)
{
    result->work = work;
    result->kind = kind;
    findings_init(&result->found, work->input);
    return job_open_folder(work, files[kind], error);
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
        write_npy_header(stream, result->found.rows, columns);
        stored_embedding_attach(&result->embedding, stream, columns);
    }
    return write_bytes(stream, values, (size_t)(rows * columns) * sizeof *values);
}

bool outcome_begin_clusters(outcome *result, GError **error)
{
    findings_add_clusters(&result->found);
    result->found.results.user = result;
    result->found.results.take_embedding = take_embedding;
    result->embedding_file = folder_begin(result->work->folder, EMBEDDING_FILE, error);
    return result->embedding_file != NULL;
}

/* A write that failed also fails the library's call, but the folder knows its cause. */
static bool end_file(output_folder *folder, corregen_status status, GError **error)
{
    return folder_end(folder, error) && library_ok(status, error);
}

bool outcome_end_clusters(outcome *result, corregen_status status, GError **error)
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

static bool write_tables_and_model(const outcome *result, const corregen_model *model,
                                   GError **error)
{
    output_folder *folder = result->work->folder;
    const dataset *input = result->work->input;
    const findings *found = &result->found;
    if (result->kind >= OUTCOME_FIT && !write_model(folder, model, error))
        return false;
    if (result->kind >= OUTCOME_PREDICT && !write_clusters(folder, input, found, error))
        return false;
    return write_pairs(folder, input, found, error);
}

bool outcome_publish(outcome *result, const corregen_model *model, const history *past,
                     GError **error)
{
    job *work = result->work;
    const findings *found = &result->found;
    job_unwatch(work);
    corregen_model_info info = CORREGEN_INIT(info);
    if (model && !library_ok(corregen_model_describe(model, &info), error))
        return false;
    if (model)
        warn_about_clusters(work, found, &info);
    warn_about_pairs(work, found);
    json_auto_t *summary =
        model ? summarize_clusters(work, found, &info, error) : summarize_audit(work, found);
    console_status(&work->out, "writing the results");
    if (!summary || !write_tables_and_model(result, model, error))
        return false;

    report_sources sources = {.input = work->input,
                              .found = found,
                              .settings = work->asked.settings,
                              .clusters = info.clusters,
                              .embedding = model ? &result->embedding : NULL,
                              .past = past};
    json_auto_t *figures = report_gather(&sources, error);
    summary_close(summary, work);
    if (!figures || !write_report(work->folder, summary, figures, error) ||
        !write_json(work->folder, SUMMARY_FILE, summary, error) ||
        !folder_commit(work->folder, error))
        return false;
    console_status(&work->out, NULL);
    if (!work->args->quiet)
        digest_print(summary, work->args->out);
    return true;
}
