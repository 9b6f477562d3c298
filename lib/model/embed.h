/* The fourth stage: from the fused row to the embedding that is clustered, of unit length. */
#ifndef CG_MODEL_EMBED_H
#define CG_MODEL_EMBED_H

#include "model/stage.h"

typedef struct cg_embedding {
    int64_t columns;

    /* Of cg_embed_by_graph: a row lies at the mean position of its nearest reference rows. */
    int64_t neighbors;
    float *fused;     /* the reference rows */
    float *positions; /* and theirs, references x columns */
} cg_embedding;

extern const cg_stage cg_embed_as_fused; /* the paper's */
extern const cg_stage cg_embed_by_graph;

#endif
