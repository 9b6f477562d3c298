/* The table of `evaluate`: on standard output, in evaluation.csv and in evaluation.json. */
#ifndef OUTPUT_EVALUATION_H
#define OUTPUT_EVALUATION_H

#include "run/trial.h"

void evaluation_print_heading(void);
/* The trials share one noise level. */
void evaluation_print_row(const trial *trials, size_t runs);

/* Each `runs` trials in a row share one noise level. */
bool evaluation_publish(const job *work, const trial *trials, size_t count, size_t runs,
                        GError **error);

#endif
