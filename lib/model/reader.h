/* Reads rows a block at a time and describes them. A short block is padded with absent rows, so
 * every product has one shape and a row's bits do not depend on how many rows came with it. */
#ifndef CG_MODEL_READER_H
#define CG_MODEL_READER_H

#include "model/model.h"

typedef struct cg_reader {
    const corregen_model *model;
    const cg_device *device;
    const corregen_data *data;
    cg_described block;
    float *inputs[CORREGEN_MAX_VIEWS];
    float *sketches[CORREGEN_MAX_VIEWS];
    cg_mlp_pass pass;
    float *embeddings;
    float *hidden;
    cg_row_scratch row_scratch;
} cg_reader;

corregen_status cg_reader_open(cg_reader *reader, const corregen_model *model,
                               const cg_device *device, const corregen_data *data, cg_arena *arena);

/* Fills the block's presence, its trust by presence alone, the inputs and the sketches. */
corregen_status cg_reader_read(cg_reader *reader, const int64_t *rows, int64_t count);

/* Fills the block's features and predictions. */
corregen_status cg_reader_encode(cg_reader *reader);

#endif
