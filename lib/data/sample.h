/* A bounded random sample of the rows that have a view. Whatever is fitted on one costs the same at
 * any data size and, as every process of a group gets the same sample, comes out the same in all.
 */
#ifndef CG_DATA_SAMPLE_H
#define CG_DATA_SAMPLE_H

#include "data/data.h"

typedef struct cg_sample {
    const corregen_data *data; /* the original, or in a group a copy gathered from all shards */
    const int64_t *rows;       /* in that data, rising */
    int64_t count;
    /* Members first_own to first_own + own_count - 1 are these rows of the original. */
    const int64_t *own_rows;
    int64_t first_own;
    int64_t own_count;
} cg_sample;

corregen_status cg_sample_draw(const corregen_data *data, int64_t limit, uint64_t seed,
                               cg_arena *arena, cg_sample *sample);

/* Rows of this process that have a view, rising. */
typedef struct cg_kept_rows {
    const int64_t *rows;
    int64_t count;
} cg_kept_rows;

/* A sample that holds the `kept` rows of every process, which together are fewer than the limit. */
corregen_status cg_sample_draw_with(const corregen_data *data, const cg_kept_rows *kept,
                                    int64_t limit, uint64_t seed, cg_arena *arena,
                                    cg_sample *sample);

/* Just the `kept` rows of every process. Those of rank r are from `starts[r]` on, of which there
 * are one more than ranks. The sample may be empty. */
corregen_status cg_sample_gather(const corregen_data *data, const cg_kept_rows *kept,
                                 double *starts, cg_arena *arena, cg_sample *sample);

typedef struct cg_strata {
    const int32_t *codes; /* of each row; one with -1 is not drawn */
    int32_t count;
    int64_t quota;
    double *sizes; /* zeros, to which it adds each code's rows in the whole group */
} cg_strata;

/* About `quota` rows of each code, or all that it has. The sample may be empty. */
corregen_status cg_sample_draw_evenly(const corregen_data *data, const cg_strata *strata,
                                      cg_arena *arena, cg_sample *sample);

/* Completes a table with a row of `width` numbers for each member, of which this process has filled
 * its own and left zeros for the others. `data` is what the sample was drawn from. */
static inline corregen_status cg_sample_share(const cg_sample *sample, const corregen_data *data,
                                              float *table, int64_t width)
{
    return cg_group_sum(&data->group, table, sample->count * width, CORREGEN_FLOAT32);
}

typedef void cg_row_visitor(void *context, const corregen_matrix *matrix, int64_t row);

/* Visits the members that have the view, in order. */
corregen_status cg_sample_visit(const cg_sample *sample, int view, cg_row_visitor *visit,
                                void *context);

#endif
