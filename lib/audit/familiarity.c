#include "audit/familiarity.h"

#include "cluster/neighbors.h"
#include "core/error.h"
#include "core/numbers.h"

#include <math.h>

enum {
    LEADING_COLUMNS = 12,
    LANDMARKS_PER_OUTLIER = 50 /* the limits pass over this few of the most extreme landmarks */
};

#define FAR_MARGIN     2.0
#define SHORT_MARGIN   0.55
#define FULL_MARGIN    4.0 /* of the odds that a cell is filled */
#define SPARE_ENTRIES  8.0
#define VARIANCE_FLOOR 1e-6 /* of the kernel's width: an offset below it is rounding */
#define FEW_LANDMARKS  20.0 /* the extremes of so few say little, and the margins widen */

static float offset_of(const cg_familiarity *f, const float *sketch, const float *landmark,
                       int64_t columns)
{
    float sum = 0;
    for (int64_t c = 0; c < columns; c++)
        sum += f->precisions[c] * (sketch[c] - landmark[c]) * (sketch[c] - landmark[c]);
    return sum;
}

static float leading_square(const float *sketch, int64_t columns)
{
    return cg_portable_kernels.dot(sketch, sketch, cg_min(columns, LEADING_COLUMNS));
}

bool cg_is_familiar(const cg_familiarity *f, const cg_pair_side *side, const float *sketch,
                    int32_t nearest_landmark)
{
    const float *landmark = side->landmarks + cg_max(0, nearest_landmark) * side->columns;
    return leading_square(sketch, side->columns) >= f->shortest &&
           offset_of(f, sketch, landmark, side->columns) <= f->farthest;
}

static const float *nearest_other(const cg_pair_side *side, int64_t landmarks, const float *own)
{
    const float *nearest = own;
    float least = INFINITY;
    for (int64_t l = 0; l < landmarks; l++) {
        const float *other = side->landmarks + l * side->columns;
        const float distance = cg_portable_kernels.squared_distance(own, other, side->columns);
        if (other != own && distance < least) {
            least = distance;
            nearest = other;
        }
    }
    return nearest;
}

static double near_largest(const float *values, int64_t count)
{
    int32_t largest[CG_MAX_LANDMARKS / LANDMARKS_PER_OUTLIER + 1];
    const int64_t outliers = count / LANDMARKS_PER_OUTLIER;
    cg_select_largest(&cg_portable_kernels, values, count, outliers + 1, largest);
    return largest[outliers] < 0 ? 0 : values[largest[outliers]];
}

corregen_status cg_familiarity_fit(cg_familiarity *f, const cg_pair_model *model, int side,
                                   cg_arena *arena)
{
    const cg_pair_side *s = &model->sides[side];
    const int64_t count = model->landmarks;
    const float *nearest[CG_MAX_LANDMARKS];
    float offsets[CG_MAX_LANDMARKS];
    float shortness[CG_MAX_LANDMARKS];
    f->precisions = CG_NEW(arena, float, s->columns);
    CG_TRY(cg_arena_status(arena));
    for (int64_t l = 0; l < count; l++)
        nearest[l] = nearest_other(s, count, s->landmarks + l * s->columns);
    for (int64_t c = 0; c < s->columns; c++) {
        double variance = VARIANCE_FLOOR * s->width;
        for (int64_t l = 0; l < count; l++)
            variance += pow(s->landmarks[l * s->columns + c] - nearest[l][c], 2) / (double)count;
        f->precisions[c] = (float)(1 / variance);
    }
    for (int64_t l = 0; l < count; l++) {
        offsets[l] = offset_of(f, s->landmarks + l * s->columns, nearest[l], s->columns);
        shortness[l] = -leading_square(s->landmarks + l * s->columns, s->columns);
    }
    const double caution = 1 + FEW_LANDMARKS / (double)count;
    f->farthest = FAR_MARGIN * caution * fmax(near_largest(offsets, count), (double)s->columns);
    f->shortest = SHORT_MARGIN / (caution * caution) * -near_largest(shortness, count);
    return CORREGEN_OK;
}

int64_t cg_familiar_entries(int64_t fullest, int64_t columns)
{
    const double filled = FULL_MARGIN * (double)fullest;
    const double most =
        (double)columns * filled / (filled + (double)(columns - fullest)) + SPARE_ENTRIES;
    return most < (double)columns ? (int64_t)most : 0;
}

void cg_familiarity_fields(cg_archive *archive, cg_familiarity *f, int64_t columns)
{
    CG_ARCHIVE_TABLE(archive, f->precisions, 1, columns);
    cg_archive_real(archive, &f->farthest);
    cg_archive_real(archive, &f->shortest);
}
