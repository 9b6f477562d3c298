/* What people call their ids, labels and features. Letter case is ignored. */
#ifndef INPUT_TABLE_NAMES_H
#define INPUT_TABLE_NAMES_H

#include <stdbool.h>
#include <stdint.h>

/* `words` has a space between each two. */
bool name_is_among(const char *name, const char *words);

/* Also after a dot, as in a struct's field. */
bool name_suggests_labels(const char *name);

bool name_suggests_batches(const char *name);

/* "id" and the like; and those with "name" and the like, which say less. */
bool name_means_ids(const char *name);
bool name_suggests_ids(const char *name);

bool name_means_remarks(const char *name);

/* What pandas and R call the row numbers that they add. */
bool name_means_row_numbers(const char *name);

/* "patient_id" and the like, which unlike "id" or "sample" never head a list of genes. */
bool name_means_samples(const char *name);

/* Whether most are like PC1, PC2, or V1, V2, or just numbers: names that unrelated tables share. */
bool names_are_generic(const char *const *names, int64_t count);

#endif
