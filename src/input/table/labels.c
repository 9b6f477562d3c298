#include "input/table/labels.h"

#include "input/table/cells.h"
#include "input/table/names.h"

#include <inttypes.h>
#include <math.h>

bool table_start_labels(table *self, int64_t rows, GError **error)
{
    self->matrix.rows = rows;
    self->labels = table_allocate(self, rows, sizeof *self->labels, error);
    return self->labels != NULL;
}

bool table_set_label(table *self, int64_t row, const char *text, GError **error)
{
    if (!g_utf8_validate(text, -1, NULL))
        return FAIL(error, "the label \"%.40s\" is not UTF-8", text);
    bool is_missing = !*text || g_str_equal(text, "NA") || g_ascii_strcasecmp(text, "nan") == 0;
    self->labels[row] = is_missing ? NULL : g_string_chunk_insert_const(self->strings, text);
    return true;
}

void table_set_element_label(table *self, int64_t row, element_type type, const void *elements,
                             size_t index)
{
    char text[ELEMENT_TEXT_BYTES];
    element_text(type, elements, index, text);
    self->labels[row] = *text ? g_string_chunk_insert_const(self->strings, text) : NULL;
}

void table_set_numeric_label(table *self, int64_t row, double value)
{
    table_set_element_label(self, row, FLOAT64_ELEMENTS, &value, 0);
}

void table_take_labels_as_batches(table *self)
{
    self->batches = g_steal_pointer(&self->labels);
}

bool check_label_shape(int64_t rows, int64_t columns, GError **error)
{
    return rows == 1 || columns == 1 ||
           FAIL(error, "labels must be one row or one column, not %" PRId64 " x %" PRId64, rows,
                columns);
}

bool table_convert_to_labels(table *self, GError **error)
{
    const corregen_matrix numbers = self->matrix;
    if (!check_label_shape(numbers.rows, numbers.columns, error) ||
        !table_start_labels(self, numbers.rows * numbers.columns, error))
        return false;
    self->matrix.columns = 0;
    if (numbers.kind == CORREGEN_CSR)
        for (int64_t row = 0; row < self->matrix.rows; row++)
            table_set_numeric_label(self, row, 0);
    for (int64_t row = 0; row < numbers.rows; row++) {
        row_span span = span_of(&numbers, row);
        for (int64_t i = 0; i < span.count; i++) {
            int64_t sample = row + span_column(&numbers, span, i);
            double value = span_value(&numbers, span, i);
            if (fabs(value) >= 0x1p53)
                return FAIL(error,
                            "label %" PRId64 " is too large for this format to keep apart from "
                            "its neighbours; save the labels as CSV or .npy",
                            sample);
            table_set_numeric_label(self, sample, value);
        }
    }
    return true;
}

bool labels_look_like_classes(const table *labels)
{
    g_autoptr(GHashTable) classes = g_hash_table_new(NULL, NULL);
    for (int64_t row = 0; row < labels->matrix.rows; row++) {
        const char *label = labels->labels[row];
        if (!label || !g_hash_table_add(classes, (void *)label))
            continue;
        char *end = NULL;
        double number = g_ascii_strtod(label, &end);
        if ((!*end && number != floor(number)) ||
            g_hash_table_size(classes) > CORREGEN_MAX_CLUSTERS)
            return false;
    }
    guint count = g_hash_table_size(classes);
    return count > 0 && (count < labels->matrix.rows || name_suggests_labels(labels->name));
}
