/* Where a view's rows lie: a few local means of its sketches, and how far a row may stray from
 * them.
 *
 * Noise with the right means and variances is unfamiliar in one of three ways. In a view with few
 * columns it lies off the data, far from every mean in directions where real rows hardly vary. In a
 * wide view it has next to nothing along the principal axes, so its sketch is too short. A sparse
 * view has no dominant axes to tell by, but there noise fills far more cells than any real row. */
#ifndef CG_AUDIT_REGIONS_H
#define CG_AUDIT_REGIONS_H

#include "audit/features.h"
#include "index/index.h"

#define CG_MAX_REGIONS 256

typedef struct cg_regions {
    cg_index means;
    float *precisions;    /* of a row's offset from its nearest mean, for each column */
    double farthest;      /* of that offset's weighted square */
    double shortest;      /* of the square of the sketch's leading columns */
    int64_t most_entries; /* that a familiar row has; 0 for any number */
    /* A row that was learned from is familiar all the same. It is known by how far it strays. */
    int64_t outlier_count;
    float *outliers;
} cg_regions;

/* `rows` are in random order. If they were picked from data, that sets the limit on entries. */
corregen_status cg_fit_regions(cg_regions *regions, const cg_features *rows, cg_arena *arena);

/* Of `sketches`, which are those of `features` from row `first` on: at most CG_READ_ROWS. */
corregen_status cg_place_rows(const cg_regions *regions, const cg_features *features, int64_t first,
                              const cg_points *sketches, const cg_arena *memory, int32_t *region,
                              bool *familiar);

void cg_regions_fields(cg_archive *archive, cg_regions *regions, const cg_transform *sketch);

#endif
