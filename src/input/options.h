/* The command-line options that say how to read the input files. */
#ifndef INPUT_OPTIONS_H
#define INPUT_OPTIONS_H

#include "input/reader/option_values.h"
#include "support/error.h"

/* The entries that fill `options`, ending in an empty one. Free with g_free. */
GOptionEntry *input_options_entries(input_options *options);

/* The same as the group "input", for g_option_context_add_group. */
GOptionGroup *input_options_group(input_options *options);

/* Refuses what is wrong whatever the files hold. */
bool input_options_check(const input_options *options, GError **error);

/* Without those that only one command has. Clear it. */
input_options input_options_copy(const input_options *options);
void input_options_clear(input_options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(input_options, input_options_clear)

#endif
