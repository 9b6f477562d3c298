/* Training on shards, with a thread standing in for each process. */
#include "faults.h"
#include "support/audits.h"
#include "support/owned.h"
#include "support/settings.h"
#include "support/training.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>

DEFINE_RELEASE(data)

enum {
    MOST_RANKS = 3,
    SHARD_ROWS = 24
};

typedef struct member member;
typedef corregen_status task(member *self);

typedef struct team {
    pthread_barrier_t barrier;
    int ranks;
    member *members;
} team;

/* Check and the test helpers are not for threads, so a member only notes what happened. */
struct member {
    team *team;
    corregen_group group;
    samples *set;
    corregen_settings *settings;
    corregen_data *data;
    corregen_trainer *trainer;
    corregen_model *model;
    int32_t *cluster;
    corregen_results results;
    task *task;
    corregen_status status;
    char error[200];

    fault trap;
    void *values;
    int64_t bytes; /* of the sum in progress */
    int64_t summed_bytes;
};

static void add_up(const team *t, int64_t count, corregen_type type)
{
    void *total = t->members[0].values;
    for (const member *m = t->members + 1; m < t->members + t->ranks; m++) {
        for (int64_t i = 0; i < count; i++) {
            if (type == CORREGEN_FLOAT32)
                ((float *)total)[i] += ((float *)m->values)[i];
            else
                ((double *)total)[i] += ((double *)m->values)[i];
        }
    }
    for (const member *m = t->members + 1; m < t->members + t->ranks; m++)
        memcpy(m->values, total, m->bytes);
}

/* A failing sum leaves rubbish behind, as a broken connection may. */
static corregen_status sum(void *user, void *values, int64_t count, corregen_type type)
{
    member *self = user;
    self->values = values;
    self->bytes = count * (type == CORREGEN_FLOAT32 ? 4 : 8);
    self->summed_bytes += self->bytes;
    if (strikes(&self->trap)) {
        memset(values, 0x7f, self->bytes);
        return CORREGEN_ERROR_CALLBACK;
    }
    pthread_barrier_wait(&self->team->barrier);
    if (self->group.rank == 0)
        add_up(self->team, count, type);
    pthread_barrier_wait(&self->team->barrier);
    return CORREGEN_OK;
}

static void *work(void *argument)
{
    member *self = argument;
    self->status = self->task(self);
    strncpy(self->error, corregen_last_error(), sizeof self->error - 1);
    return NULL;
}

static void run_all(team *t, task *what)
{
    pthread_t threads[MOST_RANKS];
    const int ranks = t->ranks;
    pthread_barrier_init(&t->barrier, NULL, ranks);
    for (int rank = 0; rank < ranks; rank++) {
        t->members[rank].task = what;
        ck_assert_int_eq(pthread_create(&threads[rank], NULL, work, &t->members[rank]), 0);
    }
    for (int rank = 0; rank < ranks; rank++)
        ck_assert_int_eq(pthread_join(threads[rank], NULL), 0);
    pthread_barrier_destroy(&t->barrier);
}

static void assert_all(const team *t, corregen_status status, const char *words)
{
    for (const member *m = t->members; m < t->members + t->ranks; m++)
        ck_assert_msg(m->status == status && strstr(m->error, words), "rank %d: status %d, %s",
                      m->group.rank, m->status, m->error);
}

static void all_do(team *t, task *what)
{
    run_all(t, what);
    assert_all(t, CORREGEN_OK, "");
}

static corregen_status join(member *self)
{
    return corregen_data_join(self->data, &self->group);
}

static corregen_status choose(member *self)
{
    return corregen_settings_auto(self->settings, self->data);
}

static corregen_status create(member *self)
{
    corregen_trainer_free(self->trainer);
    return corregen_trainer_create(self->settings, self->data, NULL, NULL, &self->trainer);
}

static corregen_status train(member *self)
{
    return corregen_trainer_run(self->trainer);
}

static corregen_status cluster(member *self)
{
    corregen_model_free(self->model);
    const corregen_results results = {sizeof results, .cluster = self->cluster};
    return corregen_trainer_finish(self->trainer, &results, &self->model);
}

static task *const whole_fit[] = {join, choose, create, train, cluster};

static void release_member(void *argument)
{
    corregen_trainer_free(((member *)argument)->trainer);
    corregen_model_free(((member *)argument)->model);
}

/* The shards differ in size, and the last one lacks a view of one sample. */
static team *make_team(int ranks)
{
    team *t = SCRATCH(team, 1);
    *t = (team){.ranks = ranks, .members = SCRATCH(member, ranks)};
    const samples *all = make_samples(2, (int64_t)2 * SHARD_ROWS * ranks);
    for (int64_t rank = 0, first = 0; rank < ranks; rank++) {
        member *m = &t->members[rank];
        const int64_t rows = SHARD_ROWS + 7 * rank;
        *m = (member){t,
                      {sizeof m->group, m, (int32_t)rank, ranks, sum},
                      select_samples(all, row_range(first, rows), rows),
                      smallest_settings(""),
                      .cluster = SCRATCH(int32_t, rows)};
        if (rank == ranks - 1)
            make_absent(m->set, 1, 5);
        ASSERT_OK(corregen_data_create(m->set->views, 2, NULL, &m->data));
        own(m->data, release_data);
        own(m, release_member);
        first += rows;
    }
    return t;
}

static team *fitted_team(int ranks)
{
    team *t = make_team(ranks);
    for (int i = 0; i < COUNT_OF(whole_fit); i++)
        all_do(t, whole_fit[i]);
    return t;
}

/* One shard alone would give fewer. */
static void assert_prototypes_of(const corregen_model *model, int64_t rows)
{
    ck_assert_int_le(info_of(model).reference_rows, rows / 5);
    ck_assert_int_ge(info_of(model).reference_rows, rows / 5 - 2);
}

static corregen_status fit_in_one_call(member *self)
{
    const corregen_results results = {sizeof results, .cluster = self->cluster};
    return corregen_fit_data(self->data, SAMPLE_CLASSES, self->settings, NULL, &results,
                             &self->model);
}

START_TEST(every_rank_ends_with_the_same_parameters_and_model)
{
    const team *t = fitted_team(_i);
    const member *first = t->members;
    for (const member *m = first; m < first + t->ranks; m++) {
        for (int32_t i = 0; i < corregen_trainer_tensor_count(m->trainer); i++) {
            const corregen_tensor tensor = tensor_at(first->trainer, i);
            ASSERT_SAME_BITS(tensor_at(m->trainer, i).values, tensor.values,
                             tensor.rows * tensor.columns);
        }
        assert_same_tape(saved_model(m->model), saved_model(first->model));
        ck_assert_double_gt(accuracy_of(m->set, m->cluster), 0.85);
    }
    assert_prototypes_of(first->model, _i == 2 ? 55 : 93);
}
END_TEST

/* Each shard is a batch, far from the others. */
START_TEST(batches_are_corrected_across_the_group)
{
    team *t = make_team(2);
    for (member *m = t->members; m < t->members + 2; m++) {
        int32_t *batch = SCRATCH(int32_t, m->set->rows);
        for (int64_t row = 0; row < m->set->rows; row++) {
            batch[row] = m->group.rank;
            for (int32_t view = 0; view < 2; view++)
                sample_row(m->set, view, row)[0] += 40 * (float)m->group.rank;
        }
        m->data = data_of(m->set);
        ASSERT_OK(corregen_data_set_batches(m->data, batch, NULL, 2));
    }
    all_do(t, join);
    all_do(t, fit_in_one_call);
    assert_same_tape(saved_model(t->members[1].model), saved_model(t->members[0].model));
    for (const member *m = t->members; m < t->members + 2; m++)
        ck_assert_double_gt(accuracy_of(m->set, m->cluster), 0.85);
}
END_TEST

static corregen_status audit_across(member *self)
{
    return corregen_audit_fit(self->data, self->settings, NULL, &self->results, NULL);
}

/* A cycle through all three shards, a swap within one, a stranger's row, and a slipped run. */
START_TEST(partners_are_found_across_the_shards)
{
    enum {
        ROWS = 200
    };
    const cohort shape = {2, (int64_t)MOST_RANKS * ROWS, 24, 12, 0.1F};
    int64_t *origin = row_range(0, shape.rows);
    const int64_t moves[][2] = {{5, 230}, {230, 470}, {470, 5}, {60, 90}, {90, 60}, {329, 300}};
    for (int i = 0; i < COUNT_OF(moves); i++)
        origin[moves[i][0]] = moves[i][1];
    for (int64_t row = 300; row < 329; row++)
        origin[row] = row + 1;
    samples *all = cohort_samples(shape, 1);
    reorder_rows(all, 1, origin);
    copy_row(all, 1, 555, cohort_samples(shape, 2), 1);
    team *t = make_team(MOST_RANKS);
    for (member *m = t->members; m < t->members + MOST_RANKS; m++) {
        m->data =
            data_of(select_samples(all, row_range((int64_t)m->group.rank * ROWS, ROWS), ROWS));
        m->settings = settings_for(AUTO_KERNELS, "");
        m->results =
            (corregen_results){sizeof m->results, .group_partner_rank = SCRATCH(int32_t, 2 * ROWS),
                               .group_partner = SCRATCH(int64_t, 2 * ROWS)};
    }
    all_do(t, join);
    all_do(t, audit_across);
    for (int64_t row = 0; row < shape.rows; row++) {
        const corregen_results *own = &t->members[row / ROWS].results;
        const int64_t at = row % ROWS * 2 + 1;
        ck_assert_int_eq(own->group_partner[at - 1], -1);
        if (row != 555 || own->group_partner[at] >= 0)
            ck_assert_int_eq(
                origin[(int64_t)own->group_partner_rank[at] * ROWS + own->group_partner[at]], row);
    }
}
END_TEST

START_TEST(auto_sizes_the_sketches_by_the_whole_group)
{
    team *t = make_team(MOST_RANKS);
    all_do(t, join);
    all_do(t, choose);
    char expected[32];
    snprintf(expected, sizeof expected, "%d,%d", (int)t->members->set->columns[0],
             (int)t->members->set->columns[1]);
    ck_assert_str_eq(setting_text(t->members->settings, "components"), expected);
}
END_TEST

static corregen_status run_backward(member *self)
{
    return corregen_trainer_backward(self->trainer, NULL);
}

static team *team_after_e_step(void)
{
    team *t = make_team(2);
    for (int rank = 0; rank < 2; rank++)
        assign(t->members[rank].settings, "preprocess=none dropout=0");
    all_do(t, join);
    all_do(t, create);
    for (member *m = t->members; m < t->members + 2; m++) {
        ASSERT_OK(corregen_trainer_e_step(m->trainer, batches_of(m->set, row_range(0, 8), 8)));
        m->summed_bytes = 0;
    }
    return t;
}

START_TEST(a_step_averages_the_gradients_and_sums_only_them_and_the_loss)
{
    team *t = team_after_e_step();
    all_do(t, run_backward);
    corregen_trainer *alone[2];
    for (int rank = 0; rank < 2; rank++) {
        const member *m = &t->members[rank];
        alone[rank] = trainer_for(m->settings, data_of(m->set), NULL);
        ASSERT_OK(corregen_trainer_e_step(alone[rank], batches_of(m->set, row_range(0, 8), 8)));
        ASSERT_OK(corregen_trainer_backward(alone[rank], NULL));
    }
    int64_t bytes = sizeof(double);
    for (int32_t i = 0; i < corregen_trainer_tensor_count(alone[0]); i++) {
        const corregen_tensor mean = tensor_at(alone[0], i);
        const int64_t count = mean.gradient ? mean.rows * mean.columns : 0;
        for (int64_t j = 0; j < count; j++)
            mean.gradient[j] = (mean.gradient[j] + tensor_at(alone[1], i).gradient[j]) / 2;
        ASSERT_CLOSE(tensor_at(t->members[1].trainer, i).gradient, mean.gradient, count, 1e-8);
        bytes += count * (int64_t)sizeof(float);
    }
    ck_assert_int_eq(t->members[0].summed_bytes, bytes);
}
END_TEST

START_TEST(a_loss_that_is_not_finite_on_one_rank_stops_them_all)
{
    team *t = team_after_e_step();
    posterior_of(t->members[1].trainer, 0, 1).q[0] = NAN;
    run_all(t, run_backward);
    assert_all(t, CORREGEN_ERROR_NUMERIC, "not finite");
}
END_TEST

START_TEST(every_sum_may_fail_and_be_tried_again)
{
    const tape *expected = saved_model(fitted_team(2)->members[0].model);
    int64_t nth = 0;
    team *t;
    do {
        t = make_team(2);
        t->members[0].trap.countdown = t->members[1].trap.countdown = ++nth;
        for (int i = 0; i < COUNT_OF(whole_fit); i++) {
            const bool struck_before = t->members[0].trap.struck;
            run_all(t, whole_fit[i]);
            if (t->members[0].trap.struck && !struck_before) {
                assert_all(t, CORREGEN_ERROR_CALLBACK, "sum");
                run_all(t, whole_fit[i]);
            }
            assert_all(t, CORREGEN_OK, "");
        }
        assert_same_tape(saved_model(t->members[1].model), expected);
    } while (t->members[0].trap.struck);
    ck_assert_int_gt(nth, 50);
}
END_TEST

START_TEST(each_rank_resumes_from_its_own_checkpoint)
{
    team *t = make_team(2);
    for (int i = 0; whole_fit[i] != train; i++)
        all_do(t, whole_fit[i]);
    t->members[0].trap.countdown = t->members[1].trap.countdown = 30;
    run_all(t, train);
    assert_all(t, CORREGEN_ERROR_CALLBACK, "sum");
    for (member *m = t->members; m < t->members + 2; m++) {
        tape *checkpoint = saved_trainer(m->trainer);
        corregen_trainer_free(m->trainer);
        ASSERT_FAILS(corregen_trainer_load(rewound(checkpoint), NULL, data_of(m->set), NULL, NULL,
                                           &m->trainer),
                     CORREGEN_ERROR_DATA, "other data");
        ASSERT_OK(corregen_trainer_load(rewound(checkpoint), m->settings, m->data, NULL, NULL,
                                        &m->trainer));
    }
    all_do(t, train);
    all_do(t, cluster);
    assert_same_tape(saved_model(t->members[1].model),
                     saved_model(fitted_team(2)->members[0].model));
}
END_TEST

START_TEST(one_shard_may_have_an_empty_sample_and_a_missing_cell)
{
    team *t = make_team(2);
    samples *set = t->members[1].set;
    for (int32_t view = 0; view < 2; view++)
        memset(sample_row(set, view, 3), 0, (size_t)set->columns[view] * sizeof(float));
    sample_row(set, 0, 4)[2] = NAN;
    set->matrices[0].missing_cells = 1;
    t->members[1].data = data_of(set);
    for (int rank = 0; rank < 2; rank++)
        assign(t->members[rank].settings, "empty_rows=absent");
    for (int i = 0; i < COUNT_OF(whole_fit); i++)
        all_do(t, whole_fit[i]);
    assert_same_tape(saved_model(t->members[1].model), saved_model(t->members[0].model));
    assert_prototypes_of(t->members[0].model, 54);
    ck_assert_int_eq(t->members[1].cluster[3], -1);
}
END_TEST

START_TEST(shards_of_other_widths_are_refused_on_every_rank)
{
    team *t = make_team(2);
    t->members[1].data = data_of(make_samples(3, SHARD_ROWS));
    run_all(t, join);
    assert_all(t, CORREGEN_ERROR_DATA, "other views, columns or batches");
    t->members[0].group.rank = 2;
    ASSERT_FAILS(join(&t->members[0]), CORREGEN_ERROR_ARGUMENT, "no rank 2");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("group");
    TCase *all = add_case(suite, "all");
    tcase_add_loop_test(all, every_rank_ends_with_the_same_parameters_and_model, 2, MOST_RANKS + 1);
    tcase_add_test(all, batches_are_corrected_across_the_group);
    tcase_add_test(all, partners_are_found_across_the_shards);
    tcase_add_test(all, auto_sizes_the_sketches_by_the_whole_group);
    tcase_add_test(all, a_step_averages_the_gradients_and_sums_only_them_and_the_loss);
    tcase_add_test(all, a_loss_that_is_not_finite_on_one_rank_stops_them_all);
    tcase_add_test(all, every_sum_may_fail_and_be_tried_again);
    tcase_add_test(all, each_rank_resumes_from_its_own_checkpoint);
    tcase_add_test(all, one_shard_may_have_an_empty_sample_and_a_missing_cell);
    tcase_add_test(all, shards_of_other_widths_are_refused_on_every_rank);
    return suite;
}
