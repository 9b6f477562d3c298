/* Pairs rows in their order, where rows of separators and a doubtful header may count or not. */
#ifndef INPUT_JOIN_BY_PLACE_H
#define INPUT_JOIN_BY_PLACE_H

#include "input/join/state.h"

bool join_by_place(join *self, GError **error);

bool join_can_follow(const table *anchor, const table *part, GError **error);

/* Gives a table without ids the samples of `anchor`, which are the first of the join. */
bool join_follow(join *self, const table *anchor, table *part, GError **error);

/* Says what became of a joined table's rows of separators. */
void join_report_blank_rows(join *self, const table *part);

#endif
