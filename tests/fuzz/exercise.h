/* Loading any bytes as a model, an audit or a checkpoint, and using whatever loads. The fuzzer and
 * the tests share this. It aborts on a broken promise. */
#ifndef TESTS_FUZZ_EXERCISE_H
#define TESTS_FUZZ_EXERCISE_H

#include <corregen.h>

enum {
    EXERCISE_VIEWS = 3,
    EXERCISE_ROWS = 14
};

/* The rows that a checkpoint must have been made on. The caller frees the handle. */
corregen_data *exercise_data(void);

/* Makes the last four bytes the checksum of the others. */
void mend_checksum(uint8_t *bytes, size_t count);

/* Each returns the status of the load. */
corregen_status exercise_model(const uint8_t *bytes, size_t count);
corregen_status exercise_audit(const uint8_t *bytes, size_t count);
corregen_status exercise_checkpoint(const uint8_t *bytes, size_t count);

#endif
