/* Each test runs in a folder of its own, writes small files there and loads them. */
#ifndef TESTS_INPUT_FIXTURE_H
#define TESTS_INPUT_FIXTURE_H

#include "input/dataset.h"
#include "support/runner.h"

/* In the test's folder, files/ leads to tests/input/files. */
TCase *add_file_case(Suite *suite, const char *name);

void write_bytes(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *text);
void write_gzip(const char *path, const void *bytes, size_t size);
void copy_file(const char *source, const char *target);

/* The samples of most files in tests/input/files. */
#define RNA             "AAAC-1: 1 0 2 0; AAAG-1: 0 0 3 4; AAAT-1: 5 6 0 0"
#define RNA_AND_PROTEIN "AAAC-1: 1 0 2 0 | 10 20; AAAG-1: 0 0 3 4 | 30 0; AAAT-1: 5 6 0 0 | 50 60"
#define GENES           "CD3E MS4A1 LYZ NKG7"

/* `command` is the files and the input options, as typed. */
dataset *load(const char *command, GError **error);
dataset *load_as_fitted(const char *command, const corregen_names *fitted, GError **error);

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

/* About a hundred cuts of the file, saved as `name`, must each be refused by that name. */
void assert_cuts_refused(const char *path, const char *name);

/* Up to three text files, named a, b and c, and what loading them gives. */
typedef struct text_case {
    const char *command;
    const char *files[3];
    const char *expected; /* NULL for a refusal with exit status 1 */
    const char *said;
} text_case;

void assert_text_case(const text_case *example);

#endif
