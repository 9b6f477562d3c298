/* What a view did not measure. */
#include "core/abi.h"
#include "core/error.h"
#include "core/matrix.h"
#include "core/numbers.h"
#include "data/mask.h"
#include "tables/table.h"

#include <inttypes.h>
#include <math.h>

static corregen_status count(const cg_rows *rows, const char *label, bool masks_empty_rows,
                             corregen_gaps *gaps)
{
    const corregen_matrix *matrix = &rows->matrix;
    gaps->missing_value = matrix->missing_value ? *matrix->missing_value : NAN;
    for (int64_t i = 0; i < rows->count; i++) {
        const int64_t row = rows->places ? rows->places[i] : i;
        cg_row_gaps own = {.nans = matrix->columns};
        if (row >= 0 && (!matrix->present || matrix->present[row]))
            CG_TRY(cg_matrix_count_gaps(matrix, row, label, &own));
        if (own.nans == matrix->columns) {
            gaps->absent_rows++;
            continue;
        }
        gaps->missing_cells += own.nans;
        gaps->coded_cells += own.coded;
        gaps->empty_rows += masks_empty_rows && cg_matrix_row_is_empty(matrix, row);
    }
    return CORREGEN_OK;
}

static corregen_status warn(const corregen_matrix *matrix, const char *label, int view,
                            const corregen_gaps *gaps, const corregen_listener *listener)
{
    const double cells = (double)(matrix->rows - gaps->absent_rows) * (double)matrix->columns;
    if (gaps->missing_cells > 0)
        CG_TRY(cg_warn(listener, CORREGEN_WARNING_MISSING_CELLS, view,
                       "%s: missing cells, which the model fills in: %" PRId64 " (%.3g%%)", label,
                       gaps->missing_cells, 100 * (double)gaps->missing_cells / cells));
    if (gaps->coded_cells > 0)
        CG_TRY(cg_warn(listener, CORREGEN_WARNING_MISSING_VALUE, view,
                       "%s: cells with the value %.7g, which count as missing (the setting "
                       "missing_value): %" PRId64 " (%.3g%%)",
                       label, gaps->missing_value, gaps->coded_cells,
                       100 * (double)gaps->coded_cells / cells));
    if (gaps->empty_rows > 0)
        CG_TRY(cg_warn(listener, CORREGEN_WARNING_EMPTY_ROWS, view,
                       "%s: rows of zeros, which count as not measured and so as absent (the "
                       "setting empty_rows): %" PRId64,
                       label, gaps->empty_rows));
    return CORREGEN_OK;
}

corregen_status corregen_count_gaps(const corregen_table *table, int32_t view,
                                    const corregen_settings *settings,
                                    const corregen_listener *listener, corregen_gaps *gaps)
{
    const cg_settings values = cg_settings_values(settings);
    CG_TRY(cg_check_count(view, 0, CORREGEN_MAX_VIEWS - 1, "the view"));
    cg_table given;
    corregen_matrix matrix;
    CG_TRY(cg_table_import(&given, table, view));
    CG_TRY(cg_matrix_import(&matrix, given.given.matrix, given.given.label));
    cg_matrix_mark_missing(&matrix, cg_missing_value(&values, view));
    corregen_gaps found = {0};
    CG_TRY(count(&(cg_rows){matrix, .count = matrix.rows}, given.given.label,
                 cg_masks_empty_rows(&values, view), &found));
    CG_TRY(warn(&matrix, given.given.label, view, &found, listener));
    return gaps ? CG_EXPORT(gaps, &found) : CORREGEN_OK;
}

corregen_status corregen_data_count_gaps(const corregen_data *data, int32_t view, const char *label,
                                         const corregen_settings *settings,
                                         const corregen_listener *listener, corregen_gaps *gaps)
{
    const cg_settings values = cg_settings_values(settings);
    CG_TRY(cg_data_check_readable(data));
    CG_TRY(cg_check_count(view, 0, data->views - 1, "the view"));
    const corregen_matrix shape = corregen_matrix_of(NULL, data->rows, data->columns[view]);
    cg_table named;
    CG_TRY(
        cg_table_import(&named, &(corregen_table){sizeof(corregen_table), .label = label}, view));
    corregen_gaps found = {0};
    for (int64_t first = 0; first < data->rows; first += CG_READ_ROWS) {
        int64_t places[CG_READ_ROWS];
        cg_rows rows;
        CG_TRY(cg_data_read_run(data, view, first, cg_min(CG_READ_ROWS, data->rows - first), places,
                                &rows));
        cg_matrix_mark_missing(&rows.matrix, cg_missing_value(&values, view));
        CG_TRY(count(&rows, named.given.label, cg_masks_empty_rows(&values, view), &found));
    }
    CG_TRY(warn(&shape, named.given.label, view, &found, listener));
    return gaps ? CG_EXPORT(gaps, &found) : CORREGEN_OK;
}
