/* The pairs of --known. */
#ifndef INPUT_KNOWN_H
#define INPUT_KNOWN_H

#include "input/dataset.h"

/* Of int64_t: for each pair its row of the first pile and then of the second. NULL on failure. */
GArray *known_pairs_load(const char *path, const input_options *options, dataset *const piles[2],
                         GError **error);

#endif
