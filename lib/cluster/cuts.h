/* Cutting a diffusion's embedding into clusters, which may be of very unequal size. */
#ifndef CG_CLUSTER_CUTS_H
#define CG_CLUSTER_CUTS_H

#include "cluster/diffusion.h"
#include "cluster/kmeans.h"

/* Tries several cuts and keeps the best. `kmeans` gives the count and the effort, and has the
 * embedding as its points. Each row of the result lies nearest to its own cluster's centre. */
corregen_status cg_best_cut(const cg_device *device, const cg_diffusion *diffusion,
                            const cg_kmeans_task *kmeans, const cg_arena *memory,
                            cg_clustering *result);

/* Scores the counts from 2 up to kmeans->clusters, or until they are clearly past their best.
 * scores[k - 2] is count k's, and `scored` says how many there are. */
corregen_status cg_score_counts(const cg_device *device, const cg_diffusion *diffusion,
                                const cg_kmeans_task *kmeans, const cg_arena *memory,
                                double *scores, int64_t *scored);

#endif
