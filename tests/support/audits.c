#include "audits.h"

#include "owned.h"
#include "settings.h"

DEFINE_RELEASE(audit)

corregen_results pair_results(const samples *set)
{
    const int64_t cells = set->rows * set->view_count;
    return (corregen_results){.size = sizeof(corregen_results),
                              .match_probability = zeros(cells),
                              .best_partner = SCRATCH(int64_t, cells),
                              .unalignable = zeros(cells),
                              .mismatch_rate = SCRATCH(double, set->view_count),
                              .mismatch_rate_reliable = SCRATCH(uint8_t, set->view_count),
                              .partner = SCRATCH(int64_t, cells),
                              .partner_probability = zeros(cells),
                              .finding = SCRATCH(int32_t, cells),
                              .at_fault = SCRATCH(int32_t, set->rows),
                              .mismatch_interval = SCRATCH(double, 2 * set->view_count)};
}

corregen_audit *fitted_audit(const samples *set, const corregen_results *results)
{
    corregen_audit *audit = NULL;
    ASSERT_OK(
        corregen_audit_fit(data_of(set), settings_for(AUTO_KERNELS, ""), NULL, results, &audit));
    return own(audit, release_audit);
}

corregen_results audited(const samples *set)
{
    const corregen_results results = pair_results(set);
    fitted_audit(set, &results);
    return results;
}

corregen_results judged(const corregen_audit *audit, const samples *set)
{
    const corregen_results results = pair_results(set);
    ASSERT_OK(corregen_audit_judge(audit, data_of(set), settings_for(AUTO_KERNELS, ""), &results));
    return results;
}

samples *cohort_samples(cohort shape, uint64_t seed)
{
    samples *set = SCRATCH(samples, 1);
    *set = (samples){
        .view_count = shape.views, .rows = shape.rows, .classes = SCRATCH(int32_t, shape.rows)};
    const float *traits = random_floats(shape.rows * shape.traits, 100 * seed);
    for (int32_t view = 0; view < shape.views; view++) {
        const float *map = random_floats(shape.columns * shape.traits, 1 + (uint64_t)view);
        float *values = random_floats(shape.rows * shape.columns, 100 * seed + 1 + (uint64_t)view);
        for (int64_t cell = 0; cell < shape.rows * shape.columns; cell++) {
            values[cell] *= shape.noise;
            for (int64_t t = 0; t < shape.traits; t++)
                values[cell] += map[cell % shape.columns * shape.traits + t] *
                                traits[cell / shape.columns * shape.traits + t];
        }
        set->columns[view] = shape.columns;
        set->values[view] = values;
        set->matrices[view] = corregen_matrix_of(values, shape.rows, shape.columns);
        set->views[view] = &set->matrices[view];
    }
    return set;
}

void copy_row(samples *to, int32_t view, int64_t row, const samples *from, int64_t from_row)
{
    memcpy(sample_row(to, view, row), sample_row(from, view, from_row),
           (size_t)to->columns[view] * sizeof(float));
}

void rotate_rows(samples *set, int32_t view, const int64_t *cycle, int count)
{
    const samples *before = select_samples(set, cycle, count);
    for (int k = 0; k < count; k++)
        copy_row(set, view, cycle[k], before, (k + 1) % count);
}

int64_t count_findings(const corregen_results *results, const samples *set,
                       corregen_finding finding)
{
    int64_t count = 0;
    for (int64_t i = 0; i < set->rows; i++)
        count += results->finding[i * set->view_count + 1] == (int32_t)finding;
    return count;
}
