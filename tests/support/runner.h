/* The main() of every Check program. A test file defines test_suite() and links runner.c. */
#ifndef TESTS_SUPPORT_RUNNER_H
#define TESTS_SUPPORT_RUNNER_H

#include <check.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

Suite *test_suite(void);

/* Adds an empty case to the suite, with a timeout that only a hang can reach. */
TCase *add_case(Suite *suite, const char *name);

#endif
