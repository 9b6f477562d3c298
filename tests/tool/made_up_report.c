/* made_up_report SUMMARY ROWS CLUSTERS ID_PREFIX OUT
 *
 * Writes the report of a run too large to fit in a test. SUMMARY is the summary.json of any fit of
 * two views, and gives the keys that are not made up here. Row i is in cluster i % CLUSTERS and has
 * that label. In each hundred rows, the first twenty are swapped in twos and five more are wrong.
 */
#include "report/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    VIEWS = 2,
    COLUMNS = 36, /* enough for the search along principal axes */
    MARKERS = 5
};

static GPtrArray *owned;

static void *keep(void *memory)
{
    g_ptr_array_add(owned, memory);
    return memory;
}

static float *make_values(int64_t rows, int32_t clusters)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    float *centers = keep(g_malloc0_n((size_t)clusters, sizeof(float[COLUMNS])));
    for (int32_t i = 0; i < clusters * COLUMNS; i++)
        centers[i] = (float)g_rand_double_range(random, -1, 1);
    float *values = keep(g_malloc_n((size_t)rows, sizeof(float[COLUMNS])));
    for (int64_t i = 0; i < rows * COLUMNS; i++)
        values[i] = centers[i % ((int64_t)clusters * COLUMNS)] +
                    (float)g_rand_double_range(random, -0.5, 0.5);
    return values;
}

static dataset make_input(int64_t rows, int32_t clusters, const char *prefix)
{
    dataset input = {.rows = rows,
                     .view_count = VIEWS,
                     .ids = keep(g_new(char *, rows)),
                     .labels = {keep(g_new(int32_t, rows)), g_ptr_array_new(), 0},
                     .notes = g_array_new(false, false, sizeof(dataset_note))};
    input.views[0].matrix = corregen_matrix_of(make_values(rows, clusters), rows, COLUMNS);
    input.views[1].matrix = input.views[0].matrix;
    for (int64_t row = 0; row < rows; row++) {
        input.ids[row] = keep(g_strdup_printf("%s%" PRId64, prefix, row));
        input.labels.of_row[row] = (int32_t)(row % clusters);
    }
    for (int32_t c = 0; c < clusters; c++)
        g_ptr_array_add(input.labels.names, keep(g_strdup_printf("kind %d", c)));
    return input;
}

static void make_findings(findings *found, const dataset *input, int32_t clusters)
{
    findings_init(found, input->rows, input->view_count);
    findings_add_clusters(found);
    const corregen_results *results = &found->results;
    results->link[1] = CORREGEN_LINK_ROWS;
    for (int64_t row = 0; row < found->rows; row++) {
        int64_t at = row * VIEWS + 1;
        bool moved = row % 100 < 20;
        bool right = row % 100 >= 25;
        float sureness = 1 - (float)(row % 199 + 1) / 1000;
        results->cluster[row] = input->labels.of_row[row];
        results->confidence[row] = sureness;
        results->unfamiliar[row] = 0;
        results->present[at - 1] = results->present[at] = 1;
        results->at_fault[row] = -1;
        results->cause[at] = moved ? CORREGEN_CAUSE_SWAP : CORREGEN_CAUSE_UNKNOWN;
        results->best_partner[at] = results->related[at] = moved ? row ^ 1 : -1;
        results->change_group[at] = moved ? row / 2 : -1;
        results->runner_up[at] = -1;
        results->runner_up_probability[at] = NAN;
        results->finding[at] = right   ? CORREGEN_PAIR_RIGHT
                               : moved ? CORREGEN_PAIR_MOVED
                                       : CORREGEN_PAIR_WRONG;
        results->match_probability[at] = right ? sureness : 1 - sureness;
        results->partner[at] = right ? row : moved ? row ^ 1 : -1;
        results->partner_probability[at] = right || moved ? sureness : NAN;
    }

    int64_t count = (int64_t)clusters * VIEWS * MARKERS;
    found->markers = (corregen_markers){.count = MARKERS,
                                        .feature = g_new(int64_t, count),
                                        .effect = g_new(double, count),
                                        .mean_inside = g_new(double, count),
                                        .mean_outside = g_new(double, count)};
    for (int64_t i = 0; i < count; i++) {
        found->markers.feature[i] = i % COLUMNS;
        found->markers.effect[i] = found->markers.mean_inside[i] = 1 / (double)(1 + i % MARKERS);
        found->markers.mean_outside[i] = -1.0 / 3;
    }
}

static void amend_summary(json_t *summary, const findings *found, int32_t clusters)
{
    g_autofree int64_t *sizes = count_groups(found->results.cluster, found->rows, clusters);
    json_t *stability = json_array();
    for (int32_t c = 0; c < clusters; c++)
        json_array_append_new(stability, json_real(1 - c % 20 / 40.0));
    pair_counts pairs = findings_count_pairs(found, 1);
    json_t *counts = json_object();
    for (int32_t finding = 0; finding < FINDING_KINDS; finding++)
        json_object_set_new(counts, corregen_finding_name(finding),
                            json_integer(pairs.of_finding[finding]));
    json_object_update_new(
        summary, json_pack("{s:I, s:i, s:o, s:o, s:[i, I], s:[i, f], s:[n, [f, f]], s:[n, o]}",
                           "rows", (json_int_t)found->rows, "clusters", clusters, "cluster_sizes",
                           counts_json(sizes, clusters), "cluster_stability", stability,
                           "audited_pairs", 0, (json_int_t)found->rows, "mismatch_rate", 0, 0.27,
                           "mismatch_interval", 0.26, 0.28, "finding_counts", counts));
}

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, ==, 6);
    owned = g_ptr_array_new_with_free_func(g_free);
    json_auto_t *summary = json_load_file(argv[1], 0, NULL);
    int32_t clusters = (int32_t)strtol(argv[3], NULL, 10);
    dataset input = make_input(strtoll(argv[2], NULL, 10), clusters, argv[4]);
    g_auto(findings) found = {0};
    make_findings(&found, &input, clusters);
    amend_summary(summary, &found, clusters);

    FILE *file = tmpfile();
    stored_embedding embedding;
    stored_embedding_attach(&embedding, file, COLUMNS);
    fwrite(input.views[0].matrix.values, sizeof(float[COLUMNS]), (size_t)input.rows, file);
    fclose(file);

    g_autoptr(GError) error = NULL;
    g_autoptr(corregen_settings) settings = NULL;
    corregen_settings_create(NULL, &settings);
    report_sources sources = {
        &input, &input, &found, settings, .clusters = clusters, .embedding = &embedding};
    json_auto_t *figures = report_gather(&sources, &error);
    g_assert_no_error(error);
    output_folder *folder = folder_open(argv[5], (const char *const[]){REPORT_FILE, NULL}, &error);
    bool written =
        folder &&
        write_report(folder_begin(folder, REPORT_FILE, &error), summary, figures, &error) &&
        folder_end(folder, &error) && folder_commit(folder, &error);
    g_assert_no_error(error);
    folder_free(folder);
    stored_embedding_clear(&embedding);
    g_ptr_array_unref(input.labels.names);
    g_array_unref(input.notes);
    g_ptr_array_unref(owned);
    return written ? 0 : 1;
}
