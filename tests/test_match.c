/* Two piles that were never paired. */
#include "support/audits.h"
#include "support/linked.h"
#include "support/owned.h"
#include "support/settings.h"

#include <math.h>

enum {
    POPULATION = 1200,
    KINDS = 9,
    KIND_AXES = 4,
    TRAITS = 24,
    ENCODED = 100 /* columns of a shared space */
};

/* Each pile is a run of the population. The second has its rows backwards. */
typedef struct piles {
    const corregen_matrix *sides[2];
    int64_t last; /* the sample in row 0 of the second */
} piles;

static piles draw_piles(const samples *set, int64_t rows, int64_t shared)
{
    const int64_t other_rows = rows - rows / 8;
    const int64_t last = rows - shared + other_rows - 1;
    int64_t *backwards = row_range(0, other_rows);
    for (int64_t i = 0; i < other_rows; i++)
        backwards[i] = last - i;
    return (piles){{select_samples(set, row_range(0, rows), rows)->views[0],
                    select_samples(set, backwards, other_rows)->views[1]},
                   last};
}

/* As from one encoder. */
static samples *encoded_samples(void)
{
    samples *set = cohort_samples((cohort){2, POPULATION, ENCODED, .noise = 0.5F}, 1);
    const float *meanings = random_floats((int64_t)POPULATION * ENCODED, 5);
    for (int view = 0; view < 2; view++)
        for (int64_t cell = 0; cell < (int64_t)POPULATION * ENCODED; cell++)
            set->values[view][cell] += meanings[cell];
    return set;
}

/* The views have one shape but no common axis. Sample i is of kind i % KINDS, and the views agree
 * on what sets it apart from its kind only if `telling`. */
static samples *shaped_samples(bool telling)
{
    samples *set = cohort_samples((cohort){2, POPULATION, TRAITS, .noise = 0.1F}, 1);
    const float *kinds = random_floats((int64_t)KINDS * KIND_AXES, 1);
    const float *axes = random_floats((int64_t)KIND_AXES * TRAITS, 7);
    float centers[KINDS * TRAITS] = {0};
    for (int cell = 0; cell < KINDS * TRAITS; cell++)
        for (int k = 0; k < KIND_AXES; k++)
            centers[cell] +=
                kinds[cell / TRAITS * KIND_AXES + k] * axes[k * TRAITS + cell % TRAITS];
    for (int view = 0; view < 2; view++) {
        const float *own = random_floats((int64_t)POPULATION * TRAITS, telling ? 2 : 2 + view);
        for (int64_t i = 0; i < POPULATION; i++)
            for (int64_t t = 0; t < TRAITS; t++) {
                const float trait = 2 * centers[i % KINDS * TRAITS + t] + own[i * TRAITS + t];
                sample_row(set, view, i)[view == 0 ? t : TRAITS - 1 - t] +=
                    view == 1 && t % 2 ? -trait : trait;
            }
    }
    return set;
}

static corregen_results results_for(const piles *p)
{
    const int64_t cells = (p->sides[0]->rows + p->sides[1]->rows) * CORREGEN_MAX_JOINT_COLUMNS;
    corregen_results results = pair_results(&(samples){2, .rows = p->sides[0]->rows});
    results.link_verified = SCRATCH(uint8_t, 2);
    results.embedding = SCRATCH(float, cells);
    results.embedding_capacity = cells;
    return results;
}

static corregen_results matched(const piles *p, const int64_t *known, int64_t known_count)
{
    const corregen_results results = results_for(p);
    ASSERT_OK(corregen_match(p->sides[0], p->sides[1], known, known_count,
                             settings_for(AUTO_KERNELS, ""), NULL, &results, NULL));
    return results;
}

/* Expects nine in ten of the named partners to be right, and returns how many are. */
static int64_t safely_found(const piles *p, const corregen_results *results)
{
    int64_t named = 0;
    int64_t right = 0;
    for (int64_t row = 0; row < p->sides[0]->rows; row++) {
        const int64_t partner = results->partner[2 * row + 1];
        named += partner >= 0;
        right += partner >= 0 && p->last - partner == row;
    }
    ck_assert_int_ge(10 * right, 9 * named);
    return right;
}

START_TEST(piles_in_a_shared_space_are_matched_where_they_overlap)
{
    const int64_t rows = _i == 0 ? 600 : 60;
    const int64_t shared = _i == 0 ? 300 : 53;
    const piles p = draw_piles(encoded_samples(), rows, shared);
    const corregen_results results = matched(&p, NULL, 0);
    ck_assert_int_eq(results.link[1], CORREGEN_LINK_ROWS);
    ck_assert_int_gt(safely_found(&p, &results), shared * 8 / 10);
    ck_assert_int_eq(results.finding[1], CORREGEN_PAIR_ABSENT);
}
END_TEST

START_TEST(piles_that_hardly_overlap_get_no_partners_by_chance)
{
    const piles p = draw_piles(encoded_samples(), 670, 70);
    const corregen_results results = matched(&p, NULL, 0);
    safely_found(&p, &results);
    for (int64_t row = 600; row < 670; row++)
        ck_assert_int_eq(results.best_partner[2 * row + 1], p.last - row);
}
END_TEST

START_TEST(piles_of_one_shape_are_matched_without_a_common_axis)
{
    const piles p = draw_piles(shaped_samples(true), 700, 550);
    const corregen_results results = matched(&p, NULL, 0);
    ck_assert_int_eq(results.link[1], CORREGEN_LINK_ROWS);
    ck_assert_int_gt(safely_found(&p, &results), 450);
}
END_TEST

START_TEST(piles_that_share_only_their_kinds_name_nobody)
{
    const piles p = draw_piles(shaped_samples(_i == 1), 600, _i == 0 ? 500 : 0);
    const corregen_results results = matched(&p, NULL, 0);
    ck_assert_int_eq(results.link[1], CORREGEN_LINK_GROUPS);
    int64_t of_its_kind = 0;
    for (int64_t row = 0; row < 600; row++) {
        ck_assert_int_eq(results.partner[2 * row + 1], -1);
        of_its_kind += (p.last - results.best_partner[2 * row + 1]) % KINDS == row % KINDS;
    }
    ck_assert_int_gt(of_its_kind, 570);
    ck_assert(isfinite(results.embedding[0]));
}
END_TEST

START_TEST(unrelated_piles_have_no_link)
{
    const piles p = {{random_matrix(400, 30, 1), random_matrix(300, _i == 0 ? 30 : 12, 2)}, 0};
    const corregen_results results = matched(&p, NULL, 0);
    ck_assert_int_eq(results.link[1], CORREGEN_LINK_NONE);
    for (int64_t row = 0; row < 400; row++)
        ck_assert(results.partner[2 * row + 1] == -1 && results.best_partner[2 * row + 1] == -1);
    ck_assert(isnan(results.embedding[0]));
}
END_TEST

START_TEST(known_pairs_link_views_of_different_shapes)
{
    const samples *set = cohort_samples((cohort){2, 400, 20, 10, 0.1F}, 1);
    const piles p = draw_piles(set, 320, 240);
    int64_t known[80][2];
    for (int64_t i = 0; i < 80; i++) {
        known[i][0] = 100 + i;
        known[i][1] = p.last - known[i][0];
    }
    const corregen_results results = matched(&p, known[0], 80);
    ck_assert_int_eq(results.finding[2 * 100 + 1], CORREGEN_PAIR_RIGHT);
    ck_assert_int_gt(safely_found(&p, &results), 200);
}
END_TEST

START_TEST(a_known_row_must_exist_and_come_once)
{
    const piles p = draw_piles(encoded_samples(), 40, 20);
    const int64_t known[][4] = {{0, 0, 1, 35}, {0, 0, -1, 1}, {0, 0, 0, 1}, {0, 3, 1, 3}};
    const corregen_results results = results_for(&p);
    ASSERT_FAILS(corregen_match(p.sides[0], p.sides[1], known[_i], 2, NULL, NULL, &results, NULL),
                 CORREGEN_ERROR_DATA, "known pair 1");
}
END_TEST

START_TEST(an_audit_mends_a_file_in_another_order)
{
    samples *set = select_samples(shaped_samples(true), row_range(0, 700), 700);
    const int64_t *origin = mismatch_samples(set, 1);
    const corregen_results results = audited(set);
    ck_assert_double_gt(safely_mended(&results, set, origin), 0.9);
    ck_assert_double_gt(results.mismatch_rate[1], 0.95);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("match");
    TCase *all = add_case(suite, "all");
    tcase_add_loop_test(all, piles_in_a_shared_space_are_matched_where_they_overlap, 0, 2);
    tcase_add_test(all, piles_that_hardly_overlap_get_no_partners_by_chance);
    tcase_add_test(all, piles_of_one_shape_are_matched_without_a_common_axis);
    tcase_add_loop_test(all, piles_that_share_only_their_kinds_name_nobody, 0, 2);
    tcase_add_loop_test(all, unrelated_piles_have_no_link, 0, 2);
    tcase_add_test(all, known_pairs_link_views_of_different_shapes);
    tcase_add_loop_test(all, a_known_row_must_exist_and_come_once, 0, 4);
    tcase_add_test(all, an_audit_mends_a_file_in_another_order);
    return suite;
}
