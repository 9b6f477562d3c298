/* The labels that a model may be taught after its fit: a softmax regression on each row's fused
 * parts and its embedding. */
#ifndef CG_MODEL_LABELS_H
#define CG_MODEL_LABELS_H

#include "model/stage.h"
#include "tables/names.h"

typedef struct cg_labels {
    int64_t count; /* 0 for none */
    cg_name_list names;
    float *weights; /* for each label, those of the fused row, of the embedding and of 1 */
} cg_labels;

/* Of a row of the block; -1 for a row without a view or a model without labels. */
int32_t cg_label_row(const cg_kernels *kernels, const corregen_model *model, const cg_flow *block,
                     int64_t row, float *probability);

cg_fields cg_label_fields;

#endif
