/* What the user said about reading the input files. */
#ifndef INPUT_READER_OPTION_VALUES_H
#define INPUT_READER_OPTION_VALUES_H

#include <glib.h>
#include <stdbool.h>

/* Start from zeros. Strings are as typed, or NULL; loading checks them. */
typedef struct input_options {
    char *views;
    char *lacks;           /* of predict alone */
    char *partner_samples; /* of match alone */
    char *labels;
    char *batch;
    char *samples;
    gboolean header;
    gboolean no_header;
    char *id_column;
    char *label_column;
    char *batch_column;
    char *drop_columns;
    gboolean transpose;
    gboolean no_transpose;
    char *decimal;
    char *encoding;
    char *view_variables;
    char *label_variable;
    char *layers;
    char *obsm;
    gboolean loose_ids;

    bool for_repair; /* the options are those of an earlier run, and the tables keep their text */
} input_options;

#endif
