/* Each row's nearest others among the rows of one call, by their fused rows. The embedding would
 * serve worse: it has drawn each cluster together, which hides what lies within and between. */
#ifndef CG_MODEL_JOINT_GRAPH_H
#define CG_MODEL_JOINT_GRAPH_H

#include "model/stage.h"

/* The present rows so far. */
typedef struct cg_joint_graph {
    cg_points points;
    int32_t *numbers;
} cg_joint_graph;

/* The three do nothing unless the pass's results ask for the graph. */
corregen_status cg_joint_graph_open(cg_joint_graph *graph, const cg_pass *pass, int64_t columns);
void cg_joint_graph_add(cg_joint_graph *graph, const cg_pass *pass);
corregen_status cg_joint_graph_write(const cg_joint_graph *graph, const cg_pass *pass);

corregen_status cg_check_joint_graph(const corregen_results *results);

#endif
