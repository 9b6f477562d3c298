/* The audit of a whole data set: verdicts are entered block by block, and the host's results are
 * written once all are in. It keeps eight bytes for each pair. */
#ifndef CG_AUDIT_LEDGER_H
#define CG_AUDIT_LEDGER_H

#include "audit/audit.h"

typedef struct cg_pair_note {
    uint16_t rank;
    uint16_t regions[2]; /* where each side lies among the variates; close regions sort together */
    uint8_t fold;
    bool taken; /* the pair is probably right, so neither row is looking for a partner */
} cg_pair_note;

typedef struct cg_ledger {
    const cg_audit *audit;
    const corregen_data *data;
    const corregen_results *results;
    cg_rank_counts *counts;                  /* for each view */
    cg_pair_note *notes[CORREGEN_MAX_VIEWS]; /* NULL if no result is for single pairs */
} cg_ledger;

bool cg_wants_audit(const corregen_results *results);

/* Also sets every audit result to "cannot be told". */
corregen_status cg_ledger_open(cg_ledger *ledger, const cg_audit *audit, const corregen_data *data,
                               const corregen_results *results, cg_arena *arena);

void cg_ledger_enter(cg_ledger *ledger, int view, int64_t first_row, int64_t rows,
                     const cg_verdict *verdict);

corregen_status cg_ledger_close(cg_ledger *ledger, const cg_device *device, const cg_arena *memory);

/* partners.c: finds a best partner for each row of view 0 whose pair is not taken. */
corregen_status cg_find_partners(const cg_ledger *ledger, const cg_device *device, int view,
                                 const cg_arena *memory);

#endif
