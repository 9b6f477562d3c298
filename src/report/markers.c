#include "report/budget.h"
#include "report/figures.h"
#include "report/text.h"

#include <math.h>
#include <stdlib.h>

enum {
    MARKERS_SHOWN = 5,
    BYTES_PER_MARKER = 100 /* without its name */
};

static int compare_columns(const void *a, const void *b)
{
    return *(const int32_t *)a - *(const int32_t *)b;
}

/* NaN where it was not measured. */
static double cell(const corregen_matrix *matrix, int64_t row, int64_t column)
{
    if (matrix->present && !matrix->present[row])
        return NAN;
    int64_t at = row * matrix->row_stride + column * matrix->column_stride;
    if (matrix->kind == CORREGEN_CSR) {
        const int32_t wanted = (int32_t)column;
        size_t count = (size_t)(matrix->row_starts[row + 1] - matrix->row_starts[row]);
        const int32_t *entry =
            count == 0 ? NULL
                       : bsearch(&wanted, matrix->column_indices + matrix->row_starts[row], count,
                                 sizeof wanted, compare_columns);
        if (!entry)
            return 0;
        at = entry - matrix->column_indices;
    }
    return matrix->type == CORREGEN_FLOAT64 ? ((const double *)matrix->values)[at]
                                            : ((const float *)matrix->values)[at];
}

/* A letter for each sample on the map, from 'A' to 'Z', or '-' for no value. The scale reaches only
 * as far beyond the two means as they are apart, so that an outlier does not flatten it. */
static json_t *levels_json(const dataset_view *view, const void *mapped_rows, cluster_marker found,
                           const selection *chosen)
{
    corregen_matrix matrix = view->matrix;
    matrix.values = mapped_rows ? mapped_rows : matrix.values;
    if (!matrix.values)
        return json_null();
    g_autofree double *values = g_new0(double, chosen->mapped);
    double low = INFINITY;
    double high = -INFINITY;
    for (int64_t i = 0; i < chosen->mapped; i++) {
        values[i] = cell(&matrix, mapped_rows ? i : chosen->rows[i], found.feature);
        if ((float)values[i] == (float)view->gaps.missing_value)
            values[i] = NAN;
        low = fmin(low, values[i]);
        high = fmax(high, values[i]);
    }
    double gap = fabs(found.mean_inside - found.mean_outside);
    low = fmax(low, fmin(found.mean_inside, found.mean_outside) - gap);
    high = fmin(high, fmax(found.mean_inside, found.mean_outside) + gap);
    if (!(low < high))
        return json_null();

    g_autofree char *letters = g_new0(char, chosen->mapped + 1);
    for (int64_t i = 0; i < chosen->mapped; i++) {
        double share = CLAMP((values[i] - low) / (high - low), 0, 1);
        letters[i] = (char)(isnan(share) ? '-' : 'A' + (int)(0.5 + share * ('Z' - 'A')));
    }
    return json_pack("{s:f, s:f, s:s}", "low", low, "high", high, "letters", letters);
}

static json_t *mean_json(double mean)
{
    return isfinite(mean) ? json_real(mean) : json_null();
}

static json_t *feature_json(const dataset_view *view, int64_t feature)
{
    return view->features ? short_name_json(view->features[feature]) : json_integer(feature);
}

/* Every cluster gets its strongest markers before any gets a weaker one. */
json_t *markers_json(const report_sources *sources, const selection *chosen)
{
    const findings *found = sources->found;
    json_t *markers = json_array();
    int64_t table_room = MARKER_TABLE_BYTES;
    int64_t level_room = MARKER_LEVEL_BYTES;
    g_autoptr(GPtrArray) mapped_rows = g_ptr_array_new_with_free_func(g_free);
    for (const dataset_view *view = sources->input->views;
         view < sources->input->views + found->views; view++)
        g_ptr_array_add(mapped_rows, sources->read_rows && found->markers.count > 0
                                         ? sources->read_rows(view, chosen->rows, chosen->mapped)
                                         : NULL);
    for (int64_t rank = 0; rank < MIN(found->markers.count, MARKERS_SHOWN); rank++)
        for (int32_t view = 0; view < found->views; view++)
            for (int32_t cluster = 0; cluster < sources->clusters && table_room > 0; cluster++) {
                cluster_marker next = findings_marker(found, cluster, view, rank);
                if (next.feature < 0)
                    continue;
                const dataset_view *input = &sources->input->views[view];
                json_t *name = feature_json(input, next.feature);
                table_room -= BYTES_PER_MARKER;
                table_room -= json_is_string(name) ? page_bytes(json_string_value(name)) : 0;
                level_room -= chosen->mapped + BYTES_PER_MARKER;
                json_t *levels = level_room >= 0
                                     ? levels_json(input, mapped_rows->pdata[view], next, chosen)
                                     : NULL;
                json_array_append_new(markers, json_pack("[i, i, o, o, o, o, o?]", cluster, view,
                                                         name, number_json(next.effect, 2),
                                                         mean_json(next.mean_inside),
                                                         mean_json(next.mean_outside), levels));
            }
    return markers;
}
