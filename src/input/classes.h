/* Labels or batches as text become numbered classes. */
#ifndef INPUT_CLASSES_H
#define INPUT_CLASSES_H

#include "support/error.h"

#include <stdint.h>

struct join;

/* The class of a sample that has no label or no batch. */
#define NO_CLASS (-1)

/* Starts from zeros. */
typedef struct classes {
    int32_t *of_row;  /* NULL, or for each sample an index into `names`, or NO_CLASS */
    GPtrArray *names; /* numbers in rising order, or text as first seen */
    int64_t missing;
} classes;

/* Each sample takes its own from the first joined table that has one. */
bool classes_from_labels(classes *self, const struct join *joined, GError **error);
bool classes_from_batches(classes *self, const struct join *joined, GError **error);

static inline int32_t classes_count(const classes *self)
{
    return self->of_row ? (int32_t)self->names->len : 0;
}

static inline const char *const *classes_names(const classes *self)
{
    return (const char *const *)self->names->pdata;
}

void classes_clear(classes *self);

#endif
