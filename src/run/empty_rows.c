#include "run/empty_rows.h"

#include "input/table/cells.h"

#include <math.h>

static bool empty_means_absent(const corregen_settings *settings, int32_t view)
{
    char text[CORREGEN_SETTING_CAPACITY] = "";
    corregen_settings_get(settings, "empty_rows", text, sizeof text);
    g_auto(GStrv) choices = g_strsplit(text, ",", -1);
    return g_str_equal(choices[g_strv_length(choices) > 1 ? view : 0], "absent");
}

static bool is_empty(const corregen_matrix *matrix, int64_t row)
{
    row_span span = span_of(matrix, row);
    for (int64_t i = 0; i < span.count; i++) {
        double value = span_value(matrix, span, i);
        if (value != 0 && !isnan(value))
            return false;
    }
    return true;
}

int64_t count_empty_rows(const dataset *input, int32_t view, const corregen_settings *settings)
{
    if (!empty_means_absent(settings, view))
        return 0;
    const corregen_matrix *matrix = &input->views[view].matrix;
    int64_t count = 0;
    for (int64_t row = 0; row < matrix->rows; row++)
        count += (!matrix->present || matrix->present[row]) && is_empty(matrix, row);
    return count;
}
