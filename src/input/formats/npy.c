#include "input/formats/npy.h"

#include "input/table/dense.h"
#include "input/table/labels.h"

#include <inttypes.h>

enum {
    VERSION_OFFSET = 6,
    LENGTH_OFFSET = 8,
    MAX_HEADER_BYTES = 65535,
    UCS4_BYTES = 4
};

typedef struct npy_array {
    dense_array dense;
    bool is_vector;
} npy_array;

/* The first group that `pattern` captures in the header, or NULL. */
static char *find_field(const char *header, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, header, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static bool is_text(element_type type)
{
    return type.kind == 'U' || type.kind == 'S';
}

static bool parse_type(const char *header, element_type *type, GError **error)
{
    g_autofree char *text = find_field(header, "'descr' *: *'([<>|=][a-zA-Z][^']*)'");
    if (!text)
        return FAIL(error, "the array is not of one plain type; save it with astype(float)");
    if (text[1] == 'O')
        return FAIL(error, "the array holds Python objects; save it with astype(float), or "
                           "astype(str) for labels");
    guint64 size = 0;
    bool has_size = g_ascii_string_to_unsigned(text + 2, 10, 1, G_MAXUINT16, &size, NULL);
    *type = (element_type){.kind = text[1],
                           .size = text[1] == 'U' ? size * UCS4_BYTES : size,
                           .swapped = text[0] == (G_BYTE_ORDER == G_BIG_ENDIAN ? '<' : '>')};
    if (!has_size || !(element_is_real(*type) || is_text(*type)))
        return FAIL(error, "the type %.20s does not hold real numbers", text);
    return true;
}

static bool parse_shape(const char *header, npy_array *array, GError **error)
{
    g_autofree char *text = find_field(header, "'shape' *: *\\(([0-9L, ]*)\\)");
    if (!text)
        return FAIL(error, "the .npy header is damaged: it has no shape");
    /* Python 2 wrote an L after each size. */
    g_auto(GStrv) words = g_strsplit_set(text, "L, ", -1);
    gint64 sizes[2] = {1, 1};
    int rank = 0;
    for (char **word = words; *word; word++) {
        if (!**word)
            continue;
        if (rank < 2 && !g_ascii_string_to_signed(*word, 10, 0, G_MAXINT64, &sizes[rank], NULL))
            return FAIL(error, "the size %.40s is over the limit", *word);
        rank++;
    }
    if (rank < 1 || rank > 2)
        return FAIL(error, "the array has %d dimensions; reshape it to samples x columns", rank);
    array->dense.rows = sizes[0];
    array->dense.columns = sizes[1];
    array->is_vector = rank == 1;
    return true;
}

static bool parse_header(const buffer *contents, npy_array *array, GError **error)
{
    if (contents->size < LENGTH_OFFSET + sizeof(uint32_t))
        return FAIL(error, "the file is truncated in its header");
    int version = (uint8_t)contents->data[VERSION_OFFSET];
    if (version < 1 || version > 3)
        return FAIL(error, "version %d of the .npy format is unknown", version);
    element_type length_type = {'u', version == 1 ? 2 : 4, G_BYTE_ORDER == G_BIG_ENDIAN};
    size_t start = LENGTH_OFFSET + length_type.size;
    size_t length = (size_t)element_at(length_type, contents->data + LENGTH_OFFSET, 0);
    if (length > MAX_HEADER_BYTES)
        return FAIL(error, "the header is longer than the limit of %d bytes", MAX_HEADER_BYTES);
    if (length > contents->size - start)
        return FAIL(error, "the file is truncated in its header");

    g_autofree char *header = g_strdelimit(g_strndup(contents->data + start, length), "\"", '\'');
    g_autofree char *order = find_field(header, "'fortran_order' *: *(True|False)");
    if (!order)
        return FAIL(error, "the .npy header is damaged: it has no fortran_order");
    array->dense.column_major = order[0] == 'T';
    array->dense.elements = contents->data + start + length;
    return parse_type(header, &array->dense.type, error) && parse_shape(header, array, error);
}

/* The shape is within the limits, so the count cannot overflow. */
static bool check_length(const buffer *contents, dense_array array, GError **error)
{
    size_t bytes = contents->size - (size_t)((const char *)array.elements - contents->data);
    size_t count = (size_t)(array.rows * array.columns);
    if (bytes / array.type.size < count)
        return FAIL(error,
                    "the file is truncated: it claims %" PRId64 " x %" PRId64
                    " values and holds %zu",
                    array.rows, array.columns, bytes / array.type.size);
    if (bytes > count * array.type.size)
        return FAIL(error, "%zu bytes follow the array; save one array in each file",
                    bytes - count * array.type.size);
    return true;
}

/* NULL if the element is not Unicode. */
static char *text_at(dense_array array, int64_t index)
{
    const char *element = (const char *)array.elements + (size_t)index * array.type.size;
    if (array.type.kind == 'S')
        return g_strndup(element, array.type.size);
    bool is_big = array.type.swapped != (G_BYTE_ORDER == G_BIG_ENDIAN);
    return g_convert(element, (gssize)array.type.size, "UTF-8", is_big ? "UTF-32BE" : "UTF-32LE",
                     NULL, NULL, NULL);
}

static bool read_labels(table *labels, dense_array array, GError **error)
{
    if (!check_label_shape(array.rows, array.columns, error) ||
        !table_start_labels(labels, array.rows * array.columns, error))
        return false;
    for (int64_t row = 0; row < labels->matrix.rows; row++) {
        if (!is_text(array.type)) {
            table_set_element_label(labels, row, array.type, array.elements, (size_t)row);
            continue;
        }
        g_autofree char *text = text_at(array, row);
        if (!text)
            return FAIL(error, "label %" PRId64 " is not Unicode text", row);
        if (!table_set_label(labels, row, text, error))
            return false;
    }
    return true;
}

static bool is_npy(const input_file *file)
{
    return file_starts_with(file, "\223NUMPY");
}

static bool read_npy(reader *input, input_file *file, GError **error)
{
    npy_array parsed = {0};
    if (!file_read_binary(file, error) || !parse_header(&file->bytes, &parsed, error))
        return false;
    bool transpose = input->options->transpose && !input->wants_labels && !parsed.is_vector;
    dense_array array = transpose ? dense_array_transposed(parsed.dense) : parsed.dense;
    if (!check_shape(array.rows, array.columns, error) || !check_length(&file->bytes, array, error))
        return false;

    table *result = reader_add_table(input, NULL, transpose ? ".npy, samples in columns" : ".npy");
    if (input->wants_labels)
        return read_labels(result, array, error);
    if (is_text(array.type))
        return FAIL(error, "the array holds text, which only --labels takes");
    return table_set_dense(result, array, g_steal_pointer(&file->bytes.data), error);
}

const file_format npy_format = {
    .recognises = is_npy,
    .read = read_npy,
    .extension = ".npy",
    .mismatch = "not a .npy file: it lacks NumPy's signature",
};
