/* Fitting a pair model. Each side's kernel values are whitened, with a ridge; the singular vectors
 * of the two sides' cross-covariance are then the directions in which they agree. */
#include "audit/pair_model.h"

#include "core/error.h"
#include "core/numbers.h"
#include "kernels/blas.h"
#include "kernels/rows.h"
#include "kernels/subspace.h"

#include <math.h>

enum {
    SPARE_VARIATES = 8,
    SVD_ROUNDS = 3,
    PASSES = 2 /* the second weighs each pair by how well it agreed in the first */
};

#define LANDMARK_JITTER 1e-3 /* keeps the landmarks' kernel matrix positive definite in float32 */
#define RIDGE           10   /* times the total variance over the pairs: it falls like the noise */
#define LEAST_WEIGHT    0.02F

typedef struct fitting {
    const cg_device *device;
    cg_pair_model *model;
    int64_t pairs;
    int64_t size;         /* the number of landmarks */
    float *features[2];   /* pairs x size, whitened */
    float *whiteners[2];  /* features = kernel values * whitener' */
    float *directions[2]; /* CG_VARIATES x size, of the fold in hand */
    float *projected[2];  /* pairs x CG_VARIATES */
    float *weights;
    float *square; /* size x size: a covariance */
    float *root;
    double *factor;
    float *block;   /* CG_BLOCK_ROWS x CG_PAIR_SCRATCH */
    float *thin[2]; /* size x the subspace's width */
    cg_subspace subspace;
} fitting;

static void allocate_fitting(fitting *f, cg_arena *arena)
{
    const int64_t width = cg_min(f->size, CG_VARIATES + SPARE_VARIATES);
    for (int side = 0; side < 2; side++) {
        f->features[side] = CG_NEW_TABLE(arena, float, f->pairs, f->size);
        f->whiteners[side] = CG_NEW_TABLE(arena, float, f->size, f->size);
        f->directions[side] = CG_NEW_TABLE(arena, float, CG_VARIATES, f->size);
        f->projected[side] = CG_NEW_TABLE(arena, float, f->pairs, CG_VARIATES);
        f->thin[side] = CG_NEW_TABLE(arena, float, f->size, width);
    }
    f->weights = CG_NEW(arena, float, f->pairs);
    f->square = CG_NEW_TABLE(arena, float, f->size, f->size);
    f->root = CG_NEW_TABLE(arena, float, f->size, f->size);
    f->factor = CG_NEW_TABLE(arena, double, f->size, f->size);
    f->block = CG_NEW_TABLE(arena, float, CG_BLOCK_ROWS, CG_PAIR_SCRATCH);
    cg_subspace_allocate(&f->subspace, f->size, width, arena);
}

static void allocate_model(cg_pair_model *model, const cg_points sides[2], cg_arena *arena)
{
    for (int s = 0; s < 2; s++) {
        cg_pair_side *side = &model->sides[s];
        side->columns = sides[s].columns;
        side->landmarks = CG_NEW_TABLE(arena, float, model->landmarks, side->columns);
        side->squares = CG_NEW(arena, float, model->landmarks);
        side->mean = CG_NEW(arena, float, model->landmarks);
        side->map = CG_NEW_TABLE(arena, float, CG_ALL_VARIATES, model->landmarks);
    }
    model->rival_variates = CG_NEW_TABLE(arena, float, model->rivals, CG_ALL_VARIATES);
}

/* The width is the mean squared distance between two rows, which are centred. */
static void place_landmarks(const fitting *f, const cg_points *x, int64_t first, cg_pair_side *side)
{
    const cg_kernels *kernels = f->device->kernels;
    cg_copy(side->landmarks, x->values + first * x->columns, f->size * x->columns);
    for (int64_t l = 0; l < f->size; l++)
        side->squares[l] = kernels->dot(side->landmarks + l * x->columns,
                                        side->landmarks + l * x->columns, x->columns);
    side->width = 2.0 * kernels->dot(x->values, x->values, x->rows * x->columns) / (double)x->rows;
    side->width = side->width > 0 ? side->width : 1;
}

/* Whitens the features by the matrix `square` + ridge * I; leaves the whitener in `root`. */
static corregen_status whiten(const fitting *f, double ridge, float *features)
{
    const int64_t size = f->size;
    for (int64_t i = 0; i < size * size; i++)
        f->factor[i] = f->square[i] + (i % (size + 1) == 0 ? ridge : 0);
    CG_TRY(cg_inverse_root(f->device, f->factor, size));
    for (int64_t i = 0; i < size * size; i++)
        f->root[i] = (float)f->factor[i];
    for (int64_t first = 0; first < f->pairs; first += CG_BLOCK_ROWS) {
        const int64_t rows = cg_min(CG_BLOCK_ROWS, f->pairs - first);
        cg_product(f->device, CG_ABT, rows, size, size, features + first * size, f->root, f->block);
        cg_copy(features + first * size, f->block, rows * size);
    }
    return CORREGEN_OK;
}

static corregen_status make_features(const fitting *f, const cg_points *x, int s)
{
    const cg_kernels *kernels = f->device->kernels;
    const int64_t size = f->size;
    const float share = 1 / (float)f->pairs;
    cg_pair_side *side = &f->model->sides[s];
    float *features = f->features[s];
    place_landmarks(f, x, s == 0 ? 0 : f->pairs - size, side);
    cg_kernel_values(f->device, side, size, side->landmarks, size, f->square);
    cg_kernel_values(f->device, side, size, x->values, f->pairs, features);
    for (int64_t i = 0; i < f->pairs; i++)
        kernels->combine(side->mean, 1, side->mean, share, features + i * size, size);
    for (int64_t i = 0; i < f->pairs; i++)
        kernels->combine(features + i * size, 1, features + i * size, -1, side->mean, size);

    /* First into the kernel's own geometry (Nystrom), where the ridge favours smooth functions. */
    CG_TRY(whiten(f, LANDMARK_JITTER, features));
    cg_copy(f->whiteners[s], f->root, size * size);
    cg_product(f->device, CG_ATB, size, size, f->pairs, features, features, f->square);
    kernels->scale(f->square, f->square, share, size * size);
    double variance = 0;
    for (int64_t l = 0; l < size; l++)
        variance += f->square[l * (size + 1)];
    CG_TRY(whiten(f, fmax(RIDGE * variance * share, 1e-9), features));
    cg_product(f->device, CG_AB, size, size, size, f->root, f->whiteners[s], f->square);
    cg_copy(f->whiteners[s], f->square, size * size);
    return CORREGEN_OK;
}

/* square = the weighted mean of side 0's features' times side 1's. */
static void cross_covariance(const fitting *f)
{
    const cg_kernels *kernels = f->device->kernels;
    const int64_t size = f->size;
    const float total = kernels->sum(f->weights, f->pairs);
    cg_zero(f->square, size * size);
    for (int64_t first = 0; first < f->pairs; first += CG_BLOCK_ROWS) {
        const int64_t rows = cg_min(CG_BLOCK_ROWS, f->pairs - first);
        if (kernels->maximum(f->weights + first, rows) == 0)
            continue;
        for (int64_t i = 0; i < rows; i++)
            kernels->scale(f->block + i * size, f->features[0] + (first + i) * size,
                           f->weights[first + i] / total, size);
        cg_add_product(f->device, CG_ATB, size, size, rows, f->block, f->features[1] + first * size,
                       f->square);
    }
}

static corregen_status apply_cross_twice(void *context, const double *basis, int64_t width,
                                         double *image)
{
    const fitting *f = context;
    for (int64_t i = 0; i < f->size * width; i++)
        f->thin[1][i] = (float)basis[i];
    cg_product(f->device, CG_AB, f->size, width, f->size, f->square, f->thin[1], f->thin[0]);
    cg_product(f->device, CG_ATB, f->size, width, f->size, f->square, f->thin[0], f->thin[1]);
    for (int64_t i = 0; i < f->size * width; i++)
        image[i] = f->thin[1][i];
    return CORREGEN_OK;
}

/* The cross-covariance's leading singular vectors, each as long as its correlation. */
static corregen_status find_directions(fitting *f, cg_random random)
{
    const cg_subspace *s = &f->subspace;
    const int64_t count = cg_min(CG_VARIATES, s->width);
    CG_TRY(cg_subspace_solve(f->device, &f->subspace, apply_cross_twice, f, SVD_ROUNDS, random));
    for (int64_t c = 0; c < count; c++)
        for (int64_t l = 0; l < f->size; l++)
            f->directions[1][c * f->size + l] =
                (float)(s->vectors[l * s->width + c] / fmax(1, sqrt(s->values[c])));
    cg_product(f->device, CG_ABT, count, f->size, f->size, f->directions[1], f->square,
               f->directions[0]);
    for (int64_t c = 0; c < count; c++)
        f->device->kernels->scale(f->directions[1] + c * f->size, f->directions[1] + c * f->size,
                                  (float)sqrt(s->values[c]), f->size);
    return CORREGEN_OK;
}

static void weigh_by_agreement(const fitting *f)
{
    const cg_kernels *kernels = f->device->kernels;
    for (int side = 0; side < 2; side++) {
        cg_product(f->device, CG_ABT, f->pairs, CG_VARIATES, f->size, f->features[side],
                   f->directions[side], f->projected[side]);
        cg_unit_rows(kernels, f->projected[side], f->pairs, CG_VARIATES, f->projected[side], NULL);
    }
    for (int64_t i = 0; i < f->pairs; i++)
        f->weights[i] =
            LEAST_WEIGHT + fmaxf(0, kernels->dot(f->projected[0] + i * CG_VARIATES,
                                                 f->projected[1] + i * CG_VARIATES, CG_VARIATES));
}

static corregen_status fit_fold(fitting *f, int fold, cg_random random)
{
    cg_pair_model *model = f->model;
    cg_fill(f->weights, f->pairs, 1);
    for (int pass = 0; pass < PASSES; pass++) {
        for (int64_t i = 0; i < f->pairs; i++)
            f->weights[i] = cg_fold_of(i, f->pairs) == fold ? 0 : f->weights[i];
        cross_covariance(f);
        CG_TRY(find_directions(f, cg_random_branch(random, pass)));
        weigh_by_agreement(f);
    }
    for (int side = 0; side < 2; side++)
        cg_product(f->device, CG_AB, CG_VARIATES, f->size, f->size, f->directions[side],
                   f->whiteners[side], model->sides[side].map + fold * CG_VARIATES * f->size);
    /* Evenly from all folds. */
    for (int64_t r = 0; r < model->rivals; r++)
        cg_copy(model->rival_variates + (fold * model->rivals + r) * CG_VARIATES,
                f->projected[1] + r * f->pairs / model->rivals * CG_VARIATES, CG_VARIATES);
    return CORREGEN_OK;
}

static corregen_status fit(fitting *f, const cg_points sides[2], cg_random random,
                           cg_arena *scratch)
{
    allocate_fitting(f, scratch);
    CG_TRY(cg_arena_status(scratch));
    for (int side = 0; side < 2; side++)
        CG_TRY(make_features(f, &sides[side], side));
    for (int fold = 0; fold < CG_FOLDS; fold++)
        CG_TRY(fit_fold(f, fold, cg_random_branch(random, fold)));
    return CORREGEN_OK;
}

corregen_status cg_pair_model_fit(cg_pair_model *model, const cg_device *device,
                                  const cg_points sides[2], cg_random random, cg_arena *arena)
{
    const int64_t pairs = sides[0].rows;
    model->landmarks = cg_min(pairs, CG_MAX_LANDMARKS);
    model->rivals = cg_min(pairs, CG_MAX_RIVALS);
    allocate_model(model, sides, arena);
    CG_TRY(cg_arena_status(arena));
    fitting f = {.device = device, .model = model, .pairs = pairs, .size = model->landmarks};
    cg_arena scratch = cg_arena_like(arena);
    return cg_arena_release(&scratch, fit(&f, sides, random, &scratch));
}
