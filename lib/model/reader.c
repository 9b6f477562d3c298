#include "model/reader.h"

#include "core/error.h"
#include "core/numbers.h"
#include "encoder/predictor.h"
#include "kernels/rows.h"

#include <math.h>

corregen_status cg_reader_open(cg_reader *reader, const corregen_model *model,
                               const cg_device *device, const corregen_data *data, cg_arena *arena)
{
    const cg_learned *learned = &model->learned;
    const int64_t dimensions = cg_model_values(model)->embedding;
    *reader = (cg_reader){.model = model, .device = device, .data = data};
    cg_described_allocate(&reader->block, model, CG_BLOCK_ROWS, arena);
    reader->block.presence = CG_NEW(arena, cg_presence, CG_BLOCK_ROWS);
    reader->block.trust = CG_NEW_TABLE(arena, float, CG_BLOCK_ROWS, learned->views);
    for (int view = 0; view < learned->views; view++) {
        const cg_transform *input = &learned->transforms[view];
        reader->inputs[view] =
            CG_NEW_TABLE(arena, float, CG_BLOCK_ROWS, cg_transform_outputs(input));
        reader->sketches[view] = reader->inputs[view];
        if (cg_has_sketches(model) && !cg_serves_as_sketch(input))
            reader->sketches[view] =
                CG_NEW_TABLE(arena, float, CG_BLOCK_ROWS, model->audit.sketches[view].components);
        /* The views' encoders differ only in their inputs, so one pass serves them all. */
        if (!learned->networks[view].hosts && !reader->pass.scratch)
            cg_mlp_pass_allocate(&reader->pass, &learned->networks[view].mlp, CG_BLOCK_ROWS, NULL,
                                 arena);
    }
    reader->embeddings = CG_NEW_TABLE(arena, float, CG_BLOCK_ROWS, dimensions);
    reader->hidden = CG_NEW_TABLE(arena, float, CG_BLOCK_ROWS, CG_PREDICTOR_EXPANSION *dimensions);
    cg_row_scratch_allocate(&reader->row_scratch, device->threads, data, arena);
    return cg_arena_status(arena);
}

corregen_status cg_reader_read(cg_reader *reader, const int64_t *rows, int64_t count)
{
    const corregen_model *model = reader->model;
    int64_t places[CG_BLOCK_ROWS];
    for (int64_t i = 0; i < CG_BLOCK_ROWS; i++) {
        reader->block.presence[i] = i < count ? reader->data->presence[rows[i]] : 0;
        places[i] = -1;
    }
    cg_trust_presence(reader->block.presence, CG_BLOCK_ROWS, model->learned.views,
                      reader->block.trust);
    for (int view = 0; view < model->learned.views; view++) {
        cg_rows raw;
        CG_TRY(cg_data_read(reader->data, view, rows, count, places, &raw));
        raw.count = CG_BLOCK_ROWS;
        cg_transform_rows(reader->device, &model->learned.transforms[view], &raw,
                          &reader->row_scratch, reader->inputs[view]);
        if (reader->sketches[view] != reader->inputs[view])
            cg_transform_rows(reader->device, &model->audit.sketches[view], &raw,
                              &reader->row_scratch, reader->sketches[view]);
    }
    return CORREGEN_OK;
}

/* The network keeps what the views share; the sketch keeps what one view alone knows. */
static void write_features(const cg_reader *reader, int view, int64_t row)
{
    const corregen_model *model = reader->model;
    const cg_kernels *kernels = reader->device->kernels;
    const int64_t dimensions = cg_model_values(model)->embedding;
    const int64_t columns = cg_feature_columns(model, view);
    const int64_t sketched = columns - dimensions;
    const double input_share = sketched > 0 ? cg_model_values(model)->input_share : 0;
    float *features = reader->block.features[view] + row * columns;
    if (!cg_has_view(reader->block.presence[row], view)) {
        cg_zero(features, columns);
        if (reader->block.predictions[view])
            cg_zero(reader->block.predictions[view] + row * columns, columns);
        return;
    }
    kernels->scale(features, reader->embeddings + row * dimensions, (float)sqrt(1 - input_share),
                   dimensions);
    cg_unit_rows(kernels, reader->sketches[view] + row * sketched, 1, sketched,
                 features + dimensions, NULL);
    kernels->scale(features + dimensions, features + dimensions, (float)sqrt(input_share),
                   sketched);
}

corregen_status cg_reader_encode(cg_reader *reader)
{
    const cg_learned *learned = &reader->model->learned;
    const cg_network_scratch scratch = {&reader->pass, reader->hidden};
    for (int view = 0; view < learned->views; view++) {
        CG_TRY(cg_network_embed(reader->device, &learned->networks[view], &scratch,
                                reader->inputs[view], CG_BLOCK_ROWS, reader->embeddings,
                                reader->block.predictions[view]));
        for (int64_t row = 0; row < CG_BLOCK_ROWS; row++)
            write_features(reader, view, row);
    }
    return CORREGEN_OK;
}
