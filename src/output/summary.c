#include "output/summary.h"

#include <inttypes.h>

static json_t *views_json(const dataset *input)
{
    json_t *views = json_array();
    for (int32_t v = 0; v < input->view_count; v++) {
        const dataset_view *view = &input->views[v];
        json_array_append_new(views, json_pack("{s:o, s:I, s:I}", "name", text_json(view->name),
                                               "columns", (json_int_t)view->matrix.columns,
                                               "absent_rows", (json_int_t)view->absent_rows));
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

static void add_clusters(json_t *summary, console *out, const findings *found,
                         const corregen_model_info *model)
{
    g_autofree int64_t *counts = count_groups(found->results.cluster, found->rows, model->clusters);
    json_t *sizes = counts_json(counts, model->clusters);
    json_t *candidates = json_array();
    for (int32_t i = 0; i < model->candidate_count; i++)
        json_array_append_new(candidates,
                              json_pack("{s:i, s:o}", "clusters", model->candidates[i], "score",
                                        number_json(model->candidate_scores[i], 6)));
    int64_t unclustered = findings_unclustered(found);
    json_object_update_new(summary,
                           json_pack("{s:i, s:o, s:o, s:I, s:I}", "clusters", model->clusters,
                                     "cluster_sizes", sizes, "cluster_candidates", candidates,
                                     "unclustered_rows", (json_int_t)unclustered,
                                     "embedding_columns", (json_int_t)model->embedding_columns));

    if (model->clusters_found < model->clusters)
        console_warn(out, "the rows are so alike that only %d of the %d clusters were found",
                     model->clusters_found, model->clusters);
    if (unclustered > 0)
        console_warn(out, "%" PRId64 " %s absent from every view, and so in no cluster",
                     unclustered, unclustered == 1 ? "sample is" : "samples are");
}

static void add_pairs(json_t *summary, console *out, const findings *found)
{
    json_t *rates = json_array();
    json_t *reliable = json_array();
    json_t *audited = json_array();
    json_t *suspect = json_array();
    for (int32_t view = 0; view < found->views; view++) {
        pair_counts counts = findings_count_pairs(found, view);
        json_array_append_new(rates, number_json(found->results.mismatch_rate[view], 6));
        json_array_append_new(reliable, json_boolean(found->results.mismatch_rate_reliable[view]));
        json_array_append_new(audited, json_integer(counts.audited));
        json_array_append_new(suspect, json_integer(counts.suspect));
        if (view > 0 && counts.audited == 0)
            console_warn(out,
                         "the pairs between views 0 and %d were not checked: too few samples have "
                         "both, or the setting audit is off",
                         view);
        else if (!found->results.mismatch_rate_reliable[view])
            console_warn(out,
                         "views 0 and %d say too little about each other: their mismatch rate and "
                         "match probabilities are unreliable",
                         view);
    }
    json_object_update_new(summary, json_pack("{s:o, s:o, s:o, s:o}", "mismatch_rate", rates,
                                              "mismatch_rate_reliable", reliable, "audited_pairs",
                                              audited, "suspect_pairs", suspect));
}

static bool add_scores(json_t *summary, job *work, const findings *found, GError **error)
{
    corregen_scores scores;
    int64_t rows = 0;
    if (!findings_score(found, work->input->labels, &scores, &rows, error))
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

json_t *summarize(job *work, const findings *found, const corregen_model_info *model,
                  GError **error)
{
    json_auto_t *summary = job_json(work);
    json_object_set_new(summary, "resumed", json_boolean(work->args->resume));
    add_clusters(summary, &work->out, found, model);
    add_pairs(summary, &work->out, found);
    if (work->input->labels && !add_scores(summary, work, found, error))
        return NULL;
    json_object_set_new(summary, "settings", settings_json(model->settings));
    return json_incref(summary);
}

void summary_close(json_t *summary, const job *work)
{
    json_object_set_new(summary, "seconds", number_json(seconds_since(work->started), 3));
    json_object_set_new(summary, "warnings", lines_json(work->out.warnings));
}

static double number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static const json_t *of_view(const json_t *summary, const char *key, size_t view)
{
    return json_array_get(json_object_get(summary, key), view);
}

static void print_candidates(const json_t *candidates)
{
    if (json_array_size(candidates) == 0)
        return;
    printf("cluster counts tried, with scores (higher is better):");
    for (size_t i = 0; i < json_array_size(candidates); i++) {
        const json_t *candidate = json_array_get(candidates, i);
        printf("%s%4.0f: %.3f", i % 6 ? "" : "\n", number_at(candidate, "clusters"),
               number_at(candidate, "score"));
    }
    putchar('\n');
}

static void print_pairs(const json_t *summary, size_t view)
{
    double audited = json_number_value(of_view(summary, "audited_pairs", view));
    bool reliable = json_is_true(of_view(summary, "mismatch_rate_reliable", view));
    if (audited > 0)
        printf("view %zu: %.0f of %.0f pairs look wrong; estimated mismatch rate %.1f%%%s\n", view,
               json_number_value(of_view(summary, "suspect_pairs", view)), audited,
               100 * json_number_value(of_view(summary, "mismatch_rate", view)),
               reliable ? "" : " (unreliable)");
}

void summary_print(const json_t *summary, const char *folder)
{
    double samples = number_at(summary, "rows") - number_at(summary, "unclustered_rows");
    double clusters = number_at(summary, "clusters");
    printf("%.0f sample%s in %.0f cluster%s (%.1f s)\n", samples, samples == 1 ? "" : "s", clusters,
           clusters == 1 ? "" : "s", number_at(summary, "seconds"));
    print_candidates(json_object_get(summary, "cluster_candidates"));
    for (size_t view = 1; view < json_array_size(json_object_get(summary, "views")); view++)
        print_pairs(summary, view);
    const json_t *scores = json_object_get(summary, "scores");
    if (scores)
        printf("against the labels: ACC %.1f%%, NMI %.1f%%, ARI %.1f%%\n",
               100 * number_at(scores, "acc"), 100 * number_at(scores, "nmi"),
               100 * number_at(scores, "ari"));
    g_autofree char *report = g_build_filename(folder, "report.html", NULL);
    printf("results are in %s; open %s\n", folder, report);
}
