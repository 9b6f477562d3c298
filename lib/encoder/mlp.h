/* The encoder's network. A hidden block is linear, batch norm, ReLU and dropout (none in the last);
 * the output block is linear and batch norm without scale or shift. */
#ifndef CG_ENCODER_MLP_H
#define CG_ENCODER_MLP_H

#include "core/random.h"
#include "kernels/device.h"

#define CG_MAX_BLOCKS (CG_MAX_LIST + 1)

/* Offsets into the one array of parameters, and into the one of statistics. */
typedef struct cg_block_layout {
    int64_t inputs;
    int64_t outputs;
    int64_t weight; /* outputs x inputs */
    int64_t scale;  /* in hidden blocks only, as is the shift */
    int64_t shift;
    int64_t mean;
    int64_t variance;
} cg_block_layout;

typedef struct cg_mlp {
    int blocks;
    cg_block_layout block[CG_MAX_BLOCKS];
    int64_t parameter_count;
    int64_t statistic_count;
    float dropout;
} cg_mlp;

/* What a forward pass leaves for backward. Only the linear outputs are kept: the activations are
 * cheaper to compute again than to store. */
typedef struct cg_mlp_pass {
    float *linear[CG_MAX_BLOCKS];
    float *scratch;
    float *statistics;         /* of the batch */
    float *inverse_deviations; /* at each block's `mean` offset */
    float *unused_gradients;   /* of the output block's scale and shift */
    const float *input;
    int64_t rows;
    cg_random dropout;
} cg_mlp_pass;

corregen_status cg_mlp_lay_out(cg_mlp *mlp, const cg_settings *settings, int64_t inputs);
void cg_mlp_initialize(const cg_mlp *mlp, cg_random random, float *parameters, float *statistics);

/* With a `lender` the two passes share their large buffers, and each forward overwrites what the
 * other's backward would need. */
void cg_mlp_pass_allocate(cg_mlp_pass *pass, const cg_mlp *mlp, int64_t max_rows,
                          const cg_mlp_pass *lender, cg_arena *arena);

/* Gives the large buffers' memory back until the next forward. */
void cg_mlp_pass_vacate(const cg_mlp_pass *pass, const cg_mlp *mlp, int64_t max_rows,
                        const cg_arena *arena);

/* Inference mode with `running` statistics, training mode if that is NULL. In inference a
 * row's bits do not depend on the other rows. */
void cg_mlp_forward(const cg_device *device, const cg_mlp *mlp, const float *parameters,
                    const float *running, cg_mlp_pass *pass, const float *input, int64_t rows,
                    float *output);

/* Overwrites the pass, so each forward allows one backward. */
void cg_mlp_backward(const cg_device *device, const cg_mlp *mlp, const float *parameters,
                     cg_mlp_pass *pass, const float *output_gradient, float *gradient);

/* Moves the running statistics towards those of a pass in training mode. */
void cg_mlp_track_statistics(const cg_kernels *kernels, const cg_mlp *mlp, const cg_mlp_pass *pass,
                             float *running);

#endif
