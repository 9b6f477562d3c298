/* The predictor g: linear from D to 4D, ReLU, linear back to D, both with bias. */
#ifndef CG_ENCODER_PREDICTOR_H
#define CG_ENCODER_PREDICTOR_H

#include "core/random.h"
#include "encoder/adam.h"
#include "encoder/tensors.h"

#define CG_PREDICTOR_EXPANSION 4

int64_t cg_predictor_parameter_count(int64_t dimensions);
void cg_predictor_initialize(int64_t dimensions, cg_random random, float *parameters);

/* `hidden` is rows x CG_PREDICTOR_EXPANSION * dimensions. */
void cg_predictor_forward(const cg_device *device, int64_t dimensions, const float *parameters,
                          const float *input, int64_t rows, float *hidden, float *output);

/* Adds to `input_gradient`. `scratch` is as large as `hidden`. */
void cg_predictor_backward(const cg_device *device, int64_t dimensions, cg_parameters *parameters,
                           const float *input, int64_t rows, const float *hidden,
                           const float *output_gradient, float *scratch, float *input_gradient);

void cg_predictor_offer_tensors(int64_t dimensions, const cg_parameters *parameters, int view,
                                cg_tensor_search *search);

#endif
