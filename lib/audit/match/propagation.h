/* The posterior of a one-to-one matching of rows to columns. A matching's weight is the product of
 * its edges' weights and of the slack of every row and column that it leaves out. Belief
 * propagation gives each edge's probability (Williams and Lau 2014, for tracking). */
#ifndef CG_AUDIT_MATCH_PROPAGATION_H
#define CG_AUDIT_MATCH_PROPAGATION_H

#include "core/arena.h"

#define CG_MAX_EDGES 24 /* of a row */

/* A sum that can leave out its largest term without cancellation. */
typedef struct cg_split_sum {
    double largest;
    double rest;
} cg_split_sum;

typedef struct cg_matching {
    int64_t counts[2]; /* of the rows and of the columns */
    int64_t width;
    int32_t *ends;        /* rows x width: each edge's column, or -1 */
    float *weights;       /* under 1e16 */
    float *availability;  /* each column's message to the edge's row */
    float *slacks[2];     /* above 0 */
    cg_split_sum *offers; /* to each column, with its slack */
    int32_t *holders;     /* of each column: the row that probably has it, or -1 */
} cg_matching;

/* The counts and the width are set. */
corregen_status cg_matching_allocate(cg_matching *matching, cg_arena *arena);

/* Goes on from the messages of the last call. */
void cg_propagate(const cg_matching *matching, int rounds);

/* Writes each edge's probability, and returns that of the row being left out. */
double cg_row_posterior(const cg_matching *matching, int64_t row, double *probabilities);

static inline double cg_column_left_out(const cg_matching *m, int64_t column)
{
    return m->slacks[1][column] / (m->offers[column].largest + m->offers[column].rest);
}

void cg_find_holders(const cg_matching *matching);

/* Propagation decides between two rows that could trade columns, however close the call. This
 * lowers a row's probabilities to what the two ways' weights allow. It needs the holders. */
void cg_weigh_trades(const cg_matching *matching, int64_t row, double *probabilities);

#endif
