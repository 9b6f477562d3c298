/* Users' names as the page holds them. */
#ifndef REPORT_TEXT_H
#define REPORT_TEXT_H

#include <jansson.h>
#include <stdint.h>

/* At least the bytes that `text` takes in the page, with its quotes and a comma. */
int64_t page_bytes(const char *text);

/* At most so many letters of it. */
json_t *clipped_json(const char *text, long letters);

/* A label or a feature's name, cut to 60 characters. Ids are never cut. */
json_t *short_name_json(const char *name);

#endif
