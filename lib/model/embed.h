/* The fourth stage: from the fused row to the embedding that is clustered, of unit length. */
#ifndef CG_MODEL_EMBED_H
#define CG_MODEL_EMBED_H

#include "model/stage.h"

typedef struct cg_embedding {
    int64_t columns;

    /* Of cg_embed_by_graph: a row lies at the mean position of its nearest reference rows. */
    int64_t neighbors;
    cg_index index;   /* of the fused reference rows */
    float *positions; /* references x columns */
} cg_embedding;

extern const cg_stage cg_embed_as_fused; /* the paper's */
extern const cg_stage cg_embed_by_graph;

/* Loads the index from a table of the points with their biases, if any, as a further column. */
void cg_load_joined_index(cg_archive *archive, corregen_model *model, bool with_biases);

/* How the model's graph embeds some fused rows, for so many clusters or for 0. */
cg_diffusion_task cg_diffusion_of(const corregen_model *model, const cg_points *fused,
                                  int64_t clusters);

#endif
