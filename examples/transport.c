/* The transport solver alone: matches two sets of points on a line. The last point of each has no
 * counterpart, so its mass goes to the virtual sample. */
#include "example.h"

enum {
    POINTS = 4
};

int main(void)
{
    const float from[POINTS] = {0.0F, 1.0F, 2.0F, 5.0F};
    const float to[POINTS] = {2.1F, 0.1F, 1.1F, -3.0F};
    float costs[POINTS][POINTS];
    for (int i = 0; i < POINTS; i++)
        for (int j = 0; j < POINTS; j++)
            costs[i][j] = (from[i] - to[j]) * (from[i] - to[j]);
    corregen_matrix cost = corregen_matrix_of(&costs[0][0], POINTS, POINTS);

    corregen_settings *settings;
    check(corregen_settings_create(NULL, &settings));
    check(corregen_settings_set_number(settings, "rho", 0.25)); /* the mass left unmatched */
    check(corregen_settings_set_number(settings, "sinkhorn_reg", 0.1));
    check(corregen_settings_set_number(settings, "sinkhorn_tolerance", 1e-3));
    check(corregen_settings_set_number(settings, "sinkhorn_rounds", 10000));
    corregen_transport *transport;
    check(corregen_transport_create(settings, POINTS, POINTS, NULL, &transport));

    float plan[POINTS][POINTS];
    float unmatched[POINTS];
    corregen_transport_report report = CORREGEN_INIT(report);
    check(corregen_transport_solve(transport, &cost, NULL, NULL, &plan[0][0], unmatched, &report));

    printf("%s after %d rounds\n", report.converged ? "converged" : "gave up", report.rounds);
    for (int i = 0; i < POINTS; i++) {
        for (int j = 0; j < POINTS; j++)
            printf("%.2f ", plan[i][j]);
        printf("unmatched %.0f%%\n", 100 * unmatched[i]);
    }

    corregen_transport_free(transport);
    corregen_settings_free(settings);
    return 0;
}
