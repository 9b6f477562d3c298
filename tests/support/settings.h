/* Settings from one line of text, and running a test once for each kernel version. */
#ifndef TESTS_SUPPORT_SETTINGS_H
#define TESTS_SUPPORT_SETTINGS_H

#include "expect.h"

enum {
    AUTO_KERNELS = -1
};

/* Runs the test for every version that this machine has. Its `_i` is the `kernels` below. */
void add_kernel_test(TCase *test_case, const TTest *test);

/* `assignments` is like "rho=0 hidden=8,6". */
void assign(corregen_settings *settings, const char *assignments);

/* No key is set. */
corregen_settings *new_settings(void);
/* One thread, unless the assignments say otherwise. */
corregen_settings *settings_for(int kernels, const char *assignments);
/* Also small networks, and five epochs that pass through the ramp, warm-up and the guide. */
corregen_settings *tiny_settings(int kernels, const char *assignments);

const char *setting_text(const corregen_settings *settings, const char *key);

#endif
