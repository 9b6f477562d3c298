#include "output/digest.h"

#include "files/results.h"
#include "run/findings.h"

enum {
    CELLS_IN_LINE = 6,
    MOST_CLUSTERS_LISTED = 36,
    MOST_SLIPS_LISTED = 8,
    MOST_BATCHES_LISTED = 12
};

static double number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static const json_t *item_of(const json_t *summary, const char *key, size_t index)
{
    return json_array_get(json_object_get(summary, key), index);
}

static double number_of(const json_t *summary, const char *key, size_t index)
{
    return json_number_value(item_of(summary, key, index));
}

static size_t view_count(const json_t *summary)
{
    return json_array_size(json_object_get(summary, "views"));
}

static const char *plural(double count)
{
    return count == 1 ? "" : "s";
}

static void print_heading(const json_t *summary)
{
    double samples = number_at(summary, "rows") - number_at(summary, "unclustered_rows");
    double clusters = number_at(summary, "clusters");
    printf("%.0f sample%s in ", samples, plural(samples));
    if (clusters > 0)
        printf("%.0f cluster%s", clusters, plural(clusters));
    else
        printf("%zu views", view_count(summary));
    printf(" (%.1f s)\n", number_at(summary, "seconds"));
}

static void print_candidates(const json_t *candidates)
{
    if (json_array_size(candidates) == 0)
        return;
    printf("cluster counts tried, with scores (higher is better):");
    for (size_t i = 0; i < json_array_size(candidates); i++) {
        const json_t *candidate = json_array_get(candidates, i);
        printf("%s%4.0f: %.3f", i % CELLS_IN_LINE ? "" : "\n", number_at(candidate, "clusters"),
               number_at(candidate, "score"));
    }
    putchar('\n');
}

static void print_stability(const json_t *stability)
{
    size_t clusters = json_array_size(stability);
    size_t listed = MIN(clusters, MOST_CLUSTERS_LISTED);
    if (!json_is_number(json_array_get(stability, 0)))
        return;
    printf("stability of each cluster, from 0 to 1:");
    for (size_t c = 0; c < listed; c++) {
        const json_t *value = json_array_get(stability, c);
        printf("%s%4zu: ", c % CELLS_IN_LINE ? "" : "\n", c);
        if (json_is_number(value))
            printf("%.2f", json_number_value(value));
        else
            printf("%4s", "-");
    }
    putchar('\n');
    if (listed < clusters)
        printf("  and %zu more in " SUMMARY_FILE "\n", clusters - listed);
}

static void print_view_weights(const json_t *weights)
{
    if (!weights)
        return;
    printf("view weights:");
    for (size_t view = 0; view < json_array_size(weights); view++)
        printf("%s %.2f", view ? "," : "", json_number_value(json_array_get(weights, view)));
    putchar('\n');
}

static void print_like(const json_t *like)
{
    if (like)
        printf("%.1f%% of the samples have the number that %s gives them\n",
               100 * number_at(like, "agreement"),
               json_string_value(json_object_get(like, "model")));
}

static double count_accused(const json_t *summary, size_t view)
{
    const json_t *counts = item_of(summary, "finding_counts", view);
    double accused = 0;
    for (int32_t finding = 0; finding < FINDING_KINDS; finding++)
        accused += is_accused(finding) ? number_at(counts, corregen_finding_name(finding)) : 0;
    return accused;
}

static void print_rate(const json_t *summary, size_t view)
{
    const json_t *interval = item_of(summary, "mismatch_interval", view);
    bool reliable = json_is_true(item_of(summary, "mismatch_rate_reliable", view));
    printf(
        "view %zu: %.0f of %.0f pairs look wrong; estimated mismatch rate %.1f%% (%s90%% interval: "
        "%.1f%% to %.1f%%)\n",
        view, count_accused(summary, view), number_of(summary, "audited_pairs", view),
        100 * number_of(summary, "mismatch_rate", view), reliable ? "" : "unreliable; ",
        100 * json_number_value(json_array_get(interval, 0)),
        100 * json_number_value(json_array_get(interval, 1)));
}

static void print_pairs(const json_t *summary, size_t view)
{
    const char *link = json_string_value(item_of(summary, "link", view));
    if (number_of(summary, "audited_pairs", view) == 0)
        return;
    if (g_str_equal(link, corregen_link_name(CORREGEN_LINK_NONE))) {
        printf("view %zu: no link with view 0 was found, so any number of its pairs may be wrong\n",
               view);
        return;
    }
    print_rate(summary, view);
    for (int32_t finding = 0; finding < FINDING_KINDS; finding++) {
        const char *name = corregen_finding_name(finding);
        printf("%s %.0f %s", finding ? "," : " ",
               number_at(item_of(summary, "finding_counts", view), name), name);
    }
    printf("\n  of swaps between similar samples, about %.0f%% would be found\n",
           100 * number_of(summary, "similar_swap_recall", view));
}

static void print_slips(const json_t *slips)
{
    for (size_t i = 0; i < MIN(json_array_size(slips), MOST_SLIPS_LISTED); i++) {
        const json_t *slip = json_array_get(slips, i);
        printf("view %.0f has slipped: rows %.0f to %.0f, counted from 0, are off by %+.0f\n",
               number_at(slip, "view"), number_at(slip, "first_row"), number_at(slip, "last_row"),
               number_at(slip, "offset"));
    }
    if (json_array_size(slips) > MOST_SLIPS_LISTED)
        printf("  and %zu more slips in " SUMMARY_FILE "\n",
               json_array_size(slips) - MOST_SLIPS_LISTED);
}

static void print_faults(const json_t *summary)
{
    for (size_t view = 0; view < view_count(summary); view++) {
        double samples = number_of(summary, "at_fault_counts", view);
        if (samples > 0)
            printf("view %zu disagrees with all the others about %.0f sample%s\n", view, samples,
                   plural(samples));
    }
}

static void print_batch(const json_t *summary, const json_t *batch)
{
    g_autofree char *name = one_line(json_string_value(json_object_get(batch, "name")));
    printf("batch %s: %.0f samples, %s", name, number_at(batch, "rows"),
           json_string_value(json_object_get(batch, "state")));
    for (size_t view = 1; view < view_count(summary); view++)
        if (!g_str_equal(json_string_value(item_of(summary, "link", view)),
                         corregen_link_name(CORREGEN_LINK_NONE)))
            printf("; view %zu has %.1f%% wrong", view,
                   100 * number_of(batch, "mismatch_rate", view));
    const size_t clusters = json_array_size(json_object_get(batch, "cluster_sizes"));
    for (size_t c = 0; clusters <= MOST_CLUSTERS_LISTED && c < clusters; c++)
        printf("%s %.0f", c ? "," : "\n  by cluster:", number_of(batch, "cluster_sizes", c));
    putchar('\n');
}

static void print_batches(const json_t *summary)
{
    const json_t *batches = json_object_get(summary, "batches");
    for (size_t i = 0; i < MIN(json_array_size(batches), MOST_BATCHES_LISTED); i++)
        print_batch(summary, json_array_get(batches, i));
    if (json_array_size(batches) > MOST_BATCHES_LISTED)
        printf("  and %zu more batches in " SUMMARY_FILE "\n",
               json_array_size(batches) - MOST_BATCHES_LISTED);
}

static void print_scores(const json_t *scores)
{
    if (scores)
        printf("against the labels: ACC %.1f%%, NMI %.1f%%, ARI %.1f%%\n",
               100 * number_at(scores, "acc"), 100 * number_at(scores, "nmi"),
               100 * number_at(scores, "ari"));
}

void digest_print(const json_t *summary, const char *folder)
{
    print_heading(summary);
    print_candidates(json_object_get(summary, "cluster_candidates"));
    print_stability(json_object_get(summary, "cluster_stability"));
    print_view_weights(json_object_get(summary, "view_weights"));
    print_like(json_object_get(summary, "like"));
    for (size_t view = 1; view < view_count(summary); view++)
        print_pairs(summary, view);
    print_slips(json_object_get(summary, "slips"));
    print_faults(summary);
    print_batches(summary);
    print_scores(json_object_get(summary, "scores"));
    g_autofree char *report = g_build_filename(folder, REPORT_FILE, NULL);
    printf("results are in %s; open %s\n", folder, report);
}

void digest_print_match(const json_t *summary, const char *folder)
{
    const char *link = json_string_value(item_of(summary, "link", 1));
    printf("piles of %.0f and %.0f rows (%.1f s)\n", number_of(summary, "pile_rows", 0),
           number_of(summary, "pile_rows", 1), number_at(summary, "seconds"));
    if (g_str_equal(link, corregen_link_name(CORREGEN_LINK_ROWS)))
        printf("rows are linked: %.0f got a partner\n", number_at(summary, "found_pairs"));
    else if (g_str_equal(link, corregen_link_name(CORREGEN_LINK_GROUPS)))
        printf("groups only are linked, %s: no partner is named\n",
               json_is_true(item_of(summary, "link_verified", 1)) ? "verified" : "unverified");
    else
        puts("nothing links them: no partner is named");
    g_autofree char *report = g_build_filename(folder, REPORT_FILE, NULL);
    printf("results are in %s; open %s\n", folder, report);
}
