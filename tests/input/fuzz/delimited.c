#include "input/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const input_options choices[] = {
        {0},
        {.loose_ids = TRUE},
        {.header = TRUE},
        {.no_header = TRUE, .id_column = "0"},
        {.label_column = "last"},
        {.id_column = "none", .drop_columns = "0,2-3"},
        {.label_column = "b", .decimal = "comma"},
        {.encoding = "windows-1252", .decimal = "point"},
    };
    if (size > 0)
        fuzz_file("", 0, data + 1, size - 1, choices[data[0] % G_N_ELEMENTS(choices)]);
    return 0;
}
