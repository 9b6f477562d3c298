#include "input/formats.h"

#include "input/formats/anndata/anndata.h"
#include "input/formats/cell_ranger/cell_ranger.h"
#include "input/formats/mat/mat.h"
#include "input/formats/matrix_market.h"
#include "input/formats/numpy/numpy.h"
#include "input/formats/shards/shard_formats.h"
#include "input/formats/text/delimited.h"
#include "input/reader/hdf5.h"

static bool is_arrow_name(const char *name)
{
    return g_str_has_suffix(name, ".parquet") || g_str_has_suffix(name, ".arrow") ||
           g_str_has_suffix(name, ".feather");
}

static bool is_arrow(const input_file *file)
{
    g_autoptr(GDir) listing = file->is_folder ? g_dir_open(file->path, 0, NULL) : NULL;
    bool any = false;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (strstr(name, "matrix.mtx"))
            return false;
        any |= is_arrow_name(name);
    }
    return any || file_starts_with(file, "PAR1\25") || file_starts_with(file, "ARROW1") ||
           file_starts_with(file, "\377\377\377\377");
}

static bool refuse_arrow(reader *input, input_file *file, GError **error)
{
    if (input->wants_labels)
        return FAIL(error,
                    "this is Parquet or Arrow; save it as CSV, with "
                    "pandas.read_parquet(\"%s\").to_csv(\"samples.csv\", index=False)",
                    file->path);
    return FAIL(error,
                "this is Parquet or Arrow, which the Python package reads: "
                "corregen.audit(corregen.read(\"%s\", views=[\"image\", \"text\"]))",
                file->path);
}

static const file_format arrow_format = {.recognises = is_arrow, .read = refuse_arrow};

/* The first that recognises a file reads it. Text has no signature, so it takes what is left. */
static const file_format *const FORMATS[] = {
    &shard_folder_format,
    &arrow_format,
    &cell_ranger_folder_format,
    &npy_format,
    &safetensors_format,
    &npz_format,
    &matrix_market_format,
    &mat_format,
    &mudata_format, /* which has an obs too */
    &anndata_format,
    &cell_ranger_h5_format,
};

/* What users may bring that we do not read. */
static const struct {
    const char *signature, *kind;
} FOREIGN[] = {
    {"\320\317\21\340", "an Excel workbook"},
    {"RDX3\n", "R's .RData"},
    {"{\"", "JSON or JSON Lines"},
    {"[{", "JSON"},
    {UTF8_MARK "{\"", "JSON or JSON Lines"},
    {"\200\2\212\n", "PyTorch's .pt"},
    {"\200\4\225", "a Python pickle"},
    {"\200\5\225", "a Python pickle"},
};

/* A cut file comes here too, since it cannot be opened to be recognised. */
static bool refuse_hdf5(const input_file *file, GError **error)
{
    g_auto(handle) root = hdf5_open(file, error);
    return root >= 0 && FAIL(error, "this is HDF5, but not AnnData, MuData, a .mat file or Cell "
                                    "Ranger's counts of one genome");
}

static bool check_may_be_text(const input_file *file, GError **error)
{
    if (hdf5_has_signature(file))
        return refuse_hdf5(file, error);
    for (size_t i = 0; i < G_N_ELEMENTS(FOREIGN); i++)
        if (file_starts_with(file, FOREIGN[i].signature))
            return FAIL(
                error,
                "this is %s; save each view as CSV or .npy, or give it to the Python package",
                FOREIGN[i].kind);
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
