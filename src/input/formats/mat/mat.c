#include "input/formats/mat/mat.h"

#include "input/formats/mat/check.h"
#include "input/formats/mat/choice.h"
#include "input/formats/mat/load.h"

enum {
    VERSION_5 = 1,
    VERSION_73 = 2
};

/* The header ends in the version and "MI", as two 16-bit numbers in either byte order. */
static bool has_version(const input_file *file, char version)
{
    const char little[] = {0, version, 'I', 'M'};
    const char big[] = {version, 0, 'M', 'I'};
    if (file->bytes.size < MAT_HEADER_BYTES)
        return false;
    const char *end = file->bytes.data + MAT_HEADER_BYTES - sizeof little;
    return memcmp(end, little, sizeof little) == 0 || memcmp(end, big, sizeof big) == 0;
}

static bool is_mat(const input_file *file)
{
    return has_version(file, VERSION_5) || has_version(file, VERSION_73);
}

static bool read_mat(reader *input, input_file *file, GError **error)
{
    mat_file variables;
    mat_file_init(&variables);
    bool done = file_check_plain(file, "a .mat file", error) &&
                (has_version(file, VERSION_5) ? mat_load_version_5(&variables, file, error)
                                              : mat_load_version_73(&variables, file, error)) &&
                mat_choose_tables(input, &variables, error);
    mat_file_clear(&variables);
    return done;
}

const file_format mat_format = {
    .recognises = is_mat,
    .read = read_mat,
    .extension = ".mat",
    .mismatch = "truncated, or not a .mat file of version 5 to 7.3 (save with -v7)",
};
