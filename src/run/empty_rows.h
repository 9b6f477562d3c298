/* Rows of zeros that the library takes as not measured. */
#ifndef RUN_EMPTY_ROWS_H
#define RUN_EMPTY_ROWS_H

#include "input/dataset.h"

/* 0 unless the concrete `settings` have empty_rows=absent for this view. */
int64_t count_empty_rows(const dataset *input, int32_t view, const corregen_settings *settings);

#endif
