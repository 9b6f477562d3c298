/* Repeatability, with batches large enough to be shared among threads. */
#include "support/settings.h"
#include "support/training.h"

enum {
    ROWS = 700,
    BATCH = 350
};

static corregen_settings *threaded_settings(int kernels, int threads)
{
    corregen_settings *settings =
        tiny_settings(kernels, "hidden=150,130 embedding=33 batch_size=350 epochs=3 guide_epoch=0");
    ASSERT_OK(corregen_settings_set_number(settings, "threads", threads));
    return settings;
}

START_TEST(each_thread_count_repeats_its_bits_and_finds_the_classes)
{
    const samples *set = make_samples(2, ROWS);
    for (int threads = 1; threads <= 3; threads++) {
        const outcome *first = fit(set, threaded_settings(_i, threads));
        assert_same_outcome(fit(set, threaded_settings(_i, threads)), first);
        ck_assert_double_ge(accuracy_of(set, first->results.cluster), 0.99);
    }
}
END_TEST

static corregen_trainer *after_backward(const corregen_settings *settings)
{
    const samples *set = make_samples(2, ROWS);
    corregen_trainer *trainer = trainer_for(settings, data_of(set), NULL);
    ASSERT_OK(corregen_trainer_set_warmup(trainer, 0));
    ASSERT_OK(corregen_trainer_e_step(trainer, next_batches(trainer, set)));
    ASSERT_OK(corregen_trainer_backward(trainer, NULL));
    return trainer;
}

/* The gradients reach about 1e-4. */
static void assert_same_step(corregen_trainer *actual, corregen_trainer *expected)
{
    ASSERT_CLOSE(posterior_of(actual, 0, 1).q, posterior_of(expected, 0, 1).q,
                 (int64_t)BATCH * BATCH, 1e-4);
    for (int32_t t = 0; t < corregen_trainer_tensor_count(expected); t++) {
        corregen_tensor tensor = tensor_at(expected, t);
        if (tensor.gradient)
            ASSERT_CLOSE(tensor_at(actual, t).gradient, tensor.gradient,
                         tensor.rows * tensor.columns, 1e-8);
    }
}

START_TEST(threads_and_kernels_change_a_step_only_by_rounding)
{
    corregen_trainer *plainest = after_backward(threaded_settings(0, 1));
    for (int threads = 1; threads <= 3; threads++)
        assert_same_step(after_backward(threaded_settings(_i, threads)), plainest);

    corregen_settings *blas_left_alone = threaded_settings(_i, 2);
    assign(blas_left_alone, "blas_threads=host");
    assert_same_step(after_backward(blas_left_alone), plainest);
}
END_TEST

START_TEST(another_seed_gives_another_run)
{
    const samples *set = make_samples(2, 90);
    const outcome *first = fit(set, tiny_settings(AUTO_KERNELS, "seed=1"));
    const outcome *second = fit(set, tiny_settings(AUTO_KERNELS, "seed=2"));
    ck_assert_double_gt(embedding_difference(first, second), 0.1);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("threads");
    TCase *all = add_case(suite, "all");
    add_kernel_test(all, each_thread_count_repeats_its_bits_and_finds_the_classes);
    add_kernel_test(all, threads_and_kernels_change_a_step_only_by_rounding);
    tcase_add_test(all, another_seed_gives_another_run);
    return suite;
}
