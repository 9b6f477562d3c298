/* The results of a run that its report is made from. */
#ifndef REPORT_SOURCES_H
#define REPORT_SOURCES_H

#include "report/embedding.h"
#include "run/findings.h"
#include "run/history.h"

typedef struct report_sources {
    const dataset *input;
    const dataset *partners; /* the same, or the second pile of a match */
    const findings *found;
    const corregen_settings *settings; /* for the threads */
    const char *pictures;              /* NULL, or the note that has them */
    const char *folder;                /* of the page */

    int32_t clusters; /* 0 after an audit alone, which has none of the rest */
    const stored_embedding *embedding;
    int32_t level_count;
    int32_t levels[CORREGEN_MAX_LEVELS];
    /* For a view that is not in memory: some of its rows, to be freed with g_free, or NULL. */
    void *(*read_rows)(const dataset_view *view, const int64_t *rows, int64_t count);
    const history *past; /* may be NULL */
} report_sources;

#endif
