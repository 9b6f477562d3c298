/* The posterior of a one-to-one matching of rows to columns. A matching's weight is the product of
 * its edges' weights and of the slack of every row and column that it leaves out. Belief
 * propagation gives each edge's probability (Williams and Lau 2014, for tracking). */
#ifndef CG_AUDIT_ASSIGNMENT_H
#define CG_AUDIT_ASSIGNMENT_H

#include "core/arena.h"

#define CG_EDGES 24 /* of a row */

typedef struct cg_edge {
    int32_t column; /* -1 for no edge */
    float probability;
    double weight;
    double offer;        /* the row's message to the column */
    double availability; /* the column's to the row */
} cg_edge;

/* A sum that can leave out its largest term without cancellation. */
typedef struct cg_split_sum {
    double largest;
    double rest;
} cg_split_sum;

typedef struct cg_assignment {
    int64_t counts[2]; /* of the rows and of the columns */
    cg_edge *edges;    /* rows x CG_EDGES */
    double *slacks[2]; /* above 0 */
    cg_split_sum *offers;
    int32_t *holders; /* of each column, the row that probably has it, or -1 */
} cg_assignment;

void cg_assignment_allocate(cg_assignment *assignment, int64_t capacity, cg_arena *arena);

/* Goes on from the edges' availabilities, which start at 1, and sets their probabilities. */
void cg_assignment_propagate(const cg_assignment *assignment, int rounds);

/* Propagation decides between two rows that could trade columns, however close the call. This
 * lowers their probabilities to what the two ways' weights allow. */
void cg_assignment_weigh_trades(const cg_assignment *assignment);

#endif
