/* Fitting a pair model. */
#include "audit/pair_model.h"

#include "core/error.h"
#include "core/numbers.h"
#include "kernels/rows.h"

#include <math.h>

enum {
    LEAST_LANDMARKS = 64,
    MOST_LANDMARKS = 256,
    PAIRS_PER_LANDMARK = 3,
    SPARE_VARIATES = 8,
    PASSES = 2 /* the second weighs each pair by how well it agreed in the first */
};

#define LANDMARK_JITTER 1e-3 /* keeps the landmarks' kernel matrix positive definite in float32 */
#define RIDGE           10
#define LEAST_WEIGHT    0.02F

static void allocate_side(cg_pair_side *side, int64_t landmarks, int64_t columns, cg_arena *arena)
{
    *side = (cg_pair_side){.columns = columns,
                           .landmarks = CG_NEW_TABLE(arena, float, landmarks, columns),
                           .squares = CG_NEW(arena, float, landmarks),
                           .mean = CG_NEW(arena, float, landmarks),
                           .maps = CG_NEW_TABLE(arena, float, CG_VARIATES, landmarks)};
}

/* The width is the mean squared distance between two rows, which are centred. */
static void place_landmarks(const cg_kernels *kernels, const cg_points *x, int64_t landmarks,
                            cg_pair_side *side)
{
    cg_copy(side->landmarks, x->values, landmarks * x->columns);
    for (int64_t l = 0; l < landmarks; l++)
        side->squares[l] = kernels->dot(side->landmarks + l * x->columns,
                                        side->landmarks + l * x->columns, x->columns);
    side->width = 2.0 * kernels->dot(x->values, x->values, x->rows * x->columns) / (double)x->rows;
    side->width = side->width > 0 ? side->width : 1;
}

static corregen_status make_features(cg_pair_model *model, const cg_cca *cca, const cg_points *x,
                                     int s)
{
    cg_pair_side *side = &model->sides[s];
    place_landmarks(cca->device->kernels, x, model->landmarks, side);
    cg_kernel_values(cca->device, model, s, side->landmarks, model->landmarks, cca->square, NULL);
    cg_kernel_values(cca->device, model, s, x->values, x->rows, cca->sides[s].features, NULL);
    cg_cca_center(cca, s);
    cg_copy(side->mean, cca->sides[s].mean, model->landmarks);
    /* First into the kernel's own geometry (Nystrom), where the ridge favours smooth functions. */
    CG_TRY(cg_cca_whiten_by_square(cca, s, LANDMARK_JITTER));
    return cg_cca_whiten(cca, s, RIDGE);
}

/* Scales each variate by its correlation and each row to unit length, and weighs the pairs. */
static void weigh_by_agreement(const cg_cca *cca)
{
    const cg_kernels *kernels = cca->device->kernels;
    float correlations[CG_VARIATES];
    for (int64_t c = 0; c < CG_VARIATES; c++)
        correlations[c] = cg_cca_correlation(cca, c);
    for (int64_t i = 0; i < cca->pairs; i++) {
        float *rows[2];
        for (int side = 0; side < 2; side++) {
            rows[side] = cca->sides[side].variates + i * CG_VARIATES;
            kernels->multiply(rows[side], correlations, 1, CG_VARIATES);
            cg_unit_rows(kernels, rows[side], 1, CG_VARIATES, rows[side], NULL);
        }
        cca->weights[i] = LEAST_WEIGHT + fmaxf(0, kernels->dot(rows[0], rows[1], CG_VARIATES));
    }
}

static corregen_status fit_fold(cg_cca *cca, int fold, cg_random random, float *const held_out[2])
{
    const int64_t first = cg_fold_start(fold, cca->pairs);
    const int64_t count = cg_fold_start(fold + 1, cca->pairs) - first;
    cg_fill(cca->weights, cca->pairs, 1);
    for (int pass = 0; pass < PASSES; pass++) {
        CG_TRY(cg_progress(cca->device, fold * PASSES + pass, (int64_t)CG_FOLDS * PASSES));
        cg_zero(cca->weights + first, count);
        CG_TRY(cg_cca_solve(cca, cg_random_branch(random, pass)));
        weigh_by_agreement(cca);
    }
    for (int side = 0; side < 2; side++)
        cg_copy(held_out[side] + first * CG_VARIATES,
                cca->sides[side].variates + first * CG_VARIATES, count * CG_VARIATES);
    return CORREGEN_OK;
}

static void keep_map(cg_pair_model *model, const cg_cca *cca, int side)
{
    float *map = model->sides[side].maps;
    cg_cca_map(cca, side, map);
    for (int64_t c = 0; c < CG_VARIATES; c++, map += model->landmarks)
        cca->device->kernels->scale(map, map, cg_cca_correlation(cca, c), model->landmarks);
}

static corregen_status fit(cg_pair_model *model, const cg_device *device, const cg_points sides[2],
                           cg_random random, cg_arena *scratch, float *const held_out[2])
{
    const int64_t sizes[2] = {model->landmarks, model->landmarks};
    cg_cca cca;
    CG_TRY(cg_cca_open(&cca, device, sides[0].rows, sizes, CG_VARIATES, SPARE_VARIATES, scratch));
    for (int side = 0; side < 2; side++)
        CG_TRY(make_features(model, &cca, &sides[side], side));
    for (int fold = 0; fold < CG_FOLDS; fold++)
        CG_TRY(fit_fold(&cca, fold, cg_random_branch(random, fold), held_out));
    for (int side = 0; side < 2; side++)
        keep_map(model, &cca, side);
    return CORREGEN_OK;
}

corregen_status cg_pair_model_fit(cg_pair_model *model, const cg_device *device,
                                  const cg_points sides[2], cg_random random, cg_arena *arena,
                                  float *const held_out[2])
{
    const int64_t pairs = sides[0].rows;
    model->landmarks =
        cg_min(cg_min(pairs, MOST_LANDMARKS), cg_max(LEAST_LANDMARKS, pairs / PAIRS_PER_LANDMARK));
    for (int side = 0; side < 2; side++)
        allocate_side(&model->sides[side], model->landmarks, sides[side].columns, arena);
    CG_TRY(cg_arena_status(arena));
    cg_arena scratch = cg_arena_like(arena);
    return cg_arena_release(&scratch, fit(model, device, sides, random, &scratch, held_out));
}
