/* The library as a plug-in, opened and closed while its idle threads live on. */
#include "support/runner.h"

#include <corregen.h>
#include <dlfcn.h>

enum {
    ROWS = 200,
    COLUMNS = 4,
    OPENINGS = 5
};

/* Declares `name_`, a pointer to the function `name`. */
#define IMPORT(library, name)                                                                      \
    __typeof__(name) *name##_;                                                                     \
    *(void **)&name##_ = dlsym(library, #name);                                                    \
    ck_assert_msg(name##_, "%s", dlerror())

static void cluster_with(void *library, int32_t *cluster)
{
    IMPORT(library, corregen_settings_create);
    IMPORT(library, corregen_settings_set);
    IMPORT(library, corregen_settings_free);
    IMPORT(library, corregen_fit);
    float values[ROWS * COLUMNS];
    for (int i = 0; i < ROWS * COLUMNS; i++)
        values[i] = (float)(i / COLUMNS % 2 * 20 + i % 7);
    const corregen_matrix view = corregen_matrix_of(values, ROWS, COLUMNS);
    const corregen_results results = {sizeof results, .cluster = cluster};
    corregen_settings *settings;
    ck_assert(!corregen_settings_create_(NULL, &settings) &&
              !corregen_settings_set_(settings, "threads", "2") &&
              !corregen_settings_set_(settings, "epochs", "1") &&
              !corregen_fit_((const corregen_matrix *[]){&view, &view}, 2, 2, settings, NULL,
                             &results, NULL));
    corregen_settings_free_(settings);
}

START_TEST(the_library_is_opened_used_and_closed_repeatedly)
{
    for (int opening = 0; opening < OPENINGS; opening++) {
        void *library = dlopen(BUILD_FOLDER "/libcorregen.so", RTLD_NOW | RTLD_LOCAL);
        ck_assert_msg(library, "%s", dlerror());
        int32_t cluster[ROWS];
        cluster_with(library, cluster);
        ck_assert_int_eq(dlclose(library), 0);
        for (int i = 1; i < ROWS; i++)
            ck_assert_int_eq(cluster[i], 1 - cluster[i - 1]);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("dlopen");
    tcase_add_test(add_case(suite, "all"), the_library_is_opened_used_and_closed_repeatedly);
    return suite;
}
