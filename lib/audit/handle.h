/* The audit as a handle of its own. */
#ifndef CG_AUDIT_HANDLE_H
#define CG_AUDIT_HANDLE_H

#include "audit/later_views.h"
#include "tables/names.h"

struct corregen_audit {
    cg_arena arena;
    corregen_settings settings;
    cg_transform sketches[CORREGEN_MAX_VIEWS];
    cg_audit audit;
    cg_later_views later;
    corregen_names names;
};

corregen_status cg_audit_check_view(const cg_audit *audit, int view, int64_t columns);

/* Each view's preprocessing is its sketch. The settings are left concrete. */
corregen_status cg_survey_for_audit(cg_survey *survey, const corregen_data *data,
                                    corregen_settings *settings, cg_arena *arena);

/* The audit's settings, but computing and reporting as `runtime` says. */
corregen_status cg_audit_prepare(const corregen_audit *audit, const corregen_settings *runtime,
                                 cg_settings *values, cg_device *device);

#endif
