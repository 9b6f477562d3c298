#include "audit/score/scorer.h"

#include "kernels/products.h"

#include <math.h>

#define GOLDEN_RATIO 0.6180339887

/* For each unit of a sketch, shared out among the columns. They are coarse enough that a row which
 * went through a text file stays in its fold, and fine enough that a tight cluster lies in all. */
#define STRIPES 512

uint8_t cg_fold_of(const cg_points sketches[2], int64_t row)
{
    const double stripes = STRIPES / (double)(sketches[0].columns + sketches[1].columns);
    double sum = 0;
    double weight = 0;
    for (int side = 0; side < 2; side++)
        for (int64_t c = 0; c < sketches[side].columns; c++) {
            weight += weight + GOLDEN_RATIO < 1 ? GOLDEN_RATIO : GOLDEN_RATIO - 1;
            sum += stripes * (weight - 0.5) * cg_point(&sketches[side], row)[c];
        }
    return (uint8_t)fmin(CG_FOLDS - 1, CG_FOLDS * (sum - floor(sum)));
}

float cg_gaussian_log_ratio(const float *a, const float *b, const float *correlations,
                            int64_t count)
{
    float sum = 0;
    double determinant = 1;
    for (int64_t c = 0; c < count; c++) {
        const float r = correlations[c];
        sum += (2 * r * a[c] * b[c] - r * r * (a[c] * a[c] + b[c] * b[c])) / (1 - r * r);
        determinant *= 1 - r * r;
    }
    return (sum - (float)log(determinant)) / 2;
}

void cg_map_to_variates(const cg_device *device, const cg_scorer *scorer, int fold, int side,
                        const cg_points *inputs, float *variates)
{
    const cg_fold_side *s = &scorer->folds[fold].sides[side];
    const int64_t count = scorer->variates;
    cg_row_products(device, inputs->rows, count, inputs->columns, inputs->values, s->map, variates);
    for (float *row = variates; row < variates + inputs->rows * count; row += count)
        device->kernels->combine(row, 1, row, -1, s->origin, count);
}

static void fold_fields(cg_archive *archive, const cg_scorer *scorer, cg_fold_model *m,
                        const cg_reading *const sides[2])
{
    const int64_t variates = scorer->variates;
    cg_archive_integer(archive, &m->components, 1, CG_MAX_MIXED);
    cg_archive_integer(archive, &m->prototypes, 0, CG_MAX_PROTOTYPES);
    CG_ARCHIVE_TABLE(archive, m->log_heights, 1, m->components);
    for (int side = 0; side < 2; side++) {
        cg_fold_side *s = &m->sides[side];
        CG_ARCHIVE_TABLE(archive, s->map, variates,
                         cg_part_width(sides[side], scorer->inputs[side]));
        CG_ARCHIVE_TABLE(archive, s->origin, 1, variates);
        CG_ARCHIVE_TABLE(archive, s->whiteners, 2 * variates * (variates + 1),
                         cg_whitening_of(m, variates, side).lanes);
        CG_ARCHIVE_TABLE(archive, s->log_heights, 1, m->components);
        CG_ARCHIVE_TABLE(archive, s->prototypes, m->prototypes,
                         cg_part_width(sides[side], CG_SKETCH));
    }
}

void cg_scorer_fields(cg_archive *archive, cg_scorer *scorer, const cg_reading *const sides[2])
{
    cg_archive_integer(archive, &scorer->variates, 1, CG_MAX_VARIATES);
    for (int side = 0; side < 2; side++)
        cg_archive_integer(archive, &scorer->inputs[side], CG_SKETCH,
                           cg_part_width(sides[side], CG_COLUMNS) > 0 ? CG_COLUMNS : CG_SKETCH);
    CG_ARCHIVE_TABLE(archive, scorer->correlations, 1, scorer->variates);
    for (int fold = 0; fold < CG_FOLDS; fold++)
        fold_fields(archive, scorer, &scorer->folds[fold], sides);
}
