/* The user's columns about the samples, as the page holds them. */
#ifndef REPORT_NOTES_H
#define REPORT_NOTES_H

#include "files/json.h"
#include "report/sources.h"

/* At least the bytes that a row's id and notes take. */
int64_t described_bytes(const report_sources *sources, const dataset *data, int64_t row);

/* {id, notes} of some rows. */
json_t *described_json(const report_sources *sources, const dataset *data, const int64_t *rows,
                       int64_t count);

#endif
