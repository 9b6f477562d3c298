/* The Gaussian mixture alone: finds the classes of one view, and weighs each row by how typical it
 * is of its component. Row 0 is made a stray. */
#include "example.h"

int main(void)
{
    static float values[ROWS][COLUMNS];
    for (int64_t row = 0; row < ROWS; row++)
        observe(0, row, values[row]);
    for (int column = 0; column < COLUMNS; column++)
        values[0][column] += 3;
    corregen_matrix points = corregen_matrix_of(&values[0][0], ROWS, COLUMNS);

    corregen_gmm *gmm;
    check(corregen_gmm_create(NULL, CLASSES, ROWS, COLUMNS, NULL, &gmm));
    corregen_gmm_report report = CORREGEN_INIT(report);
    check(corregen_gmm_fit(gmm, &points, NULL, NULL, &report));
    printf("mean log-likelihood %.2f after %d rounds\n", report.mean_log_likelihood, report.rounds);

    int32_t component[ROWS];
    float weight[ROWS];
    check(corregen_gmm_predict(gmm, &points, component, weight));
    print_scores("GMM", component);
    for (int row = 0; row < 4; row++)
        printf("row %d: weight %.3f\n", row, weight[row]);

    corregen_gmm_free(gmm);
    return 0;
}
