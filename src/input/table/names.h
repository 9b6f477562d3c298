/* What people call their ids and their labels. Letter case is ignored. */
#ifndef INPUT_TABLE_NAMES_H
#define INPUT_TABLE_NAMES_H

#include <stdbool.h>

/* `words` has a space between each two. */
bool name_is_among(const char *name, const char *words);

/* Also after a dot, as in a struct's field. */
bool name_suggests_labels(const char *name);

/* "id" and "name" and the like, in any column. */
bool name_means_ids(const char *name);
bool name_means_names(const char *name);

/* Also "patient_id" and the like, which say less and count only in the first column. */
bool name_suggests_ids(const char *name);

/* What pandas and R call the row numbers that they add. */
bool name_means_row_numbers(const char *name);

#endif
