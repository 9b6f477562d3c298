/* Users' names in the CSV files that the tool writes. */
#ifndef FILES_NAMES_H
#define FILES_NAMES_H

#include <stdio.h>

/* With a ' in front if a spreadsheet would run it. No two names give the same. Free with g_free. */
char *guard_name(const char *name);

/* A guarded name as one cell. */
void write_name(FILE *stream, const char *name);

#endif
