/* Comparing every row of one list with every row of another takes quadratic time. So both lists are
 * split by their rows' regions until the parts are small, and only parts of one region meet. */
#ifndef CG_AUDIT_WINDOWS_H
#define CG_AUDIT_WINDOWS_H

#include "kernels/device.h"

#define CG_WINDOW 8192

typedef struct cg_row_list {
    int64_t *rows;
    int64_t count;
} cg_row_list;

/* Each turn leads with other bits of the region, so that rows which were parted can meet. */
void cg_list_row(cg_row_list *list, int64_t row, uint32_t region, int turn);

/* Gets plain row numbers: from 1 to `size` of the first list, and up to as many of the second. Its
 * device reports the progress that was made before this window. */
typedef corregen_status cg_window_visitor(void *context, const cg_device *device,
                                          const cg_row_list window[2]);

/* Uses up the lists. */
corregen_status cg_visit_windows(const cg_device *device, const cg_row_list lists[2], int64_t size,
                                 cg_window_visitor *visit, void *context);

#endif
