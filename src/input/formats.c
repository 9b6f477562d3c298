#include "input/formats.h"

#include "input/formats/mat/mat.h"
#include "input/formats/matrix_market.h"
#include "input/formats/npy.h"
#include "input/formats/text/delimited.h"

/* The first that recognises a file reads it. Text has no signature, so it takes what is left. */
static const file_format *const FORMATS[] = {
    &npy_format,
    &mat_format,
    &matrix_market_format,
};

/* What users may bring that we do not read. */
static const struct {
    const char *signature, *kind;
} FOREIGN[] = {
    {"PK\3\4", "a zip archive, such as .xlsx or .npz"},
    {"\320\317\21\340", "an Excel workbook"},
    {"\211HDF", "plain HDF5"},
    {"PAR1\25", "Parquet"},
};

static bool check_may_be_text(const input_file *file, GError **error)
{
    if (file->is_folder)
        return FAIL(error, "Is a directory");
    for (size_t i = 0; i < G_N_ELEMENTS(FOREIGN); i++)
        if (file_starts_with(file, FOREIGN[i].signature))
            return FAIL(error, "this is %s; save each view as CSV or .npy", FOREIGN[i].kind);
    const char *dot = strrchr(file->path, '.');
    for (size_t i = 0; dot && i < G_N_ELEMENTS(FORMATS); i++)
        if (FORMATS[i]->extension && g_ascii_strcasecmp(dot, FORMATS[i]->extension) == 0)
            return FAIL(error, "%s", FORMATS[i]->mismatch);
    return true;
}

static bool read_open_file(reader *input, input_file *file, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++)
        if (FORMATS[i]->recognises(file))
            return FORMATS[i]->read(input, file, error);
    return check_may_be_text(file, error) && delimited_read(input, file, error);
}

bool read_any_format(reader *input, const char *path, GError **error)
{
    input->path = path;
    g_auto(input_file) file = {0};
    return (file_open(&file, path, error) && read_open_file(input, &file, error)) ||
           FAIL_WITHIN(error, path);
}
