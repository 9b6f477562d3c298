/* Which of the files' tables are the views, in which order and with which columns. */
#ifndef INPUT_PICKING_H
#define INPUT_PICKING_H

#include "input/reader/reader.h"

bool pick_views(const reader *input, GPtrArray *picked, GError **error);

/* Returns the first table whose labels count, and adds it to `picked` if it is not among them.
 * Later lists of labels with ids are added too, as they may know other samples. */
const table *pick_labels(const reader *input, GPtrArray *picked);

/* Adds the other tables that are about the samples, and returns the first that has batches. */
const table *pick_batches_and_notes(const reader *input, GPtrArray *picked);

typedef struct fitted_views {
    const corregen_names *names;
    const char *lacks; /* NULL, or a list of the views that the user says are lacking */
    int32_t *places;   /* gets -1 for each lacking view; NULL if none may be */
} fitted_views;

int32_t fitted_view_count(const corregen_names *names);

/* Gives the views the order of a fit, and each the fit's columns in their order. */
bool pick_as_fitted(GPtrArray *views, const fitted_views *fitted, GPtrArray *warnings,
                    GError **error);

#endif
