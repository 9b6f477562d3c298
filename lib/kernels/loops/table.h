/* Define LANES, include this, and KERNEL_TABLE is the loops for vectors of that many floats. */
#ifndef CG_KERNELS_LOOPS_TABLE_H
#define CG_KERNELS_LOOPS_TABLE_H

#include "kernels/loops/arrays.h"
#include "kernels/loops/densities.h"
#include "kernels/loops/distances.h"
#include "kernels/loops/layers.h"
#include "kernels/loops/products.h"
#include "kernels/loops/sinkhorn.h"
#include "kernels/loops/sparse.h"

#define KERNEL_TABLE(version)                                                                      \
    {                                                                                              \
        .name = (version), .sum = sum, .maximum = maximum, .dot = dot,                             \
        .squared_distance = squared_distance, .first_above = first_above,                          \
        .bits_below = bits_below, .scale = scale, .combine = combine, .multiply = multiply,        \
        .exp = exponentiate, .accumulate = accumulate, .adam = adam, .relu = relu,                 \
        .relu_backward = relu_backward, .column_moments = column_moments,                          \
        .norm_forward = norm_forward, .norm_backward = norm_backward,                              \
        .softmax_sums = softmax_sums, .repeat_row = repeat_row, .column_sums = column_sums,        \
        .jitter = jitter, .top_floor = top_floor, .block_product = block_product,                  \
        .sinkhorn_sweep = sinkhorn_sweep, .sinkhorn_divide = sinkhorn_divide,                      \
        .panel_distances = panel_distances, .loosen_bounds = loosen_bounds,                        \
        .mixture_shares = mixture_shares, .weighted_moments = weighted_moments,                    \
        .center_row = center_row, .mix_rows = mix_rows, .whiten_rows = whiten_rows,                \
        .least_distance = least_distance, .sparse_project = sparse_project,                        \
        .sparse_scatter = sparse_scatter                                                           \
    }

#endif
