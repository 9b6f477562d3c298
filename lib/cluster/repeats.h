/* Repeated and nearly repeated rows: templated texts, an image with several captions, a subject's
 * visits. They are each other's nearest neighbours, so a graph would make clusters of them. */
#ifndef CG_CLUSTER_REPEATS_H
#define CG_CLUSTER_REPEATS_H

#include "cluster/linking.h"

typedef struct cg_repeat_task {
    cg_parted_points parted; /* of unit length */
    float *const *own_parts; /* before any mending */
    cg_points unscaled;      /* the same rows, where their distance from the mean still counts */
    int64_t clusters;        /* 0 if the count is not known */
} cg_repeat_task;

/* Lists the rows that stay, rising, and counts them: of each set of repeats, too few to fill a
 * neighbourhood. A set that is large enough to be one of the clusters stays whole. */
corregen_status cg_thin_repeats(const cg_device *device, const cg_repeat_task *task,
                                const cg_arena *memory, int32_t *kept, int64_t *count);

#endif
