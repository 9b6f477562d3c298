/* The products of a linear layer whose input, rows x inputs, has come through a ReLU. With dropout
 * three fifths of it are zeros, and skipping them beats a dense product. */
#ifndef CG_KERNELS_RECTIFIED_H
#define CG_KERNELS_RECTIFIED_H

#include "kernels/device.h"

cg_rectified_scratch cg_rectified_allocate(int64_t max_rows, int64_t max_inputs, cg_arena *arena);

/* output = input weight', for a weight of outputs x inputs. */
void cg_rectified_forward(const cg_device *device, int64_t rows, int64_t outputs, int64_t inputs,
                          const float *input, const float *weight,
                          const cg_rectified_scratch *scratch, float *output);

/* weight_gradient = output_gradient' input */
void cg_rectified_gradient(const cg_device *device, int64_t rows, int64_t outputs, int64_t inputs,
                           const float *input, const float *output_gradient,
                           const cg_rectified_scratch *scratch, float *weight_gradient);

#endif
