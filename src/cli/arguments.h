/* A command's command line. Values stay as typed; whoever uses one checks it. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "input/options.h"
#include "support/error.h"

typedef enum option_family {
    OPTIONS_INPUT = 1 << 0,
    OPTIONS_RUN = 1 << 1,
    OPTIONS_PRESET = 1 << 2,
    OPTIONS_FIT = 1 << 3,
    OPTIONS_RECLUSTER = 1 << 4,
    OPTIONS_NOISE = 1 << 5,
    OPTIONS_CLUSTERS = 1 << 6,
    OPTIONS_KNOWN = 1 << 7,
    OPTIONS_REPORT = 1 << 8,
    OPTIONS_REPAIR = 1 << 9
} option_family;

typedef struct arguments {
    const char *command;
    char *line;   /* the whole command, quoted for a shell */
    char *help;   /* the text to print instead of running, or NULL */
    char **files; /* ends in NULL */
    input_options input;

    char *out;
    char *clusters;
    char *seed;
    char *threads;
    char **assignments; /* of --set; NULL if there are none */
    gboolean quiet;
    char *preset;
    char *view_weights;
    char *like;
    char *known;
    char *pictures;
    char *decisions;
    char *samples_follow;
    gboolean drop;
    char *checkpoint;
    char *checkpoint_every;
    char *resume;
    gboolean recluster;
    gboolean keep_labels;
    char *mismatch;
    char *corrupt;
    char *runs;
} arguments;

typedef struct command {
    const char *name;
    const char *synopsis;
    const char *summary;
    const char *examples;
    unsigned options; /* a set of option_family */
    bool (*run)(const arguments *args, GError **error);
} command;

/* `words` starts with the command's name and ends in NULL. `args` starts from zeros. */
bool arguments_parse(arguments *args, const command *chosen, char **words, GError **error);
void arguments_clear(arguments *args);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(arguments, arguments_clear)

/* Reads the whole of `text` as a number from `minimum` to `maximum`. */
bool argument_number(const char *text, double minimum, double maximum, double *number);

#endif
