#include "support/owned.h"
#include "support/reference.h"
#include "support/samples.h"
#include "support/settings.h"

#include <math.h>

DEFINE_RELEASE(encoder)

#define NETWORK "hidden=19,6 embedding=4 "

enum {
    ROWS = 13,
    COLUMNS = 5,
    EMBEDDING = 4,
    OUTPUTS = ROWS * EMBEDDING
};

static const char *const trained[] = {
    "online.block0.weight", "online.block0.scale", "online.block0.shift", "online.block1.weight",
    "online.block1.scale",  "online.block1.shift", "online.block2.weight"};

static corregen_encoder *encoder_for(const corregen_settings *settings)
{
    corregen_encoder *encoder;
    ASSERT_OK(corregen_encoder_create(settings, COLUMNS, ROWS, NULL, &encoder));
    return own(encoder, release_encoder);
}

static corregen_tensor tensor_of(corregen_encoder *encoder, const char *name)
{
    corregen_tensor tensor = CORREGEN_INIT(tensor);
    ASSERT_OK(corregen_encoder_tensor(encoder, name, &tensor));
    return tensor;
}

static int64_t size_of(corregen_tensor tensor)
{
    return tensor.rows * tensor.columns;
}

/* The first `rows` rows of one fixed batch. */
static float *forward(corregen_encoder *encoder, corregen_role role, corregen_mode mode,
                      int64_t rows)
{
    float *output = zeros(rows * EMBEDDING);
    ASSERT_OK(
        corregen_encoder_forward(encoder, role, mode, random_matrix(rows, COLUMNS, 1), output));
    return output;
}

/* The loss in these tests is the outputs' product with this. */
static const corregen_matrix *output_gradient(void)
{
    return random_matrix(ROWS, EMBEDDING, 2);
}

static corregen_encoder *after_backward(const corregen_settings *settings)
{
    corregen_encoder *encoder = encoder_for(settings);
    forward(encoder, CORREGEN_ONLINE, CORREGEN_TRAINING, ROWS);
    ASSERT_OK(corregen_encoder_backward(encoder, output_gradient()));
    return encoder;
}

typedef struct nudged_tensor {
    const corregen_settings *settings;
    corregen_tensor tensor;
} nudged_tensor;

/* A new encoder with the same seed has the same parameters and draws the same dropout. */
static double loss_with(void *context)
{
    const nudged_tensor *nudged = context;
    corregen_encoder *encoder = encoder_for(nudged->settings);
    memcpy(tensor_of(encoder, nudged->tensor.name).values, nudged->tensor.values,
           (size_t)size_of(nudged->tensor) * sizeof(float));
    const float *output = forward(encoder, CORREGEN_ONLINE, CORREGEN_TRAINING, ROWS);
    const float *factors = output_gradient()->values;
    double loss = 0;
    for (int i = 0; i < OUTPUTS; i++)
        loss += (double)output[i] * factors[i];
    return loss;
}

START_TEST(gradients_through_dropout_agree_with_finite_differences)
{
    const corregen_settings *settings = settings_for(_i, NETWORK "dropout=0.3");
    corregen_encoder *encoder = after_backward(settings);
    for (int t = 0; t < COUNT_OF(trained); t++) {
        nudged_tensor nudged = {settings, tensor_of(encoder, trained[t])};
        assert_gradient(trained[t], nudged.tensor.values, nudged.tensor.gradient,
                        size_of(nudged.tensor), loss_with, &nudged);
    }
}
END_TEST

START_TEST(weights_start_uniform_and_the_target_as_a_copy)
{
    corregen_encoder *encoder = encoder_for(settings_for(AUTO_KERNELS, "hidden=100,100"));
    corregen_tensor online = tensor_of(encoder, "online.block1.weight");
    corregen_tensor target = tensor_of(encoder, "target.block1.weight");
    ck_assert_int_eq(size_of(online), 10000);
    double reach = largest_difference(online.values, zeros(10000), 10000);
    ck_assert_double_eq_tol(reach, 0.0995, 0.00051);
    ck_assert_double_eq_tol(sum_of(online.values, 10000) / 10000, 0, 0.003);
    ASSERT_SAME_BITS(target.values, online.values, 10000);
    ck_assert_ptr_null(target.gradient);
}
END_TEST

START_TEST(training_outputs_are_standardised_over_the_batch)
{
    corregen_encoder *encoder = encoder_for(settings_for(_i, NETWORK));
    const float *output = forward(encoder, CORREGEN_ONLINE, CORREGEN_TRAINING, ROWS);
    for (int j = 0; j < EMBEDDING; j++) {
        double sum = 0;
        double squares = 0;
        for (int i = 0; i < ROWS; i++) {
            sum += output[i * EMBEDDING + j];
            squares += pow(output[i * EMBEDDING + j], 2);
        }
        ck_assert_double_eq_tol(sum / ROWS, 0, 1e-5);
        ck_assert_double_eq_tol(squares / ROWS, 1, 1e-2);
    }
}
END_TEST

static double change_between_passes(const corregen_settings *settings, corregen_mode mode)
{
    corregen_encoder *encoder = encoder_for(settings);
    const float *first = forward(encoder, CORREGEN_ONLINE, mode, ROWS);
    return largest_difference(first, forward(encoder, CORREGEN_ONLINE, mode, ROWS), OUTPUTS);
}

START_TEST(dropout_acts_only_in_training_and_not_in_the_last_hidden_block)
{
    ck_assert_double_gt(change_between_passes(settings_for(_i, NETWORK), CORREGEN_TRAINING), 0.1);
    ck_assert_double_eq(change_between_passes(settings_for(_i, NETWORK), CORREGEN_INFERENCE), 0);
    ck_assert_double_eq(
        change_between_passes(settings_for(_i, NETWORK "hidden=19"), CORREGEN_TRAINING), 0);
}
END_TEST

START_TEST(adams_first_step_is_the_rate_against_the_gradient)
{
    corregen_encoder *encoder = after_backward(settings_for(_i, NETWORK));
    corregen_tensor weight = tensor_of(encoder, "online.block0.weight");
    float *expected = COPY_OF(weight.values, size_of(weight));
    for (int64_t i = 0; i < size_of(weight); i++)
        expected[i] -= 0.01F * weight.gradient[i] / (fabsf(weight.gradient[i]) + 1e-8F);
    ASSERT_OK(corregen_encoder_update(encoder, 0.01));
    ASSERT_CLOSE(weight.values, expected, size_of(weight), 1e-6);
}
END_TEST

START_TEST(momentum_moves_the_parameters_of_the_target_but_not_its_statistics)
{
    corregen_encoder *encoder = encoder_for(settings_for(_i, NETWORK));
    tensor_of(encoder, "online.block0.scale").values[18] = 5;
    tensor_of(encoder, "online.block0.variance").values[18] = 5;
    ASSERT_OK(corregen_encoder_momentum_update(encoder, 0.75));
    ck_assert_float_eq(tensor_of(encoder, "target.block0.scale").values[18], 2);
    ck_assert_float_eq(tensor_of(encoder, "target.block0.variance").values[18], 1);
}
END_TEST

START_TEST(a_single_row_is_fine_only_in_inference)
{
    corregen_encoder *encoder = after_backward(settings_for(_i, NETWORK));
    ASSERT_CLOSE(forward(encoder, CORREGEN_ONLINE, CORREGEN_INFERENCE, 1),
                 forward(encoder, CORREGEN_ONLINE, CORREGEN_INFERENCE, ROWS), EMBEDDING, 1e-6);
    ASSERT_FAILS(corregen_encoder_forward(encoder, CORREGEN_ONLINE, CORREGEN_TRAINING,
                                          random_matrix(1, COLUMNS, 1), zeros(EMBEDDING)),
                 CORREGEN_ERROR_ARGUMENT, "2 rows");
}
END_TEST

static corregen_status try_forward(corregen_encoder *encoder, int64_t rows, int64_t columns)
{
    return corregen_encoder_forward(encoder, CORREGEN_ONLINE, CORREGEN_TRAINING,
                                    random_matrix(rows, columns, 1), zeros(rows * EMBEDDING));
}

START_TEST(misuse_is_refused)
{
    corregen_encoder *encoder = encoder_for(settings_for(AUTO_KERNELS, NETWORK));
    corregen_tensor tensor = CORREGEN_INIT(tensor);
    ASSERT_FAILS(corregen_encoder_backward(encoder, output_gradient()), CORREGEN_ERROR_STATE,
                 "forward");
    ASSERT_FAILS(try_forward(encoder, ROWS + 1, COLUMNS), CORREGEN_ERROR_ARGUMENT, "");
    ASSERT_FAILS(try_forward(encoder, ROWS, COLUMNS + 1), CORREGEN_ERROR_ARGUMENT, "");
    ASSERT_OK(try_forward(encoder, ROWS - 1, COLUMNS));
    ASSERT_FAILS(corregen_encoder_backward(encoder, output_gradient()), CORREGEN_ERROR_ARGUMENT,
                 "");
    ASSERT_FAILS(corregen_encoder_tensor(encoder, "online.block3.weight", &tensor),
                 CORREGEN_ERROR_ARGUMENT, "online.block3.weight");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("encoder");
    TCase *all = add_case(suite, "all");
    add_kernel_test(all, gradients_through_dropout_agree_with_finite_differences);
    add_kernel_test(all, training_outputs_are_standardised_over_the_batch);
    add_kernel_test(all, dropout_acts_only_in_training_and_not_in_the_last_hidden_block);
    add_kernel_test(all, adams_first_step_is_the_rate_against_the_gradient);
    add_kernel_test(all, momentum_moves_the_parameters_of_the_target_but_not_its_statistics);
    add_kernel_test(all, a_single_row_is_fine_only_in_inference);
    tcase_add_test(all, weights_start_uniform_and_the_target_as_a_copy);
    tcase_add_test(all, misuse_is_refused);
    return suite;
}
