/* The tool's values as Jansson's. Every json_t returned is a new reference. */
#ifndef FILES_JSON_H
#define FILES_JSON_H

#include "files/folder.h"

#include <corregen.h>
#include <jansson.h>

/* Any bytes, such as a file's name, as a valid string. */
json_t *text_json(const char *text);
json_t *lines_json(const GPtrArray *lines);
json_t *counts_json(const int64_t *counts, int32_t length);

/* Rounded to `decimals` places; null if it is not finite. */
json_t *number_json(double value, int decimals);
json_t *numbers_json(const double *values, int32_t length, int decimals);

/* Single numbers are numbers; choices and lists are the text that --set takes. */
json_t *settings_json(const corregen_settings *settings);

/* Enough digits for any setting, and too few to show binary rounding. */
#define JSON_DIGITS JSON_REAL_PRECISION(15)

bool write_json(output_folder *folder, const char *name, const json_t *value, GError **error);

#endif
