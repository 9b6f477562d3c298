/* The VIEW arguments of a command, read and joined into one set of samples. */
#ifndef INPUT_DATASET_H
#define INPUT_DATASET_H

#include "input/classes.h"
#include "input/options.h"
#include "support/library.h"

typedef struct dataset_view {
    /* Dense with any strides, or CSR; float32 or float64; read-only. An absent row is all NaN, or
     * has a 0 in `present`. Every other cell is finite, or NaN if missing. A streamed view has no
     * values. */
    corregen_matrix matrix;
    corregen_table table; /* the same with its names, and without ids */
    corregen_gaps gaps;
    char *name;            /* "a.csv", or "scenes.mat:X{2}" */
    const char *path;      /* the argument that it came from, byte for byte */
    const char **features; /* the name of each column, which may repeat, or NULL */
    struct table *source;  /* private */
} dataset_view;

typedef struct dataset_note {
    const char *name;
    int32_t view; /* whose file has the column, or -1 */
    const char **cells;
    const int64_t *sources; /* NULL, or each sample's cell or -1 */
    const char *path;       /* of its file, or NULL */
} dataset_note;

/* The dataset owns all that it points to. Its strings are UTF-8. */
typedef struct dataset {
    int64_t rows; /* at least 1, and the same in every view */
    int32_t view_count;
    dataset_view views[CORREGEN_MAX_VIEWS];
    const corregen_matrix *matrices[CORREGEN_MAX_VIEWS]; /* the same, for corregen_data_create */
    const corregen_table *tables[CORREGEN_MAX_VIEWS];

    const char **ids; /* of each row, or NULL where the ids are the row numbers */

    classes labels;
    classes batches;
    GArray *notes; /* of dataset_note */

    GPtrArray *readings; /* a line on how each view and the labels were read */
    GPtrArray *warnings; /* a line for each assumption that the user should check */

    struct table *samples; /* that of --samples, or NULL */
    GPtrArray *storage;    /* private */
    struct stream *stream;
} dataset;

/* `paths` ends in NULL. One view is enough here; a command that needs two checks that itself. With
 * the names of a model, which may be NULL, the views and their columns become the model's, and what
 * the files lack is absent or missing. */
dataset *dataset_load(const char *const *paths, const input_options *options,
                      const corregen_names *fitted, GError **error);
/* Two views that are not paired, each as a dataset of its own. The caller frees both. */
bool dataset_load_piles(const char *const *paths, const input_options *options, dataset *piles[2],
                        GError **error);
void dataset_free(dataset *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(dataset, dataset_free)

/* The views of `data` alone, as a model knows them, while `data` stays as it is. It borrows their
 * numbers, and adds to the same warnings. */
dataset *dataset_borrow_views(const dataset *data, const corregen_names *fitted, GError **error);

/* Empty where the sample has none. */
static inline const char *dataset_note_text(const dataset_note *column, int64_t row)
{
    const int64_t source = column->sources ? column->sources[row] : row;
    return source < 0 ? "" : column->cells[source];
}

/* For the library, with the batches. It borrows from the dataset. */
corregen_data *dataset_open(dataset *data, GError **error);

/* For the commands that need every row at once. */
bool dataset_hold_in_memory(dataset *data, GError **error);

/* Counts each view's gaps again, by the settings of a fit, and adds to `warnings`. A streamed view
 * needs the `opened` data. */
bool dataset_count_gaps(dataset *data, const corregen_data *opened,
                        const corregen_settings *settings, GPtrArray *warnings, GError **error);

typedef struct dataset_id_buffer {
    char text[24];
} dataset_id_buffer;

/* A row's id, which may be any text. A row number is written into `number`. */
/* Of a number from 0. The results have millions, for which printf is too slow. */
static inline const char *decimal_text(int64_t number, dataset_id_buffer *room)
{
    char *digit = room->text + sizeof room->text - 1;
    *digit = '\0';
    do
        *--digit = (char)('0' + number % 10);
    while ((number /= 10) > 0);
    return digit;
}

static inline const char *dataset_id(const dataset *data, int64_t row, dataset_id_buffer *number)
{
    if (data->ids)
        return data->ids[row];
    return decimal_text(row, number);
}

#endif
