/* A view's preprocessing: transform each value, centre and scale the columns, perhaps project them
 * on principal components, and give the whole one gain. Only a row's entries that are not zero are
 * projected, so a sparse view stays sparse and gives the bits of its dense twin. */
#ifndef CG_DATA_TRANSFORM_H
#define CG_DATA_TRANSFORM_H

#include "data/sample.h"
#include "kernels/device.h"
#include "storage/archive.h"

#define CG_MAX_COMPONENTS 1024

typedef struct cg_transform {
    int64_t kind; /* a value of the setting preprocess */
    int64_t inputs;
    int64_t components; /* 0 keeps the columns */
    double gain;
    double *idf;         /* inverse document frequencies, with tfidf only */
    double median_total; /* with counts only */
    double *mean;
    double *scale;
    double *basis;  /* inputs x components */
    double *origin; /* the projection of the mean */
} cg_transform;

static inline int64_t cg_transform_outputs(const cg_transform *transform)
{
    return transform->components > 0 ? transform->components : transform->inputs;
}

/* Room for one raw row in each thread. */
typedef struct cg_row_scratch {
    int64_t width;
    int32_t *columns;
    double *values;
} cg_row_scratch;

void cg_row_scratch_allocate(cg_row_scratch *scratch, int threads, const corregen_data *data,
                             cg_arena *arena);

/* `out` is rows x outputs, with zeros for absent rows. */
void cg_transform_rows(const cg_device *device, const cg_transform *transform, const cg_rows *rows,
                       const cg_row_scratch *scratch, float *out);

void cg_transform_fields(cg_archive *archive, cg_transform *transform);

/* The steps of a row, for transform_fit.c. */
cg_entries cg_transform_elementwise(const cg_transform *transform, const corregen_matrix *matrix,
                                    int64_t row, const cg_row_scratch *scratch, int part);
void cg_transform_project(const cg_kernels *kernels, const cg_transform *transform,
                          cg_entries *entries, const double *basis, const double *origin,
                          int64_t width, double *out);

#endif
