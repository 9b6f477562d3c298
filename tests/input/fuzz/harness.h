/* What the readers' libFuzzer targets share. */
#ifndef TESTS_INPUT_FUZZ_HARNESS_H
#define TESTS_INPUT_FUZZ_HARNESS_H

#include "input/dataset.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Loads `signature` and then `data` as a file: as a view under a few options, and as labels. Aborts
 * if the result breaks a promise of dataset.h or the error is not one line. */
void fuzz_file(const char *signature, size_t signature_size, const uint8_t *data, size_t size,
               input_options options);

#endif
