#include "input/contents.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#define CHUNK_BYTES ((size_t)1 << 16)

static bool starts_with(const buffer *contents, const char *magic)
{
    return g_ascii_strncasecmp(contents->data, magic, strlen(magic)) == 0;
}

static bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && g_ascii_strcasecmp(dot, extension) == 0;
}

/* The header ends in the version and "MI", as two 16-bit numbers in either byte order. */
static bool has_mat_version(const buffer *contents, char version)
{
    const char little[] = {0, version, 'I', 'M'};
    const char big[] = {version, 0, 'M', 'I'};
    if (contents->size < MAT_HEADER_BYTES)
        return false;
    const char *end = contents->data + MAT_HEADER_BYTES - sizeof little;
    return memcmp(end, little, sizeof little) == 0 || memcmp(end, big, sizeof big) == 0;
}

static bool check_may_be_text(const char *path, const buffer *contents, GError **error)
{
    static const struct {
        const char *magic, *kind;
    } foreign[] = {
        {"PK\3\4", "a zip archive, such as .xlsx or .npz"},
        {"\320\317\21\340", "an Excel workbook"},
        {"\211HDF", "plain HDF5"},
        {"PAR1\25", "Parquet"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(foreign); i++)
        if (starts_with(contents, foreign[i].magic))
            return FAIL(error, "this is %s; save each view as CSV or .npy", foreign[i].kind);
    if (has_extension(path, ".npy"))
        return FAIL(error, "not a .npy file: it lacks NumPy's signature");
    if (has_extension(path, ".mtx"))
        return FAIL(error, "not a Matrix Market file: it must start with %%%%MatrixMarket");
    if (has_extension(path, ".mat"))
        return FAIL(error, "truncated, or not a .mat file of version 5 to 7.3 (save with -v7)");
    return true;
}

static bool recognise(const char *path, const buffer *contents, file_format *format, GError **error)
{
    if (contents->size == 0)
        return FAIL(error, "the file is empty");
    if (starts_with(contents, "\223NUMPY"))
        *format = FORMAT_NPY;
    else if (has_mat_version(contents, 1))
        *format = FORMAT_MAT_5;
    else if (has_mat_version(contents, 2))
        *format = FORMAT_MAT_73;
    else if (starts_with(contents, "%%MatrixMarket") ||
             starts_with(contents, "\357\273\277%%MatrixMarket"))
        *format = FORMAT_MATRIX_MARKET;
    else
        *format = FORMAT_DELIMITED;
    return *format != FORMAT_DELIMITED || check_may_be_text(path, contents, error);
}

static bool read_chunk(gzFile file, buffer *contents, GError **error)
{
    if (!buffer_reserve(contents, CHUNK_BYTES + 1, error))
        return false;
    int count = gzread(file, contents->data + contents->size, CHUNK_BYTES);
    int cause = errno;
    int status = Z_OK;
    gzerror(file, &status);
    if (status == Z_ERRNO)
        return FAIL(error, "%s", g_strerror(cause));
    if (status != Z_OK || count < 0)
        return FAIL(error, "the gzip data is %s", status == Z_BUF_ERROR ? "truncated" : "damaged");
    contents->size += (size_t)count;
    contents->data[contents->size] = '\0';
    return true;
}

/* Checked while reading, so that an endless line is refused before it fills the memory. */
static bool check_lines(const buffer *contents, size_t from, size_t *line_start, GError **error)
{
    for (size_t at = from; at < contents->size; at++) {
        if (contents->data[at] == '\n' || contents->data[at] == '\r')
            *line_start = at + 1;
        else if (at - *line_start >= (size_t)MAX_LINE_MIB << 20)
            return FAIL(error, "a line is longer than the limit of %d MiB", MAX_LINE_MIB);
    }
    return true;
}

static bool read_rest(gzFile file, bool is_text, buffer *contents, GError **error)
{
    size_t line_start = 0;
    size_t checked = 0;
    while (!gzeof(file)) {
        if (!read_chunk(file, contents, error) ||
            (is_text && !check_lines(contents, checked, &line_start, error)))
            return false;
        checked = contents->size;
    }
    return true;
}

static bool read_open_file(const char *path, gzFile file, buffer *contents, file_format *format,
                           GError **error)
{
    if (!read_chunk(file, contents, error) || !recognise(path, contents, format, error))
        return false;
    struct stat status;
    bool is_plain = gzdirect(file) && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    if (*format == FORMAT_DELIMITED || *format == FORMAT_MATRIX_MARKET)
        return read_rest(file, true, contents, error);
    if (*format != FORMAT_NPY && !is_plain)
        return FAIL(error, "a .mat file cannot be gzipped or come through a pipe");
    if (*format == FORMAT_MAT_73)
        return true;
    /* An array is used where it is read, so it gets just the room that it needs. */
    if (is_plain && !gzeof(file) &&
        !buffer_reserve(contents, (size_t)status.st_size + CHUNK_BYTES, error))
        return false;
    return read_rest(file, false, contents, error);
}

bool contents_read(const char *path, buffer *contents, file_format *format, GError **error)
{
    gzFile file = gzopen(path, "rbe");
    if (!file)
        return FAIL(error, "%s", g_strerror(errno));
    bool done = read_open_file(path, file, contents, format, error);
    gzclose(file);
    return done;
}
