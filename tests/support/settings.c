#include "settings.h"

#include "owned.h"

DEFINE_RELEASE(settings)

/* A CPU that runs one of these runs those before it. */
static const char *const kernel_names[] = {"portable", "avx2", "avx512"};

void add_kernel_test(TCase *test_case, const TTest *test)
{
    corregen_system system = CORREGEN_INIT(system);
    int runnable = COUNT_OF(kernel_names);
    if (corregen_system_describe(&system) == CORREGEN_OK)
        while (runnable > 1 && strcmp(kernel_names[runnable - 1], system.kernels) != 0)
            runnable--;
    tcase_add_loop_test(test_case, test, 0, runnable);
}

void assign(corregen_settings *settings, const char *assignments)
{
    char *rest = COPY_OF(assignments, strlen(assignments) + 1);
    for (char *key = strtok(rest, "= "); key; key = strtok(NULL, "= "))
        ASSERT_OK(corregen_settings_set(settings, key, strtok(NULL, " ")));
}

corregen_settings *new_settings(void)
{
    corregen_settings *settings;
    ASSERT_OK(corregen_settings_create(NULL, &settings));
    return own(settings, release_settings);
}

corregen_settings *settings_for(int kernels, const char *assignments)
{
    corregen_settings *settings = new_settings();
    if (kernels != AUTO_KERNELS)
        ASSERT_OK(corregen_settings_set(settings, "kernels", kernel_names[kernels]));
    assign(settings, "threads=1");
    assign(settings, assignments);
    return settings;
}

corregen_settings *tiny_settings(int kernels, const char *assignments)
{
    corregen_settings *settings =
        settings_for(kernels, "clusters=3 hidden=24,19 embedding=9 batch_size=32 epochs=5 "
                              "ramp_epochs=1 warmup_epochs=1 guide_epoch=2 learning_rate=0.01 "
                              "momentum=0.8 kmeans_starts=3");
    ASSERT_OK(corregen_settings_preset(settings, "compact"));
    assign(settings, assignments);
    return settings;
}

const char *setting_text(const corregen_settings *settings, const char *key)
{
    char *value = SCRATCH(char, CORREGEN_SETTING_CAPACITY);
    ASSERT_OK(corregen_settings_get(settings, key, value, CORREGEN_SETTING_CAPACITY));
    return value;
}
