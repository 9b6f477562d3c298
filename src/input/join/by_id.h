/* Pairs rows that have the same id. */
#ifndef INPUT_JOIN_BY_ID_H
#define INPUT_JOIN_BY_ID_H

#include "input/join/state.h"

/* `anchor` is the first view that has ids. */
bool join_by_id(join *self, table *anchor, GError **error);

/* Whether the ids are just the row numbers, from 0 or from 1. */
bool numbers_rows_in_order(const table *part);

#endif
