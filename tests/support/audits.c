#include "audits.h"

#include "owned.h"
#include "settings.h"

DEFINE_RELEASE(audit)

static corregen_status take_slip(void *user, const corregen_slip *slip)
{
    slip_list *list = user;
    ck_assert_int_lt(list->count, COUNT_OF(list->slips));
    list->slips[list->count++] = *slip;
    return CORREGEN_OK;
}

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
                              .mismatch_interval = SCRATCH(double, 2 * set->view_count),
                              .cause = SCRATCH(int32_t, cells),
                              .related = SCRATCH(int64_t, cells),
                              .change_group = SCRATCH(int64_t, cells),
                              .runner_up = SCRATCH(int64_t, cells),
                              .runner_up_probability = zeros(cells),
                              .link = SCRATCH(int32_t, set->view_count),
                              .similar_swap_recall = SCRATCH(double, set->view_count),
                              .user = SCRATCH(slip_list, 1),
                              .take_slip = take_slip};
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

corregen_results audited_with(const samples *set, const corregen_settings *settings)
{
    const corregen_results results = pair_results(set);
    ASSERT_OK(corregen_audit_fit(data_of(set), settings, NULL, &results, NULL));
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

void reorder_rows(samples *set, int32_t view, const int64_t *origin)
{
    const samples *before = select_samples(set, origin, set->rows);
    for (int64_t row = 0; row < set->rows; row++)
        copy_row(set, view, row, before, row);
}

repair_tally tally_repair(const corregen_results *results, const samples *set,
                          const int64_t *origin)
{
    uint8_t *named = SCRATCH(uint8_t, set->rows);
    repair_tally tally = {0};
    int64_t named_twice = 0;
    for (int64_t i = 0; i < set->rows; i++) {
        const int64_t partner = results->partner[i * set->view_count + 1];
        named_twice += partner >= 0 && named[partner]++;
        tally.moved += origin[i] != i;
        tally.harmed += origin[i] == i && partner != i;
        if (partner < 0 || partner == i)
            continue;
        tally.changes++;
        tally.right += origin[partner] == i;
        tally.claimed += results->partner_probability[i * set->view_count + 1];
    }
    ck_assert_int_eq(named_twice, 0);
    return tally;
}

bool is_safe(repair_tally t)
{
    return t.right >= 0.9 * t.changes && t.claimed - t.right <= 0.05 * t.changes;
}

double safely_mended(const corregen_results *results, const samples *set, const int64_t *origin)
{
    const repair_tally t = tally_repair(results, set, origin);
    ck_assert_msg(is_safe(t), "%g of %g are right, and %g claimed", t.right, t.changes, t.claimed);
    ck_assert_double_le(t.harmed, 0.01 * (double)set->rows + 0.1 * t.moved);
    return t.right / t.moved;
}

int64_t count_findings(const corregen_results *results, const samples *set,
                       corregen_finding finding)
{
    int64_t count = 0;
    for (int64_t i = 0; i < set->rows; i++)
        count += results->finding[i * set->view_count + 1] == (int32_t)finding;
    return count;
}
