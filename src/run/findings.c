#include "run/findings.h"

#include <math.h>

void findings_init(findings *found, const dataset *input)
{
    int64_t pairs = input->rows * input->view_count;
    found->rows = input->rows;
    found->views = input->view_count;
    found->results = (corregen_results){
        .size = sizeof found->results,
        .cluster = g_new(int32_t, input->rows),
        .confidence = g_new(float, input->rows),
        .match_probability = g_new(float, pairs),
        .best_partner = g_new(int64_t, pairs),
        .unalignable = g_new(float, pairs),
        .mismatch_rate = g_new0(double, input->view_count),
        .mismatch_rate_reliable = g_new0(uint8_t, input->view_count),
    };
}

void findings_clear(findings *found)
{
    corregen_results *results = &found->results;
    g_free(results->cluster);
    g_free(results->confidence);
    g_free(results->match_probability);
    g_free(results->best_partner);
    g_free(results->unalignable);
    g_free(results->mismatch_rate);
    g_free(results->mismatch_rate_reliable);
}

pair_audit findings_pair(const findings *found, int64_t row, int32_t view)
{
    const corregen_results *results = &found->results;
    int64_t at = row * found->views + view;
    return (pair_audit){results->match_probability[at], results->best_partner[at],
                        results->unalignable[at]};
}

pair_counts findings_count_pairs(const findings *found, int32_t view)
{
    pair_counts counts = {0};
    for (int64_t row = 0; row < found->rows; row++) {
        float probability = findings_pair(found, row, view).match_probability;
        counts.audited += !isnan(probability);
        counts.suspect += probability < SUSPECT_BELOW;
    }
    return counts;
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
    g_autofree int32_t *classes = g_new(int32_t, found->rows);
    g_autofree int32_t *clusters = g_new(int32_t, found->rows);
    int64_t count = 0;
    for (int64_t row = 0; row < found->rows; row++)
        if (labels[row] != DATASET_NO_LABEL && found->results.cluster[row] >= 0) {
            classes[count] = labels[row];
            clusters[count++] = found->results.cluster[row];
        }
    *scored = count;
    *scores = (corregen_scores){.size = sizeof *scores};
    return count == 0 ||
           library_ok(corregen_score_clusters(classes, clusters, count, NULL, scores), error);
}
