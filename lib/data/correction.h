/* The last step of a view's preprocessing, where there are batches. An output y becomes
 *
 *     (y - depth * slopes - its batch's shift) * gain.
 *
 * The depth is the log of a row's total, in a view of counts. survey/batches.c fits the rest. */
#ifndef CG_DATA_CORRECTION_H
#define CG_DATA_CORRECTION_H

#include "core/points.h"
#include "data/data.h"
#include "kernels/kernels.h"
#include "storage/archive.h"

#define CG_MAX_ANCHORS 32

typedef struct cg_shifts {
    int64_t count;
    uint64_t *keys;  /* of the batches */
    uint8_t *states; /* a corregen_batch_state */
    float *values;   /* count x the outputs */
} cg_shifts;

/* All zero for none. */
typedef struct cg_correction {
    cg_shifts fitted;
    cg_shifts mapped; /* of the data in hand; never stored */
    float *slopes;    /* these three are set if a shift was fitted */
    double gain;
    cg_points anchors; /* where the shifted rows lie, before the gain */
} cg_correction;

/* The place of a batch, or -1. */
int64_t cg_find_shift(const cg_shifts *shifts, uint64_t key);

/* Of a row whose depth has been taken out. `key` is that of its batch, or NULL. */
void cg_shift_row(const cg_kernels *kernels, const cg_correction *correction, const uint64_t *key,
                  float *output, int64_t width);

void cg_correction_fields(cg_archive *archive, cg_correction *correction, int64_t width);

#endif
