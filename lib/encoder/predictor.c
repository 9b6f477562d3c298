#include "encoder/predictor.h"

#include "kernels/products.h"

#include <math.h>

typedef struct layer {
    int64_t inputs;
    int64_t outputs;
    int64_t weight;
    int64_t bias;
} layer;

static layer layer_at(int64_t dimensions, int index)
{
    const int64_t wide = CG_PREDICTOR_EXPANSION * dimensions;
    const int64_t weights = wide * dimensions;
    return index == 0 ? (layer){dimensions, wide, 0, weights}
                      : (layer){wide, dimensions, weights + wide, 2 * weights + wide};
}

int64_t cg_predictor_parameter_count(int64_t dimensions)
{
    return layer_at(dimensions, 1).bias + dimensions;
}

void cg_predictor_initialize(int64_t dimensions, cg_random random, float *parameters)
{
    for (int index = 0; index < 2; index++) {
        const layer l = layer_at(dimensions, index);
        cg_random_fill(&random, parameters + l.weight, (l.inputs + 1) * l.outputs,
                       1 / sqrt((double)l.inputs));
    }
}

static void layer_forward(const cg_device *device, layer l, const float *parameters,
                          const float *input, int64_t rows, float *output)
{
    device->kernels->repeat_row(output, parameters + l.bias, rows, l.outputs);
    cg_add_stable_product(device, CG_ABT, rows, l.outputs, l.inputs, input, parameters + l.weight,
                          output);
}

static void layer_gradient(const cg_device *device, layer l, const float *input, int64_t rows,
                           const float *output_gradient, float *gradient)
{
    cg_quick_product(device, CG_ATB, l.outputs, l.inputs, rows, output_gradient, input,
                     gradient + l.weight);
    device->kernels->column_sums(output_gradient, rows, l.outputs, gradient + l.bias);
}

void cg_predictor_forward(const cg_device *device, int64_t dimensions, const float *parameters,
                          const float *input, int64_t rows, float *hidden, float *output)
{
    const layer first = layer_at(dimensions, 0);
    layer_forward(device, first, parameters, input, rows, hidden);
    device->kernels->relu(hidden, rows * first.outputs);
    layer_forward(device, layer_at(dimensions, 1), parameters, hidden, rows, output);
}

void cg_predictor_backward(const cg_device *device, int64_t dimensions, cg_parameters *parameters,
                           const float *input, int64_t rows, const float *hidden,
                           const float *output_gradient, float *scratch, float *input_gradient)
{
    const layer first = layer_at(dimensions, 0);
    const layer second = layer_at(dimensions, 1);
    layer_gradient(device, second, hidden, rows, output_gradient, parameters->gradient);
    cg_quick_product(device, CG_AB, rows, second.inputs, second.outputs, output_gradient,
                     parameters->values + second.weight, scratch);
    device->kernels->relu_backward(scratch, hidden, rows * first.outputs);
    layer_gradient(device, first, input, rows, scratch, parameters->gradient);
    cg_add_stable_product(device, CG_AB, rows, first.inputs, first.outputs, scratch,
                          parameters->values + first.weight, input_gradient);
}

void cg_predictor_offer_tensors(int64_t dimensions, const cg_parameters *parameters, int view,
                                cg_tensor_search *search)
{
    const cg_tensor_owner owner = {"predictor", view, parameters->values, parameters->gradient};
    for (int index = 0; index < 2; index++) {
        const layer l = layer_at(dimensions, index);
        cg_tensor_offer(search, &owner, index, "weight", l.weight, l.outputs, l.inputs);
        cg_tensor_offer(search, &owner, index, "bias", l.bias, 1, l.outputs);
    }
}
