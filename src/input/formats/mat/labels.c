#include "input/formats/mat/labels.h"

#include "input/table/labels.h"
#include "input/table/names.h"

static bool is_dense(const matvar_t *value)
{
    return mat_is_matrix(value) && value->class_type != MAT_C_SPARSE;
}

static size_t vector_length(const matvar_t *value)
{
    bool is_vector = mat_is_matrix(value) && (value->dims[0] == 1 || value->dims[1] == 1);
    return is_vector ? value->dims[0] * value->dims[1] : 0;
}

static bool read_vector(matvar_t *value, table *labels)
{
    if (!is_dense(value))
        return mat_move_to_table(value, false, labels, NULL) &&
               table_convert_to_labels(labels, NULL);
    if (!table_start_labels(labels, (int64_t)vector_length(value), NULL))
        return false;
    for (int64_t row = 0; row < labels->matrix.rows; row++)
        table_set_element_label(labels, row, mat_element_type(value), value->data, (size_t)row);
    return true;
}

/* A text array as one unit for each of its cells, column by column. */
typedef struct text_units {
    buffer bytes;
    size_t size; /* of a unit: 1, 2 or 4, for UTF-8, UTF-16 and UTF-32 */
} text_units;

static void text_units_clear(text_units *units)
{
    buffer_clear(&units->bytes);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(text_units, text_units_clear)

static const char *encoding_of(size_t unit_size)
{
    bool is_big = G_BYTE_ORDER == G_BIG_ENDIAN;
    if (unit_size == 1)
        return "UTF-8";
    return unit_size == 2 ? (is_big ? "UTF-16BE" : "UTF-16LE") : (is_big ? "UTF-32BE" : "UTF-32LE");
}

/* Text stored as UTF-8 has a cell for each byte if it is from Octave, for each 16-bit unit if from
 * MATLAB, and for each character if from SciPy. */
static bool read_units(const matvar_t *value, text_units *units)
{
    if (!value || value->class_type != MAT_C_CHAR || value->rank != 2 || !value->data)
        return false;
    double cells = (double)value->dims[0] * (double)value->dims[1];
    bool is_utf8 = value->data_type == MAT_T_UTF8;
    for (units->size = 1; units->size <= sizeof(gunichar); units->size *= 2) {
        gsize size = value->nbytes;
        g_autofree char *converted =
            is_utf8 && units->size > 1
                ? g_convert(value->data, (gssize)value->nbytes, encoding_of(units->size), "UTF-8",
                            NULL, &size, NULL)
                : g_memdup2(value->data, size);
        if (converted && (double)size == cells * (double)units->size) {
            units->bytes = (buffer){g_steal_pointer(&converted), size, size};
            return true;
        }
    }
    return false;
}

/* Shorter rows are padded with spaces. Bytes that are not UTF-8 are old MATLAB's Latin-1. */
static char *text_of_row(const matvar_t *value, const text_units *units, size_t row)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t column = 0; column < value->dims[1]; column++) {
        const char *unit = units->bytes.data + (column * value->dims[0] + row) * units->size;
        g_string_append_len(line, unit, (gssize)units->size);
    }
    bool is_latin = units->size == 1 && !g_utf8_validate(line->str, -1, NULL);
    char *text = g_convert(line->str, (gssize)line->len, "UTF-8",
                           is_latin ? "ISO-8859-1" : encoding_of(units->size), NULL, NULL, NULL);
    return text ? g_strchomp(text) : NULL;
}

static bool set_text(table *labels, int64_t sample, const matvar_t *value, const text_units *units,
                     size_t row)
{
    g_autofree char *text = text_of_row(value, units, row);
    return text && table_set_label(labels, sample, text, NULL);
}

static bool read_text_rows(const matvar_t *value, table *labels)
{
    g_auto(text_units) units = {0};
    if (!read_units(value, &units) || !table_start_labels(labels, (int64_t)value->dims[0], NULL))
        return false;
    for (int64_t row = 0; row < labels->matrix.rows; row++)
        if (!set_text(labels, row, value, &units, (size_t)row))
            return false;
    return true;
}

static bool read_cell_entry(const matvar_t *entry, table *labels, int64_t row)
{
    if (!entry || entry->nbytes == 0)
        return true;
    if (is_dense(entry) && vector_length(entry) == 1) {
        table_set_element_label(labels, row, mat_element_type(entry), entry->data, 0);
        return true;
    }
    g_auto(text_units) units = {0};
    return read_units(entry, &units) && entry->dims[0] == 1 &&
           set_text(labels, row, entry, &units, 0);
}

static bool read_cell(const matvar_t *cell, table *labels)
{
    size_t length = vector_length(mat_cell(cell, 0));
    if (length > 1) {
        for (size_t i = 1; i < mat_cell_count(cell); i++)
            if (vector_length(mat_cell(cell, i)) != length)
                return false;
        return read_vector(mat_cell(cell, 0), labels);
    }
    if (!table_start_labels(labels, (int64_t)mat_cell_count(cell), NULL))
        return false;
    for (int64_t row = 0; row < labels->matrix.rows; row++)
        if (!read_cell_entry(mat_cell(cell, (size_t)row), labels, row))
            return false;
    return true;
}

/* The samples lie along the longer side. */
static bool read_one_hot(const matvar_t *value, table *labels)
{
    size_t rows = value->dims[0];
    bool is_tall = rows >= value->dims[1];
    if (!table_start_labels(labels, (int64_t)value->dims[!is_tall], NULL))
        return false;
    int64_t ones = 0;
    for (size_t i = 0; i < rows * value->dims[1]; i++) {
        size_t at[2] = {i % rows, i / rows};
        if (mat_number(value, i) == 0)
            continue;
        if (mat_number(value, i) != 1 || labels->labels[at[!is_tall]])
            return false;
        table_set_numeric_label(labels, (int64_t)at[!is_tall], (double)at[is_tall] + 1);
        ones++;
    }
    return ones == labels->matrix.rows;
}

static bool read_any_form(const mat_variable *variable, table *labels)
{
    matvar_t *value = variable->value;
    if (vector_length(value) > 0)
        return read_vector(value, labels);
    if (mat_cell_count(value) > 0)
        return read_cell(value, labels);
    if (is_dense(value))
        return name_suggests_labels(variable->name) && read_one_hot(value, labels);
    return read_text_rows(value, labels);
}

table *mat_labels(const mat_variable *variable)
{
    table *labels = table_new(variable->name);
    if (read_any_form(variable, labels) && labels->matrix.rows > 0)
        return labels;
    table_free(labels);
    return NULL;
}
