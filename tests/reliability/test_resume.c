/* A run goes on to the same bits after a checkpoint, and after a step that failed. */
#include "host.h"
#include "support/owned.h"
#include "support/settings.h"
#include "support/training.h"

#include <float.h>
#include <math.h>

enum {
    MOST_REPORTS = 32
};

static const char *const variants[] = {
    "clustering=paper", "clustering=graph components=3 input_noise=0.3 epoch_rows=20 epochs=4",
    "posterior=divide softmax=row threads=2 audit=off"};

typedef struct diary {
    tape *checkpoints[MOST_REPORTS];
    int count;
} diary;

static corregen_status keep_checkpoint(void *user, corregen_trainer *trainer,
                                       const corregen_progress *progress)
{
    (void)progress;
    diary *kept = user;
    ck_assert_int_lt(kept->count, MOST_REPORTS);
    kept->checkpoints[kept->count++] = saved_trainer(trainer);
    return CORREGEN_OK;
}

static corregen_trainer *resumed(tape *checkpoint, const corregen_settings *settings,
                                 const corregen_data *data, const corregen_callbacks *callbacks)
{
    corregen_trainer *trainer;
    ASSERT_OK(
        corregen_trainer_load(rewound(checkpoint), settings, data, callbacks, NULL, &trainer));
    return own_trainer(trainer);
}

START_TEST(a_run_resumed_from_any_step_gives_the_same_bits)
{
    samples *set = make_samples(3, HOST_ROWS);
    make_absent(set, 1, 4);
    const corregen_settings *settings = smallest_settings(variants[_i]);
    diary kept = {0};
    const corregen_callbacks callbacks = {sizeof callbacks, &kept, .progress = keep_checkpoint};
    corregen_trainer *unbroken = trainer_for(settings, data_of(set), &callbacks);
    keep_checkpoint(&kept, unbroken, NULL);
    const outcome *expected = run_and_finish(unbroken, set);
    ck_assert_int_gt(kept.count, 12);
    for (int i = 0; i < kept.count; i++) {
        corregen_trainer *trainer = resumed(kept.checkpoints[i], settings, data_of(set), NULL);
        assert_same_outcome(run_and_finish(trainer, set), expected);
        assert_same_tape(saved_trainer(trainer), saved_trainer(unbroken));
    }
}
END_TEST

START_TEST(a_checkpoint_holds_the_hosts_encoder_overrides_and_weights)
{
    host *first = new_host();
    host *second = new_host();
    first->callbacks.marginals = second->callbacks.marginals = NULL;
    first->callbacks.e_step = second->callbacks.e_step = NULL;
    const samples *set = first->set;
    const corregen_settings *settings = smallest_settings("");
    corregen_trainer *unbroken = trainer_for(settings, data_of(set), &first->callbacks);
    ASSERT_OK(corregen_trainer_set_rate(unbroken, 0.05));
    ASSERT_OK(corregen_trainer_set_warmup(unbroken, 0));
    ASSERT_OK(corregen_trainer_set_weights(unbroken, 0, set->values[0]));
    whole_step(unbroken, next_batches(unbroken, set));
    ck_assert(first->offsets[CORREGEN_ONLINE] != 0);

    tape *checkpoint = saved_trainer(unbroken);
    corregen_trainer *trainer = resumed(checkpoint, settings, data_of(set), &second->callbacks);
    assert_same_outcome(run_and_finish(trainer, set), run_and_finish(unbroken, set));
    ASSERT_FAILS(
        corregen_trainer_load(rewound(checkpoint), NULL, data_of(set), NULL, NULL, &trainer),
        CORREGEN_ERROR_ARGUMENT, "view 1 was saved with the host's own encoder");
}
END_TEST

static void assert_refused_on(tape *checkpoint, const samples *set)
{
    corregen_trainer *trainer;
    ASSERT_FAILS(
        corregen_trainer_load(rewound(checkpoint), NULL, data_of(set), NULL, NULL, &trainer),
        CORREGEN_ERROR_DATA, "other data");
}

START_TEST(a_checkpoint_refuses_other_data)
{
    const samples *set = make_samples(2, HOST_ROWS);
    tape *checkpoint = saved_trainer(trainer_for(smallest_settings(""), data_of(set), NULL));
    assert_refused_on(checkpoint, make_samples(3, HOST_ROWS));
    assert_refused_on(checkpoint, make_samples(2, HOST_ROWS + 1));
    int64_t *order = row_range(0, HOST_ROWS);
    order[0] = 3;
    order[3] = 0;
    assert_refused_on(checkpoint, select_samples(set, order, HOST_ROWS));
    samples *nudged = make_samples(2, HOST_ROWS);
    *sample_row(nudged, 1, 21) = nextafterf(*sample_row(nudged, 1, 21), INFINITY);
    assert_refused_on(checkpoint, nudged);
}
END_TEST

/* Every tensor and every sample weight. */
static tape *parameters_of(corregen_trainer *trainer)
{
    tape *file = new_tape();
    for (int32_t t = 0; t < corregen_trainer_tensor_count(trainer); t++) {
        const corregen_tensor tensor = tensor_at(trainer, t);
        file->writer.write(file, tensor.values, tensor.rows * tensor.columns * sizeof(float));
    }
    for (int32_t view = 0; view < HOST_VIEWS; view++) {
        float weights[HOST_ROWS];
        ASSERT_OK(corregen_trainer_get_weights(trainer, view, weights));
        file->writer.write(file, weights, sizeof weights);
    }
    return file;
}

static tape *last_reported;

static corregen_status note_parameters(void *user, corregen_trainer *trainer,
                                       const corregen_progress *progress)
{
    (void)user, (void)progress;
    last_reported = parameters_of(trainer);
    return CORREGEN_OK;
}

/* The library cannot undo what a host's encoder has done, so only without one is the end the same.
 */
START_TEST(a_step_whose_callback_fails_changes_nothing_and_can_be_repeated)
{
    const bool hosts_encoder = _i == 2;
    host *owner = new_host();
    corregen_callbacks callbacks =
        _i == 0 ? (corregen_callbacks){.size = sizeof callbacks} : owner->callbacks;
    callbacks.progress = note_parameters;
    callbacks.encoders = hosts_encoder ? owner->encoders : NULL;
    const corregen_settings *settings = smallest_settings("");
    const corregen_data *data = streamed_data_of(&owner->source);
    corregen_trainer *unbroken = trainer_for(settings, data, &callbacks);
    ASSERT_OK(corregen_trainer_run(unbroken));
    for (int64_t nth = 1;; nth++) {
        corregen_trainer *trainer = trainer_for(settings, data, &callbacks);
        last_reported = parameters_of(trainer);
        arm(&owner->trap, nth);
        const corregen_status status = corregen_trainer_run(trainer);
        if (!owner->trap.struck) {
            ck_assert_int_gt(nth, 20);
            return;
        }
        ASSERT_FAILS(status, CORREGEN_ERROR_CALLBACK, "callback");
        assert_same_tape(parameters_of(trainer), last_reported);
        ASSERT_OK(corregen_trainer_run(trainer));
        if (!hosts_encoder)
            assert_same_tape(saved_trainer(trainer), saved_trainer(unbroken));
    }
}
END_TEST

typedef corregen_status spoiled_step(corregen_trainer *trainer, const samples *set);

static corregen_status overflow_the_input(corregen_trainer *trainer, const samples *set)
{
    samples *huge = select_samples(set, row_range(0, set->rows), set->rows);
    for (int64_t i = 0; i < huge->rows * huge->columns[1]; i++)
        huge->values[1][i] *= FLT_MAX / 8;
    return corregen_trainer_step(trainer, next_batches(trainer, huge), NULL);
}

static corregen_status spoil_the_posterior(corregen_trainer *trainer, const samples *set)
{
    ASSERT_OK(corregen_trainer_e_step(trainer, next_batches(trainer, set)));
    posterior_of(trainer, 1, 0).q[3] = NAN;
    return corregen_trainer_m_step(trainer, NULL);
}

static corregen_status spoil_the_gradient(corregen_trainer *trainer, const samples *set)
{
    ASSERT_OK(corregen_trainer_e_step(trainer, next_batches(trainer, set)));
    ASSERT_OK(corregen_trainer_backward(trainer, NULL));
    tensor_of(trainer, "online.view1.block0.weight").gradient[1] = INFINITY;
    return corregen_trainer_update(trainer);
}

static spoiled_step *const spoiled_steps[] = {overflow_the_input, spoil_the_posterior,
                                              spoil_the_gradient};

START_TEST(a_step_that_is_not_finite_changes_nothing)
{
    const samples *set = make_samples(HOST_VIEWS, HOST_ROWS);
    const corregen_settings *settings = smallest_settings("preprocess=none");
    corregen_trainer *trainer = trainer_for(settings, data_of(set), NULL);
    for (int epoch = 0; epoch < 3; epoch++) {
        const tape *before = saved_trainer(trainer);
        ASSERT_FAILS(spoiled_steps[_i](trainer, set), CORREGEN_ERROR_NUMERIC, "not finite");
        assert_same_tape(saved_trainer(trainer), before);
        drive_epoch(trainer, set, whole_step);
    }
    corregen_trainer *unbroken = trainer_for(settings, data_of(set), NULL);
    assert_same_outcome(finish(trainer, set), run_and_finish(unbroken, set));
}
END_TEST

START_TEST(a_hosts_encoder_that_is_not_finite_changes_nothing)
{
    host *owner = new_host();
    corregen_trainer *trainer =
        trainer_for(smallest_settings(""), data_of(owner->set), &owner->callbacks);
    const tape *before = parameters_of(trainer);
    owner->offsets[CORREGEN_ONLINE] = NAN;
    ASSERT_FAILS(corregen_trainer_run(trainer), CORREGEN_ERROR_NUMERIC, "view 1");
    ASSERT_FAILS(corregen_trainer_finish(trainer, NULL, NULL), CORREGEN_ERROR_NUMERIC, "finite");
    assert_same_tape(parameters_of(trainer), before);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("resume");
    TCase *all = add_case(suite, "all");
    tcase_add_loop_test(all, a_run_resumed_from_any_step_gives_the_same_bits, 0,
                        COUNT_OF(variants));
    tcase_add_test(all, a_checkpoint_holds_the_hosts_encoder_overrides_and_weights);
    tcase_add_test(all, a_checkpoint_refuses_other_data);
    tcase_add_loop_test(all, a_step_whose_callback_fails_changes_nothing_and_can_be_repeated, 0, 3);
    tcase_add_loop_test(all, a_step_that_is_not_finite_changes_nothing, 0, COUNT_OF(spoiled_steps));
    tcase_add_test(all, a_hosts_encoder_that_is_not_finite_changes_nothing);
    return suite;
}
