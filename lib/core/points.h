/* A table that is only read. */
#ifndef CG_CORE_POINTS_H
#define CG_CORE_POINTS_H

#include <stdint.h>

/* Row-major floats without padding. */
typedef struct cg_points {
    const float *values;
    int64_t rows;
    int64_t columns;
} cg_points;

static inline const float *cg_point(const cg_points *points, int64_t row)
{
    return points->values + row * points->columns;
}

#endif
