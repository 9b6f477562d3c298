/* An order of points in which those that follow each other lie close together. */
#ifndef CG_CLUSTER_ORDERING_H
#define CG_CLUSTER_ORDERING_H

#include "core/points.h"
#include "kernels/device.h"

/* Reorders some rows of the points by halving them again and again, always at a multiple of `run`.
 * So each aligned run of that many is compact. */
corregen_status cg_order_by_nearness(const cg_kernels *kernels, const cg_points *points,
                                     int32_t *rows, int64_t count, int64_t run,
                                     const cg_arena *memory);

#endif
