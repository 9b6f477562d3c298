#include "input/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Version 5, little-endian. HDF5 itself, which reads version 7.3, is not fuzzed here. */
    static const char header[128] = {[125] = 1, 'I', 'M'};
    fuzz_file(header, sizeof header, data, size, (input_options){0});
    return 0;
}
