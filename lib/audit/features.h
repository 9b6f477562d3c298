/* A view's rows as the audit reads them. */
#ifndef CG_AUDIT_FEATURES_H
#define CG_AUDIT_FEATURES_H

#include "core/points.h"
#include "data/transform.h"

/* What tells a sample from a similar one is often in the components that a sketch drops. So the
 * audit may also read all of a view's columns. */
typedef enum cg_part {
    CG_SKETCH,
    CG_COLUMNS,
    CG_PARTS
} cg_part;

typedef struct cg_reading {
    cg_transform parts[CG_PARTS]; /* without inputs for a part that is not read */
    int64_t unit_sketches;        /* 1 if sketches are scaled to unit length */
} cg_reading;

static inline int64_t cg_part_width(const cg_reading *reading, int64_t part)
{
    return cg_transform_outputs(&reading->parts[part]);
}

/* Rows in tables, or read from the data on request. An absent row is zeros. */
typedef struct cg_features {
    const cg_reading *reading;
    const cg_device *device;
    int64_t rows;
    const float *tables[CG_PARTS];
    const int32_t *numbers; /* NULL, or of picked rows in the data */

    int64_t held_first; /* a run of rows that is at hand, although the rest is not */
    int64_t held_count;
    float *held[CG_PARTS];

    const corregen_data *data;
    int view;
    cg_row_scratch scratch;
} cg_features;

corregen_status cg_features_open(cg_features *features, const cg_reading *reading,
                                 const cg_device *device, const corregen_data *data, int view,
                                 cg_arena *arena);

/* Makes tables of all the rows, if the data is in memory and they are small. */
corregen_status cg_features_keep(cg_features *features, cg_arena *arena);

/* For a run of rows that will be read many times. The first call makes the room, so no later run
 * may be longer than `most`. */
corregen_status cg_features_hold(cg_features *features, int64_t first, int64_t count, int64_t most,
                                 cg_arena *arena);

/* Makes tables of some rows. It borrows their numbers. */
corregen_status cg_features_pick(const cg_features *features, const int32_t *rows, int64_t count,
                                 cg_arena *arena, cg_features *picked);

/* Makes tables of a sample's rows. */
corregen_status cg_features_of_sample(cg_features *features, const cg_reading *reading,
                                      const cg_device *device, const cg_sample *sample, int view,
                                      cg_arena *arena);

/* Both write count x the part's width. */
corregen_status cg_features_read(const cg_features *features, int64_t part, const int32_t *rows,
                                 int64_t count, float *out);
corregen_status cg_features_read_run(const cg_features *features, int64_t part, int64_t first,
                                     int64_t count, float *out);

void cg_transform_part(const cg_features *features, int64_t part, const cg_rows *raw, float *out);

static inline int64_t cg_row_number(const cg_features *features, int64_t row)
{
    return features->numbers ? features->numbers[row] : row;
}

/* Of features in tables. */
static inline cg_points cg_features_table(const cg_features *features, int64_t part)
{
    return (cg_points){features->tables[part], features->rows,
                       cg_part_width(features->reading, part)};
}

#endif
