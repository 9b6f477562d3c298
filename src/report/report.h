/* report.html: the page in report/page/, with the summary and the figures' data inside it. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "files/json.h"
#include "report/sources.h"

/* What the page shows beyond the summary, of bounded size however large the data. */
json_t *report_gather(const report_sources *sources, GError **error);

/* The caller checks the stream. */
bool write_report(FILE *stream, json_t *summary, json_t *figures, GError **error);

#endif
