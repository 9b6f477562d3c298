#include "report/tallies.h"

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

void tally_findings(json_t *summary, const findings *found, const classes *batches,
                    const corregen_model_info *model)
{
    if (model)
        add_clusters(summary, found, model);
    add_pairs(summary, found);
    add_batches(summary, batches, found, model ? model->clusters : 0);
}

void tally_match(json_t *summary, const findings *found, int64_t second_rows)
{
    const corregen_results *results = &found->results;
    const pair_counts counts = findings_count_pairs(found, 1);
    json_object_set_new(summary, "pile_rows",
                        counts_json((int64_t[]){found->rows, second_rows}, 2));
    for (int32_t view = 0; view < 2; view++) {
        append(summary, "link", json_string(corregen_link_name(results->link[view])));
        append(summary, "link_verified", json_boolean(results->link_verified[view]));
    }
    json_object_set_new(summary, "known_pairs",
                        json_integer(counts.of_finding[CORREGEN_PAIR_RIGHT]));
    json_object_set_new(summary, "found_pairs",
                        json_integer(counts.of_finding[CORREGEN_PAIR_MOVED]));
}
