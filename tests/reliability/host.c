#include "host.h"

#include "support/owned.h"

static corregen_status answer(void *user)
{
    return strikes(&((host *)user)->trap) ? CORREGEN_ERROR_CALLBACK : CORREGEN_OK;
}

static corregen_status read_rows(void *user, int32_t view, const int64_t *rows, int64_t count,
                                 corregen_matrix *batch)
{
    static float values[1024 * 32]; /* a source is asked for up to 1024 rows, which may repeat */
    const samples *set = ((host *)user)->set;
    const int64_t columns = set->columns[view];
    for (int64_t i = 0; i < count; i++)
        memcpy(values + i * columns, sample_row(set, view, rows[i]), columns * sizeof *values);
    *batch = corregen_matrix_of(values, count, columns);
    return answer(user);
}

static corregen_status take_embedding(void *user, int64_t first_row, int64_t rows, int64_t columns,
                                      const float *values)
{
    (void)first_row, (void)rows, (void)columns, (void)values;
    return answer(user);
}

static corregen_status progress(void *user, corregen_trainer *trainer, const corregen_progress *now)
{
    (void)trainer, (void)now;
    return answer(user);
}

static corregen_status e_step(void *user, const corregen_posterior *problem)
{
    for (int64_t i = 0; i < problem->rows * problem->columns; i++)
        problem->q[i] = (float)(i % 3);
    return answer(user);
}

static corregen_status marginals(void *user, int32_t view, const int64_t *rows, int64_t count,
                                 float *weights)
{
    for (int64_t i = 0; i < count; i++)
        weights[i] = (float)(1 + view + rows[i]);
    return answer(user);
}

static corregen_status forward(void *user, corregen_role role, corregen_mode mode,
                               const float *input, int64_t rows, int64_t columns, float *output)
{
    (void)mode;
    for (int64_t i = 0; i < rows; i++)
        for (int j = 0; j < HOST_EMBEDDING; j++)
            output[i * HOST_EMBEDDING + j] = input[i * columns + j] + ((host *)user)->offsets[role];
    return answer(user);
}

static corregen_status backward(void *user, const float *output_gradient, int64_t rows)
{
    host *self = user;
    self->gradient = 0;
    for (int64_t i = 0; i < rows * HOST_EMBEDDING; i++)
        self->gradient += output_gradient[i];
    return answer(user);
}

static corregen_status update(void *user, double learning_rate)
{
    host *self = user;
    self->offsets[CORREGEN_ONLINE] -= (float)(1000 * learning_rate * self->gradient);
    return answer(user);
}

static corregen_status momentum_update(void *user, double momentum)
{
    float *offsets = ((host *)user)->offsets;
    offsets[CORREGEN_TARGET] +=
        (float)(1 - momentum) * (offsets[CORREGEN_ONLINE] - offsets[CORREGEN_TARGET]);
    return answer(user);
}

static corregen_status save(void *user, const corregen_writer *writer)
{
    host *self = user;
    (void)writer->write(writer->user, self->offsets, sizeof self->offsets); /* a careless host */
    return answer(user);
}

static corregen_status load(void *user, const corregen_reader *reader)
{
    host *self = user;
    size_t count = 0;
    if (reader->read(reader->user, self->offsets, sizeof self->offsets, &count) != CORREGEN_OK ||
        count != sizeof self->offsets)
        return CORREGEN_ERROR_FORMAT;
    return answer(user);
}

host *new_host(void)
{
    const int64_t pairs = (int64_t)HOST_ROWS * HOST_VIEWS;
    host *self = SCRATCH(host, 1);
    self->set = make_samples(HOST_VIEWS, HOST_ROWS);
    self->source = source_of(self->set);
    self->source.user = self;
    self->source.read = read_rows;
    self->results = (corregen_results){.size = sizeof self->results,
                                       .cluster = SCRATCH(int32_t, HOST_ROWS),
                                       .match_probability = zeros(pairs),
                                       .best_partner = SCRATCH(int64_t, pairs),
                                       .unalignable = zeros(pairs),
                                       .mismatch_rate = SCRATCH(double, HOST_VIEWS),
                                       .user = self,
                                       .take_embedding = take_embedding};
    self->ops = (corregen_encoder_ops){sizeof self->ops, self, forward, backward, update,
                                       momentum_update,  save, load};
    self->encoders[1] = &self->ops;
    self->callbacks = (corregen_callbacks){
        sizeof self->callbacks, self, progress, e_step, marginals, self->encoders};
    return self;
}
