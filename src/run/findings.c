#include "run/findings.h"

#include <math.h>

enum {
    MARKERS_OF_CLUSTER = 20 /* in each view */
};

void findings_init(findings *found, int64_t rows, int32_t views)
{
    int64_t pairs = rows * views;
    found->rows = rows;
    found->views = views;
    found->slips = g_array_new(false, false, sizeof(corregen_slip));
    found->results = (corregen_results){
        .size = sizeof found->results,
        .match_probability = g_new(float, pairs),
        .best_partner = g_new(int64_t, pairs),
        .unalignable = g_new(float, pairs),
        .partner = g_new(int64_t, pairs),
        .partner_probability = g_new(float, pairs),
        .finding = g_new(int32_t, pairs),
        .at_fault = g_new(int32_t, rows),
        .mismatch_rate = g_new0(double, views),
        .mismatch_rate_reliable = g_new0(uint8_t, views),
        .mismatch_interval = g_new0(double, (size_t)views * 2),
        .cause = g_new(int32_t, pairs),
        .related = g_new(int64_t, pairs),
        .change_group = g_new(int64_t, pairs),
        .runner_up = g_new(int64_t, pairs),
        .runner_up_probability = g_new(float, pairs),
        .present = g_new0(uint8_t, pairs),
        .link = g_new0(int32_t, views),
        .link_verified = g_new0(uint8_t, views),
        .similar_swap_recall = g_new0(double, views),
    };
}

void findings_add_batches(findings *found, int32_t batches)
{
    const size_t cells = (size_t)batches * (size_t)found->views;
    found->results.batch_state = g_new0(int32_t, batches);
    found->results.batch_mismatch_rate = g_new0(double, cells);
    found->results.batch_mismatch_interval = g_new0(double, 2 * cells);
}

void findings_add_labels(findings *found)
{
    found->results.label = g_new(int32_t, found->rows);
    found->results.label_probability = g_new(float, found->rows);
}

void findings_add_clusters(findings *found)
{
    found->results.unfamiliar = g_new(uint8_t, found->rows);
    found->results.cluster = g_new(int32_t, found->rows);
    found->results.confidence = g_new(float, found->rows);
    found->results.levels = g_new(int32_t, found->rows * CORREGEN_MAX_LEVELS);
}

void findings_clear(findings *found)
{
    corregen_results *results = &found->results;
    g_free(results->cluster);
    g_free(results->confidence);
    g_free(results->levels);
    g_free(results->unfamiliar);
    g_free(results->label);
    g_free(results->label_probability);
    g_free(results->batch_state);
    g_free(results->batch_mismatch_rate);
    g_free(results->batch_mismatch_interval);
    g_free(results->match_probability);
    g_free(results->best_partner);
    g_free(results->unalignable);
    g_free(results->partner);
    g_free(results->partner_probability);
    g_free(results->finding);
    g_free(results->at_fault);
    g_free(results->mismatch_rate);
    g_free(results->mismatch_rate_reliable);
    g_free(results->mismatch_interval);
    g_free(results->cause);
    g_free(results->related);
    g_free(results->change_group);
    g_free(results->runner_up);
    g_free(results->runner_up_probability);
    g_free(results->present);
    g_free(results->link);
    g_free(results->link_verified);
    g_free(results->similar_swap_recall);
    g_clear_pointer(&found->slips, g_array_unref);
    g_free(found->markers.feature);
    g_free(found->markers.effect);
    g_free(found->markers.mean_inside);
    g_free(found->markers.mean_outside);
}

pair_audit findings_pair(const findings *found, int64_t row, int32_t view)
{
    const corregen_results *results = &found->results;
    int64_t at = row * found->views + view;
    return (pair_audit){
        .match_probability = results->match_probability[at],
        .best_partner = results->best_partner[at],
        .unalignable = results->unalignable[at],
        .partner = results->partner[at],
        .partner_probability = results->partner_probability[at],
        .finding = (corregen_finding)results->finding[at],
        .at_fault = results->at_fault[row],
        .cause = (corregen_cause)results->cause[at],
        .related = results->related[at],
        .change_group = results->change_group[at],
        .runner_up = results->runner_up[at],
        .runner_up_probability = results->runner_up_probability[at],
    };
}

pair_rival findings_rival(const findings *found, int64_t row, int32_t view)
{
    const pair_audit pair = findings_pair(found, row, view);
    if (pair.partner < 0 && pair.best_partner >= 0 && pair.best_partner != row)
        return (pair_rival){pair.best_partner, NAN};
    return pair.runner_up == row && !isnan(pair.match_probability)
               ? (pair_rival){-1, NAN}
               : (pair_rival){pair.runner_up, pair.runner_up_probability};
}

pair_counts findings_count_pairs(const findings *found, int32_t view)
{
    pair_counts counts = {0};
    for (int64_t row = 0; view > 0 && row < found->rows; row++) {
        pair_audit pair = findings_pair(found, row, view);
        counts.audited += !isnan(pair.match_probability);
        counts.suspect += pair.match_probability < SUSPECT_BELOW;
        counts.of_finding[pair.finding]++;
    }
    return counts;
}

bool findings_find_markers(findings *found, const corregen_data *data, int32_t clusters,
                           const corregen_settings *settings, GError **error)
{
    int64_t places = (int64_t)clusters * found->views * MARKERS_OF_CLUSTER;
    found->markers = (corregen_markers){
        .size = sizeof found->markers,
        .count = MARKERS_OF_CLUSTER,
        .feature = g_new(int64_t, places),
        .effect = g_new(double, places),
        .mean_inside = g_new(double, places),
        .mean_outside = g_new(double, places),
    };
    return library_ok(corregen_markers_find(data, found->results.cluster, clusters,
                                            found->results.finding, settings, &found->markers),
                      error);
}

cluster_marker findings_marker(const findings *found, int32_t cluster, int32_t view, int64_t rank)
{
    const corregen_markers *markers = &found->markers;
    int64_t at = ((int64_t)cluster * found->views + view) * markers->count + rank;
    return (cluster_marker){markers->feature[at], markers->effect[at], markers->mean_inside[at],
                            markers->mean_outside[at]};
}

int64_t *count_groups(const int32_t *group_of_row, int64_t rows, int32_t groups)
{
    int64_t *sizes = g_new0(int64_t, groups);
    for (int64_t row = 0; row < rows; row++)
        if (group_of_row[row] >= 0)
            sizes[group_of_row[row]]++;
    return sizes;
}

int64_t findings_unclustered(const findings *found)
{
    int64_t count = 0;
    for (int64_t row = 0; row < found->rows; row++)
        count += found->results.cluster[row] < 0;
    return count;
}

bool findings_score(const findings *found, const int32_t *labels, corregen_scores *scores,
                    int64_t *scored, GError **error)
{
    g_autofree int32_t *known = g_new(int32_t, found->rows);
    g_autofree int32_t *clusters = g_new(int32_t, found->rows);
    int64_t count = 0;
    for (int64_t row = 0; row < found->rows; row++)
        if (labels[row] != NO_CLASS && found->results.cluster[row] >= 0) {
            known[count] = labels[row];
            clusters[count++] = found->results.cluster[row];
        }
    *scored = count;
    *scores = (corregen_scores){.size = sizeof *scores};
    return count == 0 ||
           library_ok(corregen_score_clusters(known, clusters, count, NULL, scores), error);
}
