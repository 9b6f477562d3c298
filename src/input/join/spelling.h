/* Ids that programs spell differently on the way from one file to another. */
#ifndef INPUT_JOIN_SPELLING_H
#define INPUT_JOIN_SPELLING_H

#include "input/table/table.h"

/* What all the spellings of an id have in common. Free with g_free. */
char *spelling_key(const char *id);

/* A set of the keys of `count` names, each of which maps to the first name that has it. */
GHashTable *spelling_index(const char *const *names, int64_t count);

/* The key of each of the table's ids, in its memory. NULL and an error if two are the same. */
const char **spelling_keys(table *part, GError **error);

/* How two ids with one key differ, such as "letter case and punctuation". Free with g_free. */
char *spelling_difference(const char *one, const char *other);

#endif
