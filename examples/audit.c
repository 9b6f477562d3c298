/* Checks the pairs of two views, and puts the second view's rows into the first one's order. */
#include "example.h"

static int64_t partner[ROWS][VIEWS];
static int32_t finding[ROWS][VIEWS];
static double rate[VIEWS];
static double interval[VIEWS][2];

static void audit(const corregen_matrix *const *views)
{
    corregen_results results = CORREGEN_INIT(results);
    results.partner = &partner[0][0];
    results.finding = &finding[0][0];
    results.mismatch_rate = rate;
    results.mismatch_interval = &interval[0][0];
    corregen_data *data;
    check(corregen_data_create(views, VIEWS, NULL, &data));
    check(corregen_audit_fit(data, NULL, NULL, &results, NULL));
    corregen_data_free(data);
    printf("%.1f%% of the pairs are wrong (%.1f%% to %.1f%%)\n", 100 * rate[1],
           100 * interval[1][0], 100 * interval[1][1]);
    for (int32_t kind = 0; corregen_finding_name(kind); kind++) {
        int count = 0;
        for (int row = 0; row < ROWS; row++)
            count += finding[row][1] == kind;
        if (count > 0)
            printf("  %s: %d\n", corregen_finding_name(kind), count);
    }
}

int main(void)
{
    const corregen_matrix *const *views = example_views();
    audit(views);

    /* A sample without a partner becomes absent from the view. */
    static float values[ROWS][COLUMNS];
    static uint8_t present[ROWS];
    for (int row = 0; row < ROWS; row++) {
        present[row] = partner[row][1] >= 0;
        if (present[row])
            memcpy(values[row], (const float *)views[1]->values + partner[row][1] * COLUMNS,
                   sizeof values[row]);
    }
    corregen_matrix reordered = corregen_matrix_of(&values[0][0], ROWS, COLUMNS);
    reordered.present = present;

    puts("After the repair:");
    const corregen_matrix *repaired[VIEWS] = {views[0], &reordered};
    audit(repaired);
}
