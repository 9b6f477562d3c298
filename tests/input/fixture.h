/* Each test runs in a folder of its own, writes small files there and loads them. */
#ifndef TESTS_INPUT_FIXTURE_H
#define TESTS_INPUT_FIXTURE_H

#include "input/dataset.h"
#include "support/runner.h"

TCase *add_file_case(Suite *suite, const char *name);

void write_bytes(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *text);
void write_gzip(const char *path, const void *bytes, size_t size);

/* `command` is the files and the input options, as typed. */
dataset *load(const char *command, GError **error);

/* `expected` lists the samples as "id: view 0 | view 1 = class; ...", with - for what is absent.
 * One reading must contain `said`; if that starts with "warning: " a warning must, and otherwise
 * there must be no warning. */
void assert_loads(const char *command, const char *expected, const char *said);

/* The same list, of a dataset that is loaded. */
void assert_samples(const dataset *data, const char *expected);

/* `expected` lists the columns' names as "view 0 | view 1", with - for a view that has none. */
void assert_features(const dataset *data, const char *expected);

/* The message must be one line that contains `cause`. */
void assert_refused(const char *command, int exit_status, const char *cause);

/* Up to three text files, named a, b and c, and what loading them gives. */
typedef struct text_case {
    const char *command;
    const char *files[3];
    const char *expected; /* NULL for a refusal with exit status 1 */
    const char *said;
} text_case;

void assert_text_case(const text_case *example);

#endif
