/* A view's trained networks, in inference mode: the target encoder, built in or the host's, and the
 * predictor. */
#ifndef CG_MODEL_NETWORK_H
#define CG_MODEL_NETWORK_H

#include "encoder/mlp.h"
#include "storage/archive.h"

typedef struct cg_network {
    bool hosts;
    corregen_encoder_ops ops;
    int64_t max_host_rows;
    int64_t inputs;
    int64_t dimensions;
    cg_mlp mlp;
    float *parameters;
    float *statistics;
    float *predictor;
} cg_network;

typedef struct cg_network_scratch {
    cg_mlp_pass *pass;
    float *hidden; /* the predictor's */
} cg_network_scratch;

/* t = unit(f'(x)) and, unless it is NULL, p = unit(g(f'(x))). */
corregen_status cg_network_embed(const cg_device *device, const cg_network *network,
                                 const cg_network_scratch *scratch, const float *input,
                                 int64_t rows, float *t, float *p);

/* Copies the host's table for a view, if `callbacks`, already imported, has one. */
corregen_status cg_import_host_encoder(const corregen_callbacks *callbacks, int view,
                                       corregen_encoder_ops *ops, bool *hosts);

/* A file must be opened with the kind of encoder that it was saved with. */
corregen_status cg_check_encoder_owner(int view, bool saved_by_host, bool given_by_host);

/* The host's own bytes, which files carry unread. */
corregen_status cg_host_encoder_save(const corregen_encoder_ops *ops, cg_arena *arena,
                                     cg_bytes *state);
corregen_status cg_host_encoder_load(const corregen_encoder_ops *ops, cg_bytes state);

#endif
