/* The match probability of every pair in the data, for the trainer. */
#ifndef CG_AUDIT_TRUST_H
#define CG_AUDIT_TRUST_H

#include "audit/audit.h"

typedef void cg_trust_visitor(void *context, int64_t row, int view, float trust);

/* Visits each of this process's rows once for each audited view that it has beside view 0. The
 * reference rows, which the audit was fitted on, are not judged again. */
corregen_status cg_audit_each_pair(const cg_audit *audit, const cg_device *device,
                                   const cg_sample *reference, const corregen_data *data,
                                   const cg_arena *memory, cg_trust_visitor *visit, void *context);

#endif
