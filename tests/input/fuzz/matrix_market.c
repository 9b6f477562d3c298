#include "input/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_file("%%MatrixMarket", 14, data, size, (input_options){0});
    return 0;
}
