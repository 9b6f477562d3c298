/* One run of k-means from given centres. */
#ifndef CG_CLUSTER_LLOYD_H
#define CG_CLUSTER_LLOYD_H

#include "cluster/seeding.h"

typedef struct cg_clustering {
    int32_t *cluster;
    float *centers;
    corregen_kmeans_report report;
} cg_clustering;

typedef struct cg_lloyd {
    cg_device device;
    cg_points points;
    int64_t clusters;
    bool spherical; /* the points have unit length, and the centres get it */
    cg_clustering result;

    int32_t *chosen; /* each row's nearest centre, before it moves there */
    float *upper;    /* bounds the distance to a row's own centre from above */
    float *lower;    /* rows x padded clusters: bounds the distance to each other centre */
    float *drift;    /* how far each centre last moved */
    int64_t *sizes;
    double *sums;
    float *panels;
    float *new_center;
} cg_lloyd;

void cg_lloyd_allocate(cg_lloyd *run, const cg_device *device, const cg_points *points,
                       int64_t clusters, bool spherical, cg_arena *arena);

/* Starts from run->result.centers. */
void cg_lloyd_run(cg_lloyd *run, int64_t max_rounds);

#endif
