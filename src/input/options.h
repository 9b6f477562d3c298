/* The command-line options that say how to read the input files. */
#ifndef INPUT_OPTIONS_H
#define INPUT_OPTIONS_H

#include <glib.h>

/* Start from zeros. Strings are as typed, or NULL; loading checks them. */
typedef struct input_options {
    char *views;
    char *labels;
    gboolean header;
    gboolean no_header;
    char *id_column;
    char *label_column;
    char *drop_columns;
    gboolean transpose;
    gboolean no_transpose;
    char *decimal;
    char *encoding;
    char *view_variables;
    char *label_variable;
} input_options;

/* The entries that fill `options`, ending in an empty one. Free with g_free. */
GOptionEntry *input_options_entries(input_options *options);

/* The same as the group "input", for g_option_context_add_group. */
GOptionGroup *input_options_group(input_options *options);

void input_options_clear(input_options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(input_options, input_options_clear)

#endif
