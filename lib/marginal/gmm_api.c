/* The GMM as a handle of its own. */
#include "core/abi.h"
#include "core/error.h"
#include "core/matrix.h"
#include "core/numbers.h"
#include "marginal/gmm.h"

#include <float.h>
#include <inttypes.h>

struct corregen_gmm {
    cg_arena arena;
    cg_gmm core;
    int64_t max_rows;
    float *points; /* untouched while the host's are plain float32 */
    float *sample_weights;
    bool fitted;
};

static corregen_status set_up(corregen_gmm *gmm, const cg_settings *settings, int32_t components,
                              int64_t columns)
{
    cg_device device;
    CG_TRY(cg_device_init(&device, settings));
    gmm->points = CG_NEW_TABLE(&gmm->arena, float, gmm->max_rows, columns);
    gmm->sample_weights = CG_NEW(&gmm->arena, float, gmm->max_rows);
    cg_gmm_allocate(&gmm->core, &device, settings, components, gmm->max_rows, columns, &gmm->arena);
    return cg_arena_status(&gmm->arena);
}

corregen_status corregen_gmm_create(const corregen_settings *settings, int32_t components,
                                    int64_t max_rows, int64_t columns,
                                    const corregen_allocator *allocator, corregen_gmm **gmm)
{
    CG_CLEAR_OUTPUT(gmm);
    CG_TRY(cg_check_count(components, 1, CORREGEN_MAX_CLUSTERS, "components"));
    CG_TRY(cg_check_count(max_rows, 1, CORREGEN_MAX_ROWS, "max_rows"));
    CG_TRY(cg_check_count(columns, 1, CORREGEN_MAX_COLUMNS, "columns"));
    corregen_status status = CORREGEN_OK;
    corregen_gmm *made = cg_handle_create(allocator, sizeof *made, &status);
    if (!made)
        return status;
    made->max_rows = max_rows;
    const cg_settings values = cg_settings_values(settings);
    status = set_up(made, &values, components, columns);
    *gmm = cg_handle_keep(made, status);
    return status;
}

void corregen_gmm_free(corregen_gmm *gmm)
{
    if (gmm)
        cg_arena_free(&gmm->arena);
}

static corregen_status read_points(corregen_gmm *gmm, const corregen_matrix *hosts,
                                   cg_points *points)
{
    corregen_matrix matrix;
    CG_TRY(
        cg_matrix_import_shaped(&matrix, hosts, "the points", 1, gmm->max_rows, gmm->core.columns));
    CG_TRY(cg_matrix_check_finite(&matrix, "the points"));
    *points = (cg_points){cg_matrix_floats(&matrix, gmm->points), matrix.rows, matrix.columns};
    return CORREGEN_OK;
}

static corregen_status read_start(const cg_gmm *core, const corregen_matrix *hosts,
                                  const char *name, float *values)
{
    corregen_matrix matrix;
    CG_TRY(cg_matrix_import_shaped(&matrix, hosts, name, core->components, core->components,
                                   core->columns));
    CG_TRY(cg_matrix_check_finite(&matrix, name));
    cg_matrix_copy(&matrix, values);
    return CORREGEN_OK;
}

static corregen_status start(cg_gmm *core, const cg_points *points, const corregen_matrix *means,
                             const corregen_matrix *variances)
{
    /* The variances first: the host may be handing back those of the latest report. */
    if (variances)
        CG_TRY(read_start(core, variances, "start_variances", core->precisions));
    cg_gmm_reset(core);
    for (int64_t i = 0; variances && i < core->components * core->columns; i++) {
        if (core->precisions[i] < FLT_MIN)
            return CG_FAIL(CORREGEN_ERROR_DATA,
                           "start_variances, row %" PRId64 ", column %" PRId64 " is not positive",
                           i / core->columns, i % core->columns);
        core->variances[i] = core->precisions[i];
    }
    if (means)
        return read_start(core, means, "start_means", core->means);
    cg_gmm_seed_means(core, points,
                      cg_random_stream((uint64_t)core->settings.seed, CG_RANDOM_GMM, 0));
    return CORREGEN_OK;
}

corregen_status corregen_gmm_fit(corregen_gmm *gmm, const corregen_matrix *points,
                                 const corregen_matrix *start_means,
                                 const corregen_matrix *start_variances,
                                 corregen_gmm_report *report)
{
    CG_REQUIRE(gmm);
    cg_points rows;
    CG_TRY(read_points(gmm, points, &rows));
    if (rows.rows < gmm->core.components)
        return CG_FAIL(CORREGEN_ERROR_DATA, "cannot fit %" PRId64 " components to %" PRId64 " rows",
                       gmm->core.components, rows.rows);
    gmm->fitted = false;
    CG_TRY(start(&gmm->core, &rows, start_means, start_variances));
    for (cg_gmm_begin_fit(&gmm->core); cg_gmm_wants_round(&gmm->core);)
        CG_TRY(cg_gmm_run_round(&gmm->core, &rows));
    cg_gmm_end_fit(&gmm->core, &rows, NULL);
    gmm->fitted = true;
    return report ? CG_EXPORT(report, &gmm->core.report) : CORREGEN_OK;
}

corregen_status corregen_gmm_predict(corregen_gmm *gmm, const corregen_matrix *points,
                                     int32_t *component, float *sample_weights)
{
    CG_REQUIRE(gmm);
    if (!gmm->fitted)
        return CG_FAIL(CORREGEN_ERROR_STATE, "the mixture has not been fitted");
    cg_points rows;
    CG_TRY(read_points(gmm, points, &rows));
    cg_gmm_predict(&gmm->core, &rows, component, sample_weights);
    return CORREGEN_OK;
}

corregen_status corregen_gmm_update_weights(corregen_gmm *gmm, const corregen_matrix *points,
                                            int32_t first, float *stored)
{
    CG_REQUIRE(gmm);
    CG_REQUIRE(points);
    CG_REQUIRE(stored);
    const float *fresh = gmm->sample_weights;
    CG_TRY(corregen_gmm_predict(gmm, points, NULL, gmm->sample_weights));
    const float mean = cg_mean_weight(fresh, points->rows);
    for (int64_t i = 0; i < points->rows; i++)
        stored[i] = first ? mean : cg_moved_weight(&gmm->core.settings, stored[i], fresh[i]);
    return CORREGEN_OK;
}
