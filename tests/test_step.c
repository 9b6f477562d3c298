/* The arithmetic of one training step. */
#include "support/owned.h"
#include "support/reference.h"
#include "support/settings.h"
#include "support/training.h"
#include "support/vectors.h"

#include <math.h>
#include <stdio.h>

enum {
    ROWS = 12,
    CELLS = ROWS * ROWS,
    EMBEDDING = 4
};

/* A trainer in the starting state of tests/vectors/training_N_views.txt, with that file's batch. */
typedef struct rig {
    const vector *file;
    samples set;
    const corregen_batch *const *batches;
    corregen_trainer *trainer;
} rig;

static const char *without_prefix(const char *name, const char *prefix)
{
    return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}

static void write_tensor(corregen_trainer *trainer, const char *name, const vector *array)
{
    corregen_tensor tensor = tensor_of(trainer, name);
    ck_assert_int_eq(tensor.rows, array->matrix.rows);
    ck_assert_int_eq(tensor.columns, array->matrix.columns);
    memcpy(tensor.values, array->values, (size_t)array->count * sizeof(float));
}

static void write_start(const rig *run)
{
    for (const vector *array = run->file; array; array = array->next) {
        const char *name = without_prefix(array->name, "start.");
        if (name)
            write_tensor(run->trainer, name, array);
        const char *part = without_prefix(array->name, "start.online.");
        if (part) {
            char target[sizeof array->name];
            snprintf(target, sizeof target, "target.%s", part);
            write_tensor(run->trainer, target, array);
        }
    }
}

static rig *make_rig(int kernels, int32_t views, const char *assignments)
{
    rig *run = SCRATCH(rig, 1);
    run->file = vectors_load(views == 2 ? "training_2_views" : "training_3_views");
    run->set = (samples){.view_count = views, .rows = ROWS, .classes = SCRATCH(int32_t, ROWS)};
    for (int32_t view = 0; view < views; view++) {
        const vector *x = vector_numbered(run->file, "x", view);
        run->set.columns[view] = x->matrix.columns;
        run->set.values[view] = COPY_OF(x->values, x->count);
    }
    run->batches = batches_of(&run->set, row_range(0, ROWS), ROWS);

    corregen_source shape = source_of(&run->set);
    shape.read = NULL;
    corregen_settings *settings = settings_for(
        kernels, "clusters=2 preprocess=none hidden=8,6 embedding=4 dropout=0 sinkhorn_rounds=50");
    assign(settings, assignments);
    run->trainer = trainer_for(settings, streamed_data_of(&shape), NULL);
    write_start(run);
    ASSERT_OK(corregen_trainer_set_rate(run->trainer, 0.01));
    ASSERT_OK(corregen_trainer_set_warmup(run->trainer, 0));
    return run;
}

static void set_file_weights(const rig *run)
{
    for (int32_t view = 0; view < run->set.view_count; view++)
        ASSERT_OK(corregen_trainer_set_weights(
            run->trainer, view, vector_numbered(run->file, "marginal", view)->values));
}

static double loss_after_backward(const rig *run)
{
    double loss;
    ASSERT_OK(corregen_trainer_e_step(run->trainer, run->batches));
    ASSERT_OK(corregen_trainer_backward(run->trainer, &loss));
    return loss;
}

static void assert_first_gradients(int kernels, int32_t views)
{
    const rig *run = make_rig(kernels, views, "");
    ASSERT_OK(corregen_trainer_set_warmup(run->trainer, 1));
    loss_after_backward(run);
    int compared = 0;
    for (const vector *array = run->file; array; array = array->next) {
        const char *name = without_prefix(array->name, "gradient.");
        if (name) {
            ASSERT_MATCHES(tensor_of(run->trainer, name).gradient, array, 1e-6);
            compared++;
        }
    }
    ck_assert_int_eq(compared / views, 11);
}

START_TEST(first_gradients_match_the_vectors)
{
    assert_first_gradients(_i, 2);
    assert_first_gradients(_i, 3);
}
END_TEST

static void assert_end_state(const rig *run)
{
    int32_t compared = 0;
    for (const vector *array = run->file; array; array = array->next) {
        const char *name = without_prefix(array->name, "end.");
        if (name) {
            ASSERT_MATCHES(tensor_of(run->trainer, name).values, array, 1e-4);
            compared++;
        }
    }
    ck_assert_int_eq(compared, corregen_trainer_tensor_count(run->trainer));

    for (int32_t view = 0; view < run->set.view_count; view++) {
        float embedding[ROWS * EMBEDDING];
        float prediction[ROWS * EMBEDDING];
        ASSERT_OK(corregen_trainer_embed(run->trainer, view, run->batches[view]->features,
                                         embedding, prediction));
        ASSERT_MATCHES(embedding, vector_numbered(run->file, "embedding", view), 1e-4);
        ASSERT_MATCHES(prediction, vector_numbered(run->file, "prediction", view), 1e-4);
    }
}

static void assert_six_steps(int kernels, int32_t views)
{
    const rig *run = make_rig(kernels, views, "");
    for (int step = 0; step < 6; step++) {
        ASSERT_OK(corregen_trainer_set_warmup(run->trainer, step < 2));
        if (step == 4)
            set_file_weights(run);
        double loss;
        ASSERT_OK(corregen_trainer_step(run->trainer, run->batches, &loss));
        ck_assert_double_eq_tol(loss, vector_named(run->file, "losses")->exact[step], 1e-5);
    }
    assert_end_state(run);
}

START_TEST(six_steps_match_the_vectors)
{
    assert_six_steps(_i, 2);
    assert_six_steps(_i, 3);
}
END_TEST

typedef struct frozen_step {
    const rig *run;
    const float *q[MOST_SAMPLE_VIEWS][MOST_SAMPLE_VIEWS];
} frozen_step;

/* No gradient flows through Q, so every evaluation gets the Q of the first. */
static double loss_with_frozen_q(void *context)
{
    frozen_step *step = context;
    corregen_trainer *trainer = step->run->trainer;
    ASSERT_OK(corregen_trainer_e_step(trainer, step->run->batches));
    for (int32_t v = 0; v < step->run->set.view_count; v++) {
        for (int32_t w = 0; w < step->run->set.view_count; w++) {
            float *q = posterior_of(trainer, v, w).q;
            if (!step->q[v][w])
                step->q[v][w] = COPY_OF(q, CELLS);
            memcpy(q, step->q[v][w], CELLS * sizeof *q);
        }
    }
    double loss;
    ASSERT_OK(corregen_trainer_backward(trainer, &loss));
    return loss;
}

static void assert_all_gradients(const rig *run)
{
    frozen_step step = {.run = run};
    for (int32_t t = 0; t < corregen_trainer_tensor_count(run->trainer); t++) {
        loss_with_frozen_q(&step);
        corregen_tensor tensor = tensor_at(run->trainer, t);
        if (tensor.gradient)
            assert_gradient(tensor.name, tensor.values, tensor.gradient,
                            tensor.rows * tensor.columns, loss_with_frozen_q, &step);
    }
}

/* A momentum of 1 keeps the target from following the nudges. */
START_TEST(gradients_agree_with_finite_differences)
{
    const rig *run = make_rig(_i, 3, "momentum=1");
    set_file_weights(run);
    assert_all_gradients(run);
    assert_all_gradients(make_rig(_i, 2, "momentum=1 posterior=divide softmax=row"));
}
END_TEST

/* The mean of `term` within the two views, plus its mean across them. */
static double sum_terms(const rig *run, double (*term)(embeddings pairs))
{
    double sum = 0;
    for (int32_t v = 0; v < 2; v++) {
        for (int32_t w = 0; w < 2; w++) {
            corregen_posterior problem = posterior_of(run->trainer, v, w);
            sum += term((embeddings){problem.queries, problem.keys, ROWS, EMBEDDING}) / 2;
        }
    }
    return sum;
}

static double info_nce_term(embeddings pairs)
{
    return reference_info_nce(pairs, 0.5);
}

static double divide_term(embeddings pairs)
{
    return reference_row_loss(pairs, reference_divide(pairs), 0.5);
}

START_TEST(the_info_nce_settings_give_info_nce_over_the_batch_size)
{
    const rig *run = make_rig(_i, 2, "posterior=identity softmax=row marginals=uniform");
    double loss = loss_after_backward(run);
    ck_assert_double_eq_tol(ROWS * loss, sum_terms(run, info_nce_term), 1e-5);
}
END_TEST

START_TEST(the_divide_settings_give_divide)
{
    const rig *run = make_rig(_i, 2, "posterior=divide softmax=row");
    double loss = loss_after_backward(run);
    ck_assert_double_eq_tol(loss, sum_terms(run, divide_term), 1e-6);
}
END_TEST

START_TEST(every_one_of_three_views_changes_the_loss)
{
    double untouched = loss_after_backward(make_rig(_i, 3, ""));
    for (int32_t view = 0; view < 3; view++) {
        rig *run = make_rig(_i, 3, "");
        sample_row(&run->set, view, 0)[0] += 2;
        run->batches = batches_of(&run->set, row_range(0, ROWS), ROWS);
        ck_assert_double_gt(fabs(loss_after_backward(run) - untouched), 1e-5);
    }
}
END_TEST

START_TEST(a_q_of_zeros_from_the_host_leaves_nothing_to_learn)
{
    const rig *run = make_rig(AUTO_KERNELS, 2, "");
    const float *none = zeros(CELLS);
    frozen_step step = {run, {{none, none}, {none, none}}};
    ck_assert_double_eq(loss_with_frozen_q(&step), 0);
    ASSERT_CLOSE(tensor_of(run->trainer, "online.view0.block0.weight").gradient, none, 40, 0);
}
END_TEST

START_TEST(a_batch_of_one_row_is_refused_in_training_but_embedded)
{
    const rig *run = make_rig(_i, 2, "");
    const corregen_batch *const *single = batches_of(&run->set, row_range(0, 1), 1);
    ASSERT_FAILS(corregen_trainer_step(run->trainer, single, NULL), CORREGEN_ERROR_DATA, "row");
    float alone[EMBEDDING];
    float together[ROWS * EMBEDDING];
    ASSERT_OK(corregen_trainer_embed(run->trainer, 0, single[0]->features, alone, NULL));
    ASSERT_OK(corregen_trainer_embed(run->trainer, 0, run->batches[0]->features, together, NULL));
    ASSERT_CLOSE(alone, together, EMBEDDING, 1e-6);
}
END_TEST

START_TEST(a_loss_that_is_not_finite_leaves_the_parameters_alone)
{
    const rig *run = make_rig(_i, 2, "");
    ASSERT_OK(corregen_trainer_e_step(run->trainer, run->batches));
    posterior_of(run->trainer, 1, 0).q[5] = NAN;
    ASSERT_FAILS(corregen_trainer_m_step(run->trainer, NULL), CORREGEN_ERROR_NUMERIC, "");
    ASSERT_MATCHES(tensor_of(run->trainer, "online.view0.block0.weight").values,
                   vector_named(run->file, "start.online.view0.block0.weight"), 0);
    whole_step(run->trainer, run->batches);
}
END_TEST

START_TEST(calls_out_of_order_are_refused)
{
    const rig *run = make_rig(AUTO_KERNELS, 2, "");
    corregen_posterior posterior = CORREGEN_INIT(posterior);
    ASSERT_FAILS(corregen_trainer_posterior(run->trainer, 0, 1, &posterior), CORREGEN_ERROR_STATE,
                 "");
    ASSERT_FAILS(corregen_trainer_m_step(run->trainer, NULL), CORREGEN_ERROR_STATE, "");
    ASSERT_OK(corregen_trainer_e_step(run->trainer, run->batches));
    ASSERT_FAILS(corregen_trainer_update(run->trainer), CORREGEN_ERROR_STATE, "");
    ASSERT_OK(corregen_trainer_m_step(run->trainer, NULL));
    ASSERT_FAILS(corregen_trainer_update(run->trainer), CORREGEN_ERROR_STATE, "");
}
END_TEST

START_TEST(bad_arguments_are_refused)
{
    const rig *run = make_rig(AUTO_KERNELS, 2, "");
    corregen_batch beyond = *run->batches[1];
    beyond.rows = row_range(1, ROWS);
    const corregen_batch *past_the_end[] = {run->batches[0], &beyond};
    const corregen_batch *swapped[] = {run->batches[1], run->batches[0]};
    const float negative[ROWS] = {1, -1};
    corregen_tensor tensor = CORREGEN_INIT(tensor);
    ASSERT_FAILS(corregen_trainer_step(run->trainer, NULL, NULL), CORREGEN_ERROR_ARGUMENT, "");
    ASSERT_FAILS(corregen_trainer_step(run->trainer, past_the_end, NULL), CORREGEN_ERROR_ARGUMENT,
                 "12");
    ASSERT_FAILS(corregen_trainer_step(run->trainer, swapped, NULL), CORREGEN_ERROR_ARGUMENT,
                 "columns");
    ASSERT_FAILS(corregen_trainer_set_weights(run->trainer, 2, negative), CORREGEN_ERROR_ARGUMENT,
                 "view");
    ASSERT_FAILS(corregen_trainer_set_weights(run->trainer, 0, negative), CORREGEN_ERROR_DATA, "");
    ASSERT_FAILS(corregen_trainer_tensor(run->trainer, "online.view2.block0.weight", &tensor),
                 CORREGEN_ERROR_ARGUMENT, "view2");
    ASSERT_FAILS(corregen_trainer_run(run->trainer), CORREGEN_ERROR_STATE, "shape");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("step");
    TCase *arithmetic = add_case(suite, "arithmetic");
    add_kernel_test(arithmetic, first_gradients_match_the_vectors);
    add_kernel_test(arithmetic, six_steps_match_the_vectors);
    add_kernel_test(arithmetic, gradients_agree_with_finite_differences);
    add_kernel_test(arithmetic, the_info_nce_settings_give_info_nce_over_the_batch_size);
    add_kernel_test(arithmetic, the_divide_settings_give_divide);
    add_kernel_test(arithmetic, every_one_of_three_views_changes_the_loss);
    tcase_add_test(arithmetic, a_q_of_zeros_from_the_host_leaves_nothing_to_learn);

    TCase *errors = add_case(suite, "errors");
    add_kernel_test(errors, a_batch_of_one_row_is_refused_in_training_but_embedded);
    add_kernel_test(errors, a_loss_that_is_not_finite_leaves_the_parameters_alone);
    tcase_add_test(errors, calls_out_of_order_are_refused);
    tcase_add_test(errors, bad_arguments_are_refused);
    return suite;
}
