/* --like: giving a fit's clusters the numbers of an earlier model. */
#ifndef RUN_LIKE_H
#define RUN_LIKE_H

#include "run/findings.h"
#include "run/job.h"

/* The cluster of each row by the earlier model, or NULL. It is asked before the training, so that a
 * model that does not fit the data costs none. Free with g_free. */
int32_t *like_predict(const job *work, GError **error);

/* Renumbers the clusters in the model and in the findings. */
bool like_renumber(job *work, const int32_t *earlier, corregen_model *model, findings *found,
                   GError **error);

#endif
