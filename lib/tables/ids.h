/* Ids that are not what they seem: row numbers that pose as ids, and ids that pose as a feature. */
#ifndef CG_TABLES_IDS_H
#define CG_TABLES_IDS_H

#include "core/arena.h"
#include "tables/table.h"

/* Whether a table's ids are just its row numbers, from 0 or from 1. */
bool cg_ids_count_rows(const cg_table *table);

bool cg_id_is_number(const char *id);

/* pandas counts rows from 0 and R from 1, and joining the two would shift every pair. */
corregen_status cg_check_same_counting(const cg_table *one, const cg_table *other);

/* For two views that are to be paired in order. Refuses them if a column of each has the same
 * distinct whole numbers in another order. */
corregen_status cg_check_hidden_ids(const cg_table *one, const cg_table *other,
                                    const cg_arena *memory);

#endif
