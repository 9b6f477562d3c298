/* A view's preprocessed rows, batch after batch, from a sample that has enough of each batch. */
#ifndef CG_SURVEY_BATCHED_ROWS_H
#define CG_SURVEY_BATCHED_ROWS_H

#include "data/transform.h"

typedef struct cg_batched_rows {
    int64_t width;
    int64_t count;     /* of the batches; those with too few rows of the view are left out */
    int32_t *batches;  /* their numbers in the data */
    int64_t *starts;   /* of each, and the end of the last */
    int64_t most_rows; /* of any */
    float *values;     /* without a shift or the gain */
    float *depths;
} cg_batched_rows;

/* Of all batches, or only of those that the transforms were not fitted on. A view whose transform
 * is NULL is not read. */
corregen_status cg_read_batched_rows(const cg_device *device, const corregen_data *data,
                                     bool only_new, cg_transform *const *transforms,
                                     cg_arena *arena, cg_batched_rows *views);

static inline cg_points cg_rows_of_batch(const cg_batched_rows *rows, int64_t place)
{
    return (cg_points){rows->values + rows->starts[place] * rows->width,
                       rows->starts[place + 1] - rows->starts[place], rows->width};
}

#endif
