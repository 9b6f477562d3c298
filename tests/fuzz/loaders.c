/* The libFuzzer entry. It mends the checksum, which would otherwise stop every mutation. */
#include "exercise.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t count);

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t count)
{
    uint8_t *bytes = count > 0 ? malloc(count) : NULL;
    if (!bytes)
        return 0;
    mend_checksum(memcpy(bytes, input, count), count);
    exercise_model(bytes, count);
    exercise_audit(bytes, count);
    exercise_checkpoint(bytes, count);
    free(bytes);
    return 0;
}
