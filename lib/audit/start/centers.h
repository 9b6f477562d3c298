/* Which parts of one pile are like which parts of the other, from their shapes alone. */
#ifndef CG_AUDIT_START_CENTERS_H
#define CG_AUDIT_START_CENTERS_H

#include "core/points.h"
#include "core/random.h"
#include "kernels/device.h"

/* Adds to `cross` the covariance of the two sides under several matchings of their k-means centres.
 * The sides are centred. `hint` is NULL, or the covariance of a few pairs that are known. */
corregen_status cg_match_centers(const cg_device *device, const cg_points sides[2],
                                 const float *hint, cg_random random, const cg_arena *memory,
                                 float *cross);

#endif
