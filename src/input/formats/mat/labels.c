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
        table_set_numeric_label(labels, row, mat_number(value, (size_t)row));
    return true;
}

/* The characters of a text array, column by column, or NULL. */
static gunichar *characters_of(const matvar_t *value)
{
    if (!value || value->class_type != MAT_C_CHAR || value->rank != 2 || !value->data)
        return NULL;
    const char *encoding = value->data_type == MAT_T_UTF8 ? "UTF-8"
                           : value->data_size == 1        ? "ISO-8859-1"
                                                          : "UCS-2";
    gsize bytes = 0;
    g_autofree char *characters =
        g_convert(value->data, (gssize)value->nbytes, "WCHAR_T", encoding, NULL, &bytes, NULL);
    bool is_whole = (double)bytes == (double)value->dims[0] * (double)value->dims[1] * 4;
    return is_whole ? (gunichar *)(void *)g_steal_pointer(&characters) : NULL;
}

/* Shorter rows are padded with spaces. */
static bool set_text(table *labels, int64_t row, const gunichar *first, const matvar_t *value)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t column = 0; column < value->dims[1]; column++)
        g_string_append_unichar(text, first[column * value->dims[0]]);
    return table_set_label(labels, row, g_strchomp(text->str), NULL);
}

static bool read_text_rows(const matvar_t *value, table *labels)
{
    g_autofree gunichar *characters = characters_of(value);
    if (!characters || value->dims[1] == 0 ||
        !table_start_labels(labels, (int64_t)value->dims[0], NULL))
        return false;
    for (int64_t row = 0; row < labels->matrix.rows; row++)
        if (!set_text(labels, row, characters + row, value))
            return false;
    return true;
}

static bool read_cell_entry(const matvar_t *entry, table *labels, int64_t row)
{
    if (!entry || entry->nbytes == 0)
        return true;
    if (is_dense(entry) && vector_length(entry) == 1) {
        table_set_numeric_label(labels, row, mat_number(entry, 0));
        return true;
    }
    g_autofree gunichar *characters = characters_of(entry);
    return characters && entry->dims[0] == 1 && set_text(labels, row, characters, entry);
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
