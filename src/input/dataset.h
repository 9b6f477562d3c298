/* The VIEW arguments of a command, read and joined into one set of samples. */
#ifndef INPUT_DATASET_H
#define INPUT_DATASET_H

#include "input/options.h"
#include "support/error.h"

#include <corregen.h>

/* The class of a sample that has no label. Leave such samples out of the scores. */
#define DATASET_NO_LABEL (-1)

typedef struct dataset_view {
    /* Dense with any strides, or CSR; float32 or float64; read-only. An absent row has a 0 in
     * `present`, which is NULL if none is absent. Every other cell is finite, or NaN if missing. */
    corregen_matrix matrix;
    int64_t absent_rows;
    int64_t missing_cells;
    char *name;            /* "a.csv", or "scenes.mat:X{2}" */
    const char *path;      /* the argument that it came from, byte for byte */
    const char **features; /* the name of each column, which may repeat, or NULL */
    struct table *source;  /* private */
} dataset_view;

/* The dataset owns all that it points to. Its strings are UTF-8. */
typedef struct dataset {
    int64_t rows; /* at least 1, and the same in every view */
    int32_t view_count;
    dataset_view views[CORREGEN_MAX_VIEWS];
    const corregen_matrix *matrices[CORREGEN_MAX_VIEWS]; /* the same, for corregen_data_create */

    const char **ids; /* of each row, or NULL where the ids are the row numbers */

    int32_t *labels; /* NULL, or for each row an index into class_names, or DATASET_NO_LABEL */
    int64_t unlabelled_rows;
    GPtrArray *class_names; /* numbers in rising order, or text as first seen */

    GPtrArray *readings; /* a line on how each view and the labels were read */
    GPtrArray *warnings; /* a line for each assumption that the user should check */

    GPtrArray *storage; /* private */
} dataset;

/* `paths` ends in NULL. One view is enough here; a command that needs two checks that itself. */
dataset *dataset_load(const char *const *paths, const input_options *options, GError **error);
void dataset_free(dataset *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(dataset, dataset_free)

/* The views of `data` alone, to select columns from while `data` stays as it is. It borrows their
 * numbers, and adds to the same warnings. */
dataset *dataset_borrow_views(const dataset *data);

/* Column j of the view becomes its present column places[j]; no place may come twice. This moves
 * the view's numbers, so it comes before corregen_data_create. */
bool dataset_select_columns(dataset *data, int32_t view, const int64_t *places, int64_t count,
                            GError **error);

typedef struct dataset_id_buffer {
    char text[24];
} dataset_id_buffer;

/* A row's id, which may be any text. A row number is written into `number`. */
const char *dataset_id(const dataset *data, int64_t row, dataset_id_buffer *number);

#endif
