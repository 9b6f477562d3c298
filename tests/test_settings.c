#include "support/owned.h"
#include "support/samples.h"
#include "support/settings.h"

#include <math.h>

/* The presets are frozen: a line here may be added, never changed. */
static const struct {
    const char *key;
    const char *paper;
    const char *compact;
} frozen[] = {
    {"preprocess", "standardize", "standardize"},
    {"components", "0", "0"},
    {"hidden", "1024,1024,1024", "256,256"},
    {"embedding", "128", "64"},
    {"dropout", "0.2", "0.2"},
    {"epochs", "200", "60"},
    {"batch_size", "512", "256"},
    {"epoch_rows", "0", "0"},
    {"learning_rate", "0.001", "0.002"},
    {"ramp_epochs", "20", "3"},
    {"warmup_epochs", "20", "10"},
    {"temperature", "0.5", "0.5"},
    {"momentum", "0.98", "0.98"},
    {"beta", "0.5", "0.5"},
    {"posterior", "transport", "transport"},
    {"softmax", "matrix", "matrix"},
    {"sinkhorn_reg", "0.03", "0.03"},
    {"sinkhorn_rounds", "50", "10"},
    {"sinkhorn_tolerance", "0", "0"},
    {"rho", "0.2", "0.2"},
    {"marginals", "gmm", "gmm"},
    {"guide_epoch", "100", "30"},
    {"marginal_momentum", "0.97", "0.97"},
    {"gmm_epsilon", "0.1", "0.1"},
    {"gmm_m", "10", "10"},
    {"gmm_rounds", "50", "50"},
    {"gmm_tolerance", "0.001", "0.001"},
    {"gmm_added_variance", "0.001", "0.001"},
    {"kmeans_starts", "10", "10"},
    {"kmeans_rounds", "300", "300"},
    {"input_noise", "0", "0"},
    {"clustering", "paper", "paper"},
    {"pair_share", "0", "0"},
};

static corregen_setting describe(int32_t index)
{
    corregen_setting setting = CORREGEN_INIT(setting);
    ASSERT_OK(corregen_setting_describe(index, &setting));
    return setting;
}

static double number_of(const corregen_settings *settings, const char *key)
{
    double value;
    ASSERT_OK(corregen_settings_get_number(settings, key, &value));
    return value;
}

START_TEST(presets_are_frozen)
{
    corregen_settings *settings = new_settings();
    ASSERT_OK(corregen_settings_preset(settings, "paper"));
    for (int i = 0; i < COUNT_OF(frozen); i++)
        ck_assert_str_eq(setting_text(settings, frozen[i].key), frozen[i].paper);
    ASSERT_OK(corregen_settings_preset(settings, "compact"));
    for (int i = 0; i < COUNT_OF(frozen); i++)
        ck_assert_str_eq(setting_text(settings, frozen[i].key), frozen[i].compact);
}
END_TEST

START_TEST(new_settings_are_compact_and_the_described_defaults)
{
    corregen_settings *compact = new_settings();
    ASSERT_OK(corregen_settings_preset(compact, "compact"));
    for (int32_t i = 0; i < corregen_setting_count(); i++) {
        corregen_setting setting = describe(i);
        ck_assert_str_eq(setting_text(new_settings(), setting.key), setting.default_value);
        ck_assert_str_eq(setting_text(compact, setting.key), setting.default_value);
        ck_assert_str_ne(setting.help, "");
    }
}
END_TEST

static void assert_host_keys_stand(const corregen_settings *settings)
{
    ck_assert_str_eq(setting_text(settings, "epochs"), "7");
    ck_assert_str_eq(setting_text(settings, "hidden"), "256,256");
}

/* One of the host's values is also the default, and must stand all the same. */
START_TEST(presets_and_auto_leave_the_keys_of_the_host_alone)
{
    corregen_settings *settings = settings_for(AUTO_KERNELS, "epochs=7 hidden=256,256");
    ASSERT_OK(corregen_settings_preset(settings, "paper"));
    assert_host_keys_stand(settings);
    ck_assert_str_eq(setting_text(settings, "embedding"), "128");
    ASSERT_OK(corregen_settings_auto(settings, data_of(make_samples(2, 90))));
    assert_host_keys_stand(settings);
}
END_TEST

START_TEST(a_copy_is_independent_and_remembers_what_the_host_set)
{
    corregen_settings *original = settings_for(AUTO_KERNELS, "epochs=7 hidden=256,256");
    corregen_settings *copy;
    ASSERT_OK(corregen_settings_copy(original, NULL, &copy));
    assign(original, "epochs=8");
    ASSERT_OK(corregen_settings_preset(copy, "paper"));
    assert_host_keys_stand(copy);
    ck_assert_str_eq(setting_text(original, "embedding"), "64");
    corregen_settings_free(copy);
}
END_TEST

static void assert_bound_holds(const corregen_setting *setting, double bound, double outwards)
{
    corregen_settings *settings = new_settings();
    double beyond = nextafter(bound, outwards);
    if (setting->type == CORREGEN_SETTING_INTEGER)
        beyond = outwards > 0 ? ceil(beyond) : floor(beyond);
    ASSERT_OK(corregen_settings_set_number(settings, setting->key, bound));
    ASSERT_FAILS(corregen_settings_set_number(settings, setting->key, beyond),
                 CORREGEN_ERROR_SETTING, setting->key);
    ck_assert_double_eq(number_of(settings, setting->key), bound);
}

static void assert_choices_hold(const corregen_setting *setting)
{
    corregen_settings *settings = new_settings();
    char *choices = COPY_OF(setting->choices, strlen(setting->choices) + 1);
    for (char *choice = strtok(choices, ","); choice; choice = strtok(NULL, ",")) {
        ASSERT_OK(corregen_settings_set(settings, setting->key, choice));
        ck_assert_str_eq(setting_text(settings, setting->key), choice);
    }
    ASSERT_FAILS(corregen_settings_set(settings, setting->key, "other"), CORREGEN_ERROR_SETTING,
                 setting->key);
}

START_TEST(every_key_takes_what_it_describes_and_no_more)
{
    for (int32_t i = 0; i < corregen_setting_count(); i++) {
        corregen_setting setting = describe(i);
        if (setting.type == CORREGEN_SETTING_CHOICE) {
            assert_choices_hold(&setting);
        } else {
            assert_bound_holds(&setting, setting.minimum, -INFINITY);
            assert_bound_holds(&setting, setting.maximum, INFINITY);
        }
    }
}
END_TEST

static const char *const bad_values[][2] = {
    {"epochs", ""},         {"epochs", "ten"},   {"epochs", "2.5"},     {"epochs", "3x"},
    {"epochs", "3,4"},      {"epochs", "1e99"},  {"rho", "nan"},        {"rho", "inf"},
    {"rho", "0,2"},         {"rho", "1"},        {"dropout", "1"},      {"temperature", "0"},
    {"gmm_m", "1"},         {"batch_size", "1"}, {"sinkhorn_reg", "0"}, {"hidden", "8,,8"},
    {"hidden", "8,"},       {"hidden", "8,0"},   {"softmax", "ro"},     {"softmax", "rows"},
    {"softmax", "row,row"},
};

START_TEST(a_bad_value_is_refused_and_changes_nothing)
{
    corregen_settings *settings = new_settings();
    const char *key = bad_values[_i][0];
    const char *before = setting_text(settings, key);
    ASSERT_FAILS(corregen_settings_set(settings, key, bad_values[_i][1]), CORREGEN_ERROR_SETTING,
                 key);
    ck_assert_str_eq(setting_text(settings, key), before);
}
END_TEST

START_TEST(a_number_survives_its_text)
{
    corregen_settings *settings = new_settings();
    corregen_settings *reread = new_settings();
    ASSERT_OK(corregen_settings_set_number(settings, "rho", 1.0 / 3));
    ASSERT_OK(corregen_settings_set(reread, "rho", setting_text(settings, "rho")));
    ck_assert_double_eq(number_of(reread, "rho"), 1.0 / 3);
}
END_TEST

START_TEST(unknown_names_and_small_buffers_are_refused)
{
    corregen_settings *settings = new_settings();
    corregen_setting setting = CORREGEN_INIT(setting);
    char value[sizeof "256,256" - 1];
    ASSERT_FAILS(corregen_settings_set(settings, "epohcs", "3"), CORREGEN_ERROR_SETTING, "epohcs");
    ASSERT_FAILS(corregen_settings_get(settings, "epohcs", value, sizeof value),
                 CORREGEN_ERROR_SETTING, "epohcs");
    ASSERT_FAILS(corregen_settings_preset(settings, "papre"), CORREGEN_ERROR_SETTING, "papre");
    ASSERT_FAILS(corregen_settings_get(settings, "hidden", value, sizeof value),
                 CORREGEN_ERROR_ARGUMENT, "");
    ASSERT_FAILS(corregen_settings_set(settings, NULL, "3"), CORREGEN_ERROR_ARGUMENT, "key");
    ASSERT_FAILS(corregen_setting_describe(-1, &setting), CORREGEN_ERROR_ARGUMENT, "");
    ASSERT_FAILS(corregen_setting_describe(corregen_setting_count(), &setting),
                 CORREGEN_ERROR_ARGUMENT, "");
}
END_TEST

START_TEST(kernels_are_refused_only_if_the_cpu_lacks_them)
{
    corregen_system system = CORREGEN_INIT(system);
    ASSERT_OK(corregen_system_describe(&system));
    corregen_transport *transport;
    corregen_status status = corregen_transport_create(settings_for(AUTO_KERNELS, "kernels=avx512"),
                                                       2, 2, NULL, &transport);
    if (strcmp(system.kernels, "avx512") == 0)
        ASSERT_OK(status);
    else
        ASSERT_FAILS(status, CORREGEN_ERROR_SETTING, "kernels");
    corregen_transport_free(transport);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("settings");
    TCase *presets = add_case(suite, "presets");
    tcase_add_test(presets, presets_are_frozen);
    tcase_add_test(presets, new_settings_are_compact_and_the_described_defaults);
    tcase_add_test(presets, presets_and_auto_leave_the_keys_of_the_host_alone);
    tcase_add_test(presets, a_copy_is_independent_and_remembers_what_the_host_set);

    TCase *values = add_case(suite, "values");
    tcase_add_test(values, every_key_takes_what_it_describes_and_no_more);
    tcase_add_loop_test(values, a_bad_value_is_refused_and_changes_nothing, 0,
                        COUNT_OF(bad_values));
    tcase_add_test(values, a_number_survives_its_text);
    tcase_add_test(values, unknown_names_and_small_buffers_are_refused);
    tcase_add_test(values, kernels_are_refused_only_if_the_cpu_lacks_them);
    return suite;
}
