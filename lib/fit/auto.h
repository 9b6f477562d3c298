/* `auto`: concrete settings from a sample of the data. docs/auto.md gives each choice's reason. */
#ifndef CG_FIT_AUTO_H
#define CG_FIT_AUTO_H

#include "audit/audit.h"

/* Chooses the keys that the host has not set. What it measures on the way stays in the survey,
 * which starts empty and lives in `arena`. A failure leaves the settings as they were. */
corregen_status cg_choose_settings(corregen_settings *settings, const corregen_data *data,
                                   cg_survey *survey, cg_fitted_audit *audit, cg_arena *arena);

#endif
