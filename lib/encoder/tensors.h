/* Finding a tensor by name or index: each owner offers all of its tensors to a search. */
#ifndef CG_ENCODER_TENSORS_H
#define CG_ENCODER_TENSORS_H

#include "corregen.h"

#include <stdbool.h>

typedef struct cg_tensor_search {
    const char *name; /* NULL to search by index */
    int32_t index;
    int32_t offered;
    bool found;
    corregen_tensor tensor;
} cg_tensor_search;

/* One network's arrays, which its tensors are slices of. */
typedef struct cg_tensor_owner {
    const char *role;
    int view; /* negative for an encoder alone */
    float *values;
    float *gradient;
} cg_tensor_owner;

void cg_tensor_offer(cg_tensor_search *search, const cg_tensor_owner *owner, int block,
                     const char *part, int64_t offset, int64_t rows, int64_t columns);

corregen_status cg_tensor_result(const cg_tensor_search *search, corregen_tensor *tensor);

#endif
