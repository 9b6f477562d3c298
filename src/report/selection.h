/* The samples that the page has room for. */
#ifndef REPORT_SELECTION_H
#define REPORT_SELECTION_H

#include "report/sources.h"

typedef struct selection {
    int64_t *rows; /* those on the map, rising, and then the others, rising */
    int64_t count;
    int64_t mapped;
} selection;

/* The same results give the same selection. */
selection select_samples(const report_sources *sources);
void selection_clear(selection *chosen);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(selection, selection_clear)

#endif
