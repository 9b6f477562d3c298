#include "audit/pair_model.h"

#include "core/numbers.h"
#include "kernels/blas.h"
#include "kernels/rows.h"

#define TIE 1e-5F

void cg_kernel_values(const cg_device *device, const cg_pair_side *side, int64_t landmarks,
                      const float *x, int64_t rows, float *values)
{
    const cg_kernels *kernels = device->kernels;
    cg_product(device, CG_ABT, rows, landmarks, side->columns, x, side->landmarks, values);
    for (int64_t i = 0; i < rows; i++, x += side->columns, values += landmarks) {
        kernels->combine(values, 2, values, -1, side->squares, landmarks);
        kernels->exp(values, values, kernels->dot(x, x, side->columns), (float)(1 / side->width),
                     landmarks);
        kernels->combine(values, 1, values, -1, side->mean, landmarks);
    }
}

void cg_pair_variates(const cg_device *device, const cg_pair_model *model, int side, const float *x,
                      int64_t rows, float *scratch, float *variates)
{
    cg_kernel_values(device, &model->sides[side], model->landmarks, x, rows, scratch);
    cg_product(device, CG_ABT, rows, CG_ALL_VARIATES, model->landmarks, scratch,
               model->sides[side].map, variates);
    cg_unit_rows(device->kernels, variates, rows * CG_FOLDS, CG_VARIATES, variates, NULL);
}

/* Ties count half, so that a view that says nothing ranks in the middle and not at the top. */
static uint16_t rank_among(const float *scores, int64_t count, float own)
{
    int32_t halves = 0;
#pragma omp simd reduction(+ : halves)
    for (int64_t j = 0; j < count; j++)
        halves += (scores[j] > own + TIE) + (scores[j] > own - TIE);
    return (uint16_t)(halves / 2);
}

void cg_pair_ranks(const cg_device *device, const cg_pair_model *model, float *const variates[2],
                   const uint8_t *folds, int64_t rows, float *scratch, uint16_t *ranks)
{
    float *queries = scratch;
    float *scores = scratch + rows * CG_VARIATES;
    for (int fold = 0; fold < CG_FOLDS; fold++) {
        if (!memchr(folds, fold, (size_t)rows))
            continue;
        for (int64_t i = 0; i < rows; i++)
            cg_copy(queries + i * CG_VARIATES,
                    variates[0] + i * CG_ALL_VARIATES + fold * CG_VARIATES, CG_VARIATES);
        cg_product(device, CG_ABT, rows, model->rivals, CG_VARIATES, queries,
                   model->rival_variates + fold * model->rivals * CG_VARIATES, scores);
        for (int64_t i = 0; i < rows; i++) {
            if (folds[i] != fold)
                continue;
            const float own = device->kernels->dot(
                queries + i * CG_VARIATES, variates[1] + i * CG_ALL_VARIATES + fold * CG_VARIATES,
                CG_VARIATES);
            ranks[i] = rank_among(scores + i * model->rivals, model->rivals, own);
        }
    }
}

static void side_fields(cg_archive *archive, cg_pair_side *side, int64_t landmarks, int64_t columns)
{
    cg_archive_integer(archive, &side->columns, columns, columns);
    cg_archive_real(archive, &side->width);
    if (!(side->width > 0))
        cg_archive_refuse(archive, "a kernel's width is not positive");
    CG_ARCHIVE_TABLE(archive, side->landmarks, landmarks, columns);
    CG_ARCHIVE_TABLE(archive, side->squares, 1, landmarks);
    CG_ARCHIVE_TABLE(archive, side->mean, 1, landmarks);
    CG_ARCHIVE_TABLE(archive, side->map, CG_ALL_VARIATES, landmarks);
}

void cg_pair_model_fields(cg_archive *archive, cg_pair_model *model, int64_t first_columns,
                          int64_t second_columns)
{
    cg_archive_integer(archive, &model->landmarks, 0, CG_MAX_LANDMARKS);
    if (model->landmarks == 0)
        return;
    cg_archive_integer(archive, &model->rivals, 1, CG_MAX_RIVALS);
    side_fields(archive, &model->sides[0], model->landmarks, first_columns);
    side_fields(archive, &model->sides[1], model->landmarks, second_columns);
    CG_ARCHIVE_TABLE(archive, model->rival_variates, model->rivals, CG_ALL_VARIATES);
}
