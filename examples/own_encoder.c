/* The host brings its own network for view 1, a single linear layer. View 0 keeps the built-in. */
#include "example.h"

enum {
    EMBEDDING = 16
};

typedef struct linear_encoder {
    float weight[2][EMBEDDING][COLUMNS]; /* by corregen_role */
    float gradient[EMBEDDING][COLUMNS];
    const float *input; /* of the latest online forward pass */
} linear_encoder;

static corregen_status forward(void *user, corregen_role role, corregen_mode mode,
                               const float *input, int64_t rows, int64_t columns, float *output)
{
    linear_encoder *encoder = (linear_encoder *)user;
    if (role == CORREGEN_ONLINE && mode == CORREGEN_TRAINING)
        encoder->input = input;
    for (int64_t i = 0; i < rows; i++) {
        for (int out = 0; out < EMBEDDING; out++) {
            float sum = 0;
            for (int64_t in = 0; in < columns; in++)
                sum += encoder->weight[role][out][in] * input[i * columns + in];
            output[i * EMBEDDING + out] = sum;
        }
    }
    return CORREGEN_OK;
}

static corregen_status backward(void *user, const float *output_gradient, int64_t rows)
{
    linear_encoder *encoder = (linear_encoder *)user;
    for (int out = 0; out < EMBEDDING; out++) {
        for (int in = 0; in < COLUMNS; in++) {
            float sum = 0;
            for (int64_t i = 0; i < rows; i++)
                sum += output_gradient[i * EMBEDDING + out] * encoder->input[i * COLUMNS + in];
            encoder->gradient[out][in] = sum;
        }
    }
    return CORREGEN_OK;
}

/* The loss carries a factor 1/N^2 and the rate is meant for Adam, so step by the sign alone. */
static corregen_status update(void *user, double learning_rate)
{
    linear_encoder *encoder = (linear_encoder *)user;
    float step = (float)learning_rate;
    for (int out = 0; out < EMBEDDING; out++)
        for (int in = 0; in < COLUMNS; in++)
            encoder->weight[CORREGEN_ONLINE][out][in] -=
                encoder->gradient[out][in] > 0 ? step : -step;
    return CORREGEN_OK;
}

static corregen_status momentum_update(void *user, double momentum)
{
    linear_encoder *encoder = (linear_encoder *)user;
    for (int out = 0; out < EMBEDDING; out++) {
        for (int in = 0; in < COLUMNS; in++) {
            float online = encoder->weight[CORREGEN_ONLINE][out][in];
            float *target = &encoder->weight[CORREGEN_TARGET][out][in];
            *target = (float)(momentum * *target + (1 - momentum) * online);
        }
    }
    return CORREGEN_OK;
}

int main(void)
{
    static linear_encoder encoder;
    for (int role = CORREGEN_ONLINE; role <= CORREGEN_TARGET; role++)
        for (int out = 0; out < EMBEDDING; out++)
            for (int in = 0; in < COLUMNS; in++)
                encoder.weight[role][out][in] = scatter(9, out, in) / 4;

    corregen_encoder_ops ops = CORREGEN_INIT(ops);
    ops.user = &encoder;
    ops.forward = forward;
    ops.backward = backward;
    ops.update = update;
    ops.momentum_update = momentum_update;
    const corregen_encoder_ops *encoders[VIEWS] = {NULL, &ops};
    corregen_callbacks callbacks = CORREGEN_INIT(callbacks);
    callbacks.encoders = encoders;

    corregen_data *data;
    check(corregen_data_create(example_views(), VIEWS, NULL, &data));
    corregen_settings *settings = example_settings();
    check(corregen_settings_set_number(settings, "embedding", EMBEDDING));
    corregen_trainer *trainer;
    check(corregen_trainer_create(settings, data, &callbacks, NULL, &trainer));
    check(corregen_trainer_run(trainer));
    finish_and_score(trainer);

    corregen_trainer_free(trainer);
    corregen_settings_free(settings);
    corregen_data_free(data);
    return 0;
}
