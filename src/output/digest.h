/* The few lines on standard output that end a run. */
#ifndef OUTPUT_DIGEST_H
#define OUTPUT_DIGEST_H

#include <jansson.h>

/* Prints from the summary, so that the two always agree. */
void digest_print(const json_t *summary, const char *folder);
void digest_print_match(const json_t *summary, const char *folder);

#endif
