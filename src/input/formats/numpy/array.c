#include "input/formats/numpy/array.h"

#include "input/table/labels.h"

#include <inttypes.h>

enum {
    VERSION_OFFSET = 6,
    LENGTH_OFFSET = 8,
    MAX_HEADER_BYTES = 65535,
    UCS4_BYTES = 4
};

/* ---- The header ----------------------------------------------------------------------------- */

/* The first group that `pattern` captures in the header, or NULL. */
static char *find_field(const char *header, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, header, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

bool npy_is_text(element_type type)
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
                           "astype(str) for text");
    guint64 size = 0;
    bool has_size = g_ascii_string_to_unsigned(text + 2, 10, 1, G_MAXUINT16, &size, NULL);
    *type = (element_type){.kind = text[1],
                           .size = text[1] == 'U' ? size * UCS4_BYTES : size,
                           .swapped = text[0] == (G_BYTE_ORDER == G_BIG_ENDIAN ? '<' : '>')};
    if (!has_size || !(element_is_real(*type) || npy_is_text(*type)))
        return FAIL(error, "the type %.20s does not hold real numbers", text);
    return true;
}

static bool refuse_rank(int rank, GError **error)
{
    return FAIL(error, "the array has %d dimensions; reshape it to samples x columns", rank);
}

static bool parse_shape(const char *header, npy_array *array, GError **error)
{
    g_autofree char *text = find_field(header, "'shape' *: *\\(([0-9L, ]*)\\)");
    if (!text)
        return FAIL(error, "the .npy header is damaged: it has no shape");
    /* Python 2 wrote an L after each size. */
    g_auto(GStrv) words = g_strsplit_set(text, "L, ", -1);
    for (int i = 0; i < NPY_MAX_RANK; i++)
        array->sizes[i] = 1;
    array->rank = 0;
    array->count = 1;
    for (char **word = words; *word; word++) {
        gint64 size = 0;
        if (!**word)
            continue;
        if (!g_ascii_string_to_signed(*word, 10, 0, G_MAXINT64 / MAX(array->count, 1), &size, NULL))
            return FAIL(error, "the size %.40s is over the limit", *word);
        if (array->rank < NPY_MAX_RANK)
            array->sizes[array->rank] = size;
        array->rank++;
        array->count *= size;
    }
    return array->rank <= NPY_MAX_RANK || refuse_rank(array->rank, error);
}

bool npy_parse_header(const buffer *contents, npy_array *array, GError **error)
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
    array->column_major = order[0] == 'T';
    array->elements = contents->data + start + length;
    return parse_type(header, &array->type, error) && parse_shape(header, array, error);
}

bool npy_check_length(const buffer *contents, const npy_array *array, GError **error)
{
    size_t bytes = contents->size - (size_t)(array->elements - contents->data);
    size_t count = (size_t)array->count;
    size_t size = array->type.size;
    if (bytes / size < count)
        return FAIL(error, "the file is truncated: it claims %zu values and holds %zu", count,
                    bytes / size);
    return bytes == count * size ||
           FAIL(error, "%zu bytes follow the array; save one array in each file",
                bytes - count * size);
}

/* ---- The elements --------------------------------------------------------------------------- */

double npy_number(const npy_array *array, int64_t i, int64_t j, int64_t k)
{
    const int64_t *sizes = array->sizes;
    int64_t index =
        array->column_major ? (k * sizes[1] + j) * sizes[0] + i : (i * sizes[1] + j) * sizes[2] + k;
    return element_at(array->type, array->elements, (size_t)index);
}

/* NULL and an error if the element is not Unicode. */
static char *text_at(const npy_array *array, int64_t index, GError **error)
{
    element_type type = array->type;
    char number[ELEMENT_TEXT_BYTES];
    if (!npy_is_text(type))
        return g_strdup(element_text(type, array->elements, (size_t)index, number));
    const char *element = array->elements + (size_t)index * type.size;
    if (type.kind == 'S')
        return g_strndup(element, type.size);
    bool is_big = type.swapped != (G_BYTE_ORDER == G_BIG_ENDIAN);
    char *text = g_convert(element, (gssize)type.size, "UTF-8", is_big ? "UTF-32BE" : "UTF-32LE",
                           NULL, NULL, NULL);
    if (!text)
        error_set(error, TOOL_ERROR_FAILED, "element %" PRId64 " is not Unicode text", index);
    return text;
}

GStrv npy_texts(const npy_array *array, GError **error)
{
    g_auto(GStrv) texts = allocate(array->count + 1, sizeof *texts, error);
    for (int64_t i = 0; texts && i < array->count; i++)
        if (!(texts[i] = text_at(array, i, error)))
            return NULL;
    return g_steal_pointer(&texts);
}

static bool check_rank(const npy_array *array, GError **error)
{
    return array->rank == 1 || array->rank == 2 || refuse_rank(array->rank, error);
}

bool npy_check_view(const npy_array *array, GError **error)
{
    return check_rank(array, error) &&
           (!npy_is_text(array->type) ||
            FAIL(error, "the array holds text, which only --labels takes"));
}

bool npy_fill_view(const npy_array *array, buffer *contents, bool transpose, table *view,
                   GError **error)
{
    if (!npy_check_view(array, error))
        return false;
    dense_array dense = {array->type, array->elements, array->sizes[0], array->sizes[1],
                         array->column_major};
    if (transpose && array->rank == 2) {
        dense = dense_array_transposed(dense);
        g_string_append(view->reading, ", samples in columns");
    }
    return table_set_dense(view, dense, g_steal_pointer(&contents->data), error);
}

bool npy_fill_labels(const npy_array *array, table *labels, GError **error)
{
    if (!check_rank(array, error) || !check_label_shape(array->sizes[0], array->sizes[1], error) ||
        !check_shape(array->count, 1, error) || !table_start_labels(labels, array->count, error))
        return false;
    for (int64_t row = 0; row < array->count; row++) {
        g_autofree char *text = text_at(array, row, error);
        if (!text || !table_set_label(labels, row, text, error))
            return false;
    }
    return true;
}
