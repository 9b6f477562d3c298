#include "output/summary.h"

#include "report/tallies.h"
#include "run/provenance.h"

static json_t *views_json(const dataset *input)
{
    json_t *views = json_array();
    for (int32_t v = 0; v < input->view_count; v++) {
        const dataset_view *view = &input->views[v];
        json_array_append_new(views,
                              json_pack("{s:o, s:I, s:I, s:I}", "name", text_json(view->name),
                                        "columns", (json_int_t)view->matrix.columns, "absent_rows",
                                        (json_int_t)view->gaps.absent_rows, "missing_cells",
                                        (json_int_t)view->gaps.missing_cells));
    }
    return views;
}

static int thread_count(const request *asked)
{
    corregen_system system = CORREGEN_INIT(system);
    corregen_system_describe(&system);
    int threads = (int)setting_number(asked->settings, "threads");
    return threads > 0 ? threads : system.threads;
}

json_t *job_json(const job *work)
{
    return json_pack("{s:s, s:s, s:o, s:i, s:I, s:o, s:o}", "version", corregen_version(),
                     "command", work->args->command, "command_line", text_json(work->args->line),
                     "threads", thread_count(&work->asked), "rows", (json_int_t)work->input->rows,
                     "views", views_json(work->input), "readings",
                     lines_json(work->input->readings));
}

static void add_gaps(json_t *summary, const dataset *input)
{
    for (int32_t v = 0; v < input->view_count; v++) {
        json_t *view = json_array_get(json_object_get(summary, "views"), (size_t)v);
        json_object_set_new(view, "empty_rows", json_integer(input->views[v].gaps.empty_rows));
        json_object_set_new(view, "coded_cells", json_integer(input->views[v].gaps.coded_cells));
    }
}

static bool add_scores(json_t *summary, job *work, const findings *found, GError **error)
{
    corregen_scores scores;
    int64_t rows = 0;
    if (!findings_score(found, work->input->labels.of_row, &scores, &rows, error))
        return false;
    if (rows == 0) {
        console_warn(&work->out,
                     "no sample has both a label and a cluster, so there are no scores");
        return true;
    }
    json_object_set_new(summary, "scores",
                        json_pack("{s:I, s:o, s:o, s:o, s:o, s:o}", "rows", (json_int_t)rows, "acc",
                                  number_json(scores.accuracy, 6), "nmi",
                                  number_json(scores.nmi, 6), "ari", number_json(scores.ari, 6),
                                  "fowlkes_mallows", number_json(scores.fowlkes_mallows, 6), "cmr",
                                  number_json(scores.cmr, 6)));
    return true;
}

static json_t *audit_settings_json(const corregen_settings *settings)
{
    json_t *object = settings_json(settings);
    for (int32_t i = 0; i < corregen_setting_count(); i++)
        if (!setting_is_read_by_audit(setting_at(i).key))
            json_object_del(object, setting_at(i).key);
    return object;
}

json_t *summarize_audit(const job *work, const findings *found, const corregen_settings *settings)
{
    json_t *summary = job_json(work);
    add_gaps(summary, work->input);
    tally_findings(summary, found, &work->input->batches, NULL);
    json_object_set_new(summary, "settings", audit_settings_json(settings));
    return summary;
}

json_t *summarize_match(const job *work, const findings *found, const corregen_settings *settings)
{
    json_t *summary = job_json(work);
    json_auto_t *second = views_json(work->second_pile);
    json_array_extend(json_object_get(summary, "views"), second);
    tally_match(summary, found, work->second_pile->rows);
    json_object_set_new(summary, "settings", audit_settings_json(settings));
    return summary;
}

json_t *summarize_clusters(job *work, const findings *found, const corregen_model_info *model,
                           GError **error)
{
    json_auto_t *summary = job_json(work);
    json_object_set_new(summary, "resumed", json_boolean(work->args->resume));
    add_gaps(summary, work->input);
    tally_findings(summary, found, &work->input->batches, model);
    if (work->args->like)
        json_object_set_new(summary, "like",
                            json_pack("{s:o, s:o}", "model", text_json(work->args->like),
                                      "agreement", number_json(found->like_agreement, 6)));
    if (work->input->labels.of_row && !add_scores(summary, work, found, error))
        return NULL;
    json_object_set_new(summary, "settings", settings_json(model->settings));
    return json_incref(summary);
}

void summary_close(json_t *summary, const job *work)
{
    if (!g_str_equal(work->args->command, "evaluate"))
        provenance_record(summary, work);
    json_object_set_new(summary, "seconds", number_json(seconds_since(work->started), 3));
    json_object_set_new(summary, "warnings", lines_json(work->out.warnings));
}
