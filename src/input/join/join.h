/* Decides which rows of the tables are the same sample: by id where there are ids, else by place.
 */
#ifndef INPUT_JOIN_JOIN_H
#define INPUT_JOIN_JOIN_H

#include "input/join/state.h"

bool join_tables(join *self, GError **error);

#endif
