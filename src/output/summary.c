#include "output/summary.h"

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

static void add_clusters(json_t *summary, const findings *found, const corregen_model_info *model)
{
    g_autofree int64_t *sizes = count_groups(found->results.cluster, found->rows, model->clusters);
    json_t *candidates = json_array();
    for (int32_t i = 0; i < model->candidate_count; i++)
        json_array_append_new(candidates,
                              json_pack("{s:i, s:o}", "clusters", model->candidates[i], "score",
                                        number_json(model->candidate_scores[i], 6)));
    json_object_set_new(summary, "clusters", json_integer(model->clusters));
    json_object_set_new(summary, "cluster_sizes", counts_json(sizes, model->clusters));
    json_object_set_new(summary, "cluster_stability",
                        numbers_json(model->stability, model->clusters, 6));
    json_object_set_new(summary, "clusters_supported", json_boolean(!model->unsupported));
    json_object_set_new(summary, "cluster_candidates", candidates);
    json_object_set_new(summary, "unclustered_rows", json_integer(findings_unclustered(found)));
    int64_t unfamiliar = 0;
    for (int64_t row = 0; row < found->rows; row++)
        unfamiliar += found->results.unfamiliar[row];
    json_object_set_new(summary, "unfamiliar_rows", json_integer(unfamiliar));
    json_object_set_new(summary, "embedding_columns", json_integer(model->embedding_columns));
    json_object_set_new(summary, "view_weights",
                        numbers_json(model->view_weights, model->views, 12));
}

static json_t *finding_counts_json(const pair_counts *counts)
{
    json_t *object = json_object();
    for (int32_t finding = 0; finding < FINDING_KINDS; finding++)
        json_object_set_new(object, corregen_finding_name(finding),
                            json_integer(counts->of_finding[finding]));
    return object;
}

static json_t *slips_json(const GArray *slips)
{
    json_t *array = json_array();
    for (guint i = 0; i < slips->len; i++) {
        const corregen_slip *slip = &g_array_index(slips, corregen_slip, i);
        json_array_append_new(array, json_pack("{s:I, s:I, s:I, s:i}", "first_row",
                                               (json_int_t)slip->first_row, "last_row",
                                               (json_int_t)slip->last_row, "offset",
                                               (json_int_t)slip->offset, "view", slip->view));
    }
    return array;
}

/* Takes `value`, and starts the list `key` if need be. */
static void append(json_t *summary, const char *key, json_t *value)
{
    if (!json_object_get(summary, key))
        json_object_set_new(summary, key, json_array());
    json_array_append_new(json_object_get(summary, key), value);
}

static void add_pairs(json_t *summary, const findings *found)
{
    const corregen_results *results = &found->results;
    g_autofree int64_t *faults = count_groups(results->at_fault, found->rows, found->views);
    for (int32_t view = 0; view < found->views; view++) {
        pair_counts counts = findings_count_pairs(found, view);
        append(summary, "mismatch_rate", number_json(results->mismatch_rate[view], 6));
        append(summary, "mismatch_interval",
               numbers_json(results->mismatch_interval + 2 * (size_t)view, 2, 6));
        append(summary, "mismatch_rate_reliable",
               json_boolean(results->mismatch_rate_reliable[view]));
        append(summary, "audited_pairs", json_integer(counts.audited));
        append(summary, "suspect_pairs", json_integer(counts.suspect));
        append(summary, "finding_counts", finding_counts_json(&counts));
        append(summary, "at_fault_counts", json_integer(faults[view]));
        append(summary, "link", json_string(corregen_link_name(results->link[view])));
        append(summary, "similar_swap_recall", number_json(results->similar_swap_recall[view], 6));
    }
    json_object_set_new(summary, "slips", slips_json(found->slips));
}

/* `clusters` is 0 after an audit. */
static void add_batches(json_t *summary, const classes *batches, const findings *found,
                        int32_t clusters)
{
    const corregen_results *results = &found->results;
    const int32_t count = classes_count(batches);
    g_autofree int64_t *rows = count > 0 ? count_groups(batches->of_row, found->rows, count) : NULL;
    g_autofree int64_t *sizes = g_new0(int64_t, (size_t)count * (size_t)clusters);
    for (int64_t row = 0; sizes && row < found->rows; row++)
        if (batches->of_row[row] >= 0 && results->cluster[row] >= 0)
            sizes[batches->of_row[row] * clusters + results->cluster[row]]++;
    for (int64_t b = 0; b < count; b++) {
        json_t *batch = json_pack(
            "{s:o, s:I, s:s, s:o}", "name", text_json(classes_names(batches)[b]), "rows",
            (json_int_t)rows[b], "state", corregen_batch_state_name(results->batch_state[b]),
            "mismatch_rate",
            numbers_json(results->batch_mismatch_rate + b * found->views, found->views, 6));
        for (int32_t view = 0; view < found->views; view++)
            append(batch, "mismatch_interval",
                   numbers_json(results->batch_mismatch_interval + 2 * (b * found->views + view), 2,
                                6));
        if (sizes)
            json_object_set_new(batch, "cluster_sizes",
                                counts_json(sizes + b * clusters, clusters));
        append(summary, "batches", batch);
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
    add_pairs(summary, found);
    add_batches(summary, &work->input->batches, found, 0);
    json_object_set_new(summary, "settings", audit_settings_json(settings));
    return summary;
}

json_t *summarize_match(const job *work, const findings *found, const corregen_settings *settings)
{
    const corregen_results *results = &found->results;
    const pair_counts counts = findings_count_pairs(found, 1);
    json_t *summary = job_json(work);
    json_auto_t *second = views_json(work->second_pile);
    json_array_extend(json_object_get(summary, "views"), second);
    json_object_set_new(summary, "pile_rows",
                        counts_json((int64_t[]){found->rows, work->second_pile->rows}, 2));
    for (int32_t view = 0; view < 2; view++) {
        append(summary, "link", json_string(corregen_link_name(results->link[view])));
        append(summary, "link_verified", json_boolean(results->link_verified[view]));
    }
    json_object_set_new(summary, "known_pairs",
                        json_integer(counts.of_finding[CORREGEN_PAIR_RIGHT]));
    json_object_set_new(summary, "found_pairs",
                        json_integer(counts.of_finding[CORREGEN_PAIR_MOVED]));
    json_object_set_new(summary, "settings", audit_settings_json(settings));
    return summary;
}

json_t *summarize_clusters(job *work, const findings *found, const corregen_model_info *model,
                           GError **error)
{
    json_auto_t *summary = job_json(work);
    json_object_set_new(summary, "resumed", json_boolean(work->args->resume));
    add_gaps(summary, work->input);
    add_clusters(summary, found, model);
    if (work->args->like)
        json_object_set_new(summary, "like",
                            json_pack("{s:o, s:o}", "model", text_json(work->args->like),
                                      "agreement", number_json(found->like_agreement, 6)));
    add_pairs(summary, found);
    add_batches(summary, &work->input->batches, found, model->clusters);
    if (work->input->labels.of_row && !add_scores(summary, work, found, error))
        return NULL;
    json_object_set_new(summary, "settings", settings_json(model->settings));
    return json_incref(summary);
}

void summary_close(json_t *summary, const job *work)
{
    json_object_set_new(summary, "seconds", number_json(seconds_since(work->started), 3));
    json_object_set_new(summary, "warnings", lines_json(work->out.warnings));
}
