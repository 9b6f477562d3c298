/* The audits of format versions 1 and 2. They hold the reference rows' sketches and trust, so
 * today's audit is fitted to those as they load, and the rest of them is passed over. */
#ifndef CG_AUDIT_MIGRATION_H
#define CG_AUDIT_MIGRATION_H

#include "audit/later_views.h"

typedef struct cg_old_audit {
    int64_t rows; /* these two are set before loading */
    const cg_presence *presence;
    float *trust; /* rows x views, in the archive's arena */
    /* Of version 1: how far each view's doubted pairs counted in the clusters all the same. */
    double least_shares[CORREGEN_MAX_VIEWS];
} cg_old_audit;

/* In place of cg_audit_fields. `later` may be NULL. */
void cg_migrate_audit(cg_archive *archive, cg_audit *audit, const cg_transform *inputs,
                      cg_old_audit *old, cg_later_views *later);

#endif
