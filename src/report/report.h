/* report.html: the page in report/page/, with the summary and the figures' data inside it. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "output/json.h"
#include "report/embedding.h"
#include "report/map.h"
#include "run/findings.h"
#include "run/history.h"

#define REPORT_FILE "report.html"

typedef struct report_sources {
    const dataset *input;
    const findings *found;
    const corregen_settings *settings; /* for the threads */
    int32_t clusters;                  /* 0 after an audit alone, which has none of the rest */
    const stored_embedding *embedding;
    const corregen_markers *markers; /* may be NULL */
    const history *past;             /* may be NULL */
} report_sources;

/* What the page shows beyond the summary, of bounded size however large the data. */
json_t *report_gather(const report_sources *sources, GError **error);

/* What the page draws, of bounded size however large the data. `past` may be NULL. */
json_t *report_figures(const dataset *input, const findings *found, int32_t clusters,
                       map_sample *sample, const history *past);

bool write_report(output_folder *folder, json_t *summary, json_t *figures, GError **error);

#endif
