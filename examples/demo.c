/* `make demo`: clusters generated samples whose pairing is partly wrong, finds the wrong pairs,
 * and scores both against the truth, which the fit never sees. */
#include "example.h"

static void score_kmeans_on_joined_views(void)
{
    static float joined[ROWS][VIEWS][COLUMNS];
    for (int64_t row = 0; row < ROWS; row++)
        for (int32_t view = 0; view < VIEWS; view++)
            observe(view, row, joined[row][view]);
    corregen_matrix points = corregen_matrix_of(&joined[0][0][0], ROWS, (int64_t)VIEWS * COLUMNS);
    int32_t cluster[ROWS];
    check(corregen_kmeans(&points, CLASSES, CORREGEN_EUCLIDEAN, NULL, NULL, NULL, cluster, NULL,
                          NULL));
    print_scores("k-means on the joined views", cluster);
}

static void score_audit(const corregen_results *results)
{
    uint8_t rightly_paired[ROWS];
    int wrong = 0;
    for (int64_t row = 0; row < ROWS; row++) {
        rightly_paired[row] = sample_in(1, row) == row;
        wrong += !rightly_paired[row];
    }
    double auc;
    const float *of_view_1 = results->match_probability + 1;
    check(corregen_score_auc(of_view_1, VIEWS, rightly_paired, ROWS, NULL, &auc));
    printf("Wrong pairs: %.1f%% estimated, %.1f%% true\n", 100 * results->mismatch_rate[1],
           100.0 * wrong / ROWS);
    printf("Telling right pairs from wrong ones: AUC %.3f\n", auc);
}

int main(void)
{
    printf("%d samples of %d classes in %d views\n", ROWS, CLASSES, VIEWS);
    score_kmeans_on_joined_views();

    int32_t cluster[ROWS];
    float match_probability[ROWS * VIEWS];
    double mismatch_rate[VIEWS];
    corregen_results results = CORREGEN_INIT(results);
    results.cluster = cluster;
    results.match_probability = match_probability;
    results.mismatch_rate = mismatch_rate;
    check(corregen_fit(example_views(), VIEWS, CLASSES, NULL, NULL, &results, NULL));

    print_scores("CorreGen", cluster);
    score_audit(&results);
    return 0;
}
