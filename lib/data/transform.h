/* A view's preprocessing. A raw row x becomes
 *
 *     z = (f(x) - mean) * scale * gain,   and with components   z basis,
 *
 * where f is the elementwise transform of the kind. A row's output depends on that row alone. A
 * sparse row stays sparse: it is projected as it is, and the projected mean is subtracted. */
#ifndef CG_DATA_TRANSFORM_H
#define CG_DATA_TRANSFORM_H

#include "data/correction.h"
#include "data/row.h"
#include "data/sample.h"
#include "kernels/device.h"
#include "storage/archive.h"

typedef struct cg_transform {
    int64_t kind; /* a value of the setting preprocess */
    int64_t inputs;
    int64_t components;  /* 0 keeps the columns */
    double *idf;         /* inverse document frequencies, with tfidf only */
    double median_total; /* with counts only */
    double *mean;
    double *scale;
    double gain;
    float *basis;   /* inputs x components: the weighted principal axes, no entry above 1 */
    double *origin; /* (mean * scale) basis */
    double *signal; /* for each component; see missing.c */
    cg_correction correction;
} cg_transform;

static inline int64_t cg_transform_outputs(const cg_transform *transform)
{
    return transform->components > 0 ? transform->components : transform->inputs;
}

/* It passes the values on as they are, and has a mean only to fill missing cells with. */
static inline bool cg_transform_is_identity(const cg_transform *transform)
{
    return transform->kind == CG_PREPROCESS_NONE && transform->components == 0;
}

/* `out` is rows x outputs, with zeros for absent rows. */
void cg_transform_rows(const cg_device *device, const cg_transform *transform, const cg_rows *rows,
                       const cg_row_scratch *scratch, float *out);

/* Of row i, in thread `part`'s room: the log of its total over the usual one. It is 0 unless this
 * is a sketch of counts. */
float cg_row_depth(const cg_transform *transform, const cg_rows *rows, int64_t i,
                   const cg_row_scratch *scratch, int part);

/* transform_file.c */
void cg_transform_fields(cg_archive *archive, cg_transform *transform);
corregen_status cg_transform_clone(const cg_transform *original, cg_transform *copy,
                                   cg_arena *arena);

/* The steps, for fitting. The first gives f(x), with the mean in a missing cell. The others make
 * that a dense z: in place, or as floats within +-cap. */
void cg_transform_elementwise(const cg_transform *transform, cg_row *row);
void cg_transform_center(const cg_transform *transform, cg_row *row);
void cg_transform_center_floats(const cg_transform *transform, cg_row *row, float cap, float *out);

/* After a change to the mean, the scale or the basis. */
void cg_transform_update_origin(const cg_transform *transform);

#endif
