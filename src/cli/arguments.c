#include "cli/arguments.h"

#include "cli/suggest.h"

#include <string.h>

/* Values are taken byte for byte, as file names are, so that the locale plays no part. */
#define VALUE  G_OPTION_ARG_FILENAME
#define VALUES G_OPTION_ARG_FILENAME_ARRAY
#define SWITCH G_OPTION_ARG_NONE

static void add_options(GOptionContext *context, arguments *args, unsigned families, gboolean *help)
{
    const struct {
        unsigned family;
        GOptionEntry entry;
    } options[] = {
        {OPTIONS_RUN, {"out", 'o', 0, VALUE, &args->out, "The folder for the results", "DIR"}},
        {OPTIONS_CLUSTERS,
         {"clusters", 'k', 0, VALUE, &args->clusters, "The number of clusters, or auto", "K"}},
        {OPTIONS_PRESET,
         {"preset", 0, 0, VALUE, &args->preset, "auto (the default), compact or paper", "NAME"}},
        {OPTIONS_RUN,
         {"set", 0, 0, VALUES, &args->assignments, "Change a setting; may be repeated",
          "KEY=VALUE"}},
        {OPTIONS_CLUSTERS | OPTIONS_PRESET,
         {"view-weights", 0, 0, VALUE, &args->view_weights,
          "How much each view counts (default: learned)", "W,..."}},
        {OPTIONS_FIT,
         {"like", 0, 0, VALUE, &args->like, "Number the clusters as this model does", "MODEL"}},
        {OPTIONS_KNOWN,
         {"known", 0, 0, VALUE, &args->known, "Pairs that are right: two columns of ids", "FILE"}},
        {OPTIONS_KNOWN,
         {"partner-samples", 0, 0, VALUE, &args->input.partner_samples,
          "As --samples, for the second file", "FILE"}},
        {OPTIONS_REPORT,
         {"pictures", 0, 0, VALUE, &args->pictures,
          "The column with the paths or URLs of pictures, for the report", "COLUMN"}},
        {OPTIONS_REPAIR,
         {"out", 'o', 0, VALUE, &args->out, "The folder for the mended files", "DIR"}},
        {OPTIONS_REPAIR,
         {"decisions", 0, 0, VALUE, &args->decisions,
          "The report's repairs.csv, in place of the audit's own proposals", "FILE"}},
        {OPTIONS_REPAIR,
         {"drop", 0, 0, SWITCH, &args->drop, "Leave out the samples that have no partner", NULL}},
        {OPTIONS_REPAIR,
         {"samples-follow", 0, 0, VALUE, &args->samples_follow,
          "Move the rows of --samples with this view, or only some columns: 1:caption", "VIEW"}},
        {OPTIONS_REPAIR,
         {"quiet", 'q', 0, SWITCH, &args->quiet, "Print only errors and warnings", NULL}},
        {OPTIONS_RECLUSTER,
         {"recluster", 0, 0, SWITCH, &args->recluster,
          "Take the column statistics and clusters from the new rows", NULL}},
        {OPTIONS_RECLUSTER,
         {"lacks", 0, 0, VALUE, &args->input.lacks,
          "The model's views that the files lack, where their columns do not tell", "LIST"}},
        {OPTIONS_FIT,
         {"keep-labels", 0, 0, SWITCH, &args->keep_labels,
          "Let the finished model give the labels to new samples", NULL}},
        {OPTIONS_NOISE,
         {"mismatch", 0, 0, VALUE, &args->mismatch, "Shares of rows to swap (default 0)", "R,..."}},
        {OPTIONS_NOISE,
         {"corrupt", 0, 0, VALUE, &args->corrupt, "Shares of rows to add noise to (default 0)",
          "R,..."}},
        {OPTIONS_NOISE,
         {"runs", 0, 0, VALUE, &args->runs, "Runs for each pair of shares (default 5)", "N"}},
        {OPTIONS_FIT,
         {"checkpoint", 0, 0, VALUE, &args->checkpoint, "Keep saving the training state here",
          "FILE"}},
        {OPTIONS_FIT,
         {"checkpoint-every", 0, 0, VALUE, &args->checkpoint_every,
          "The time between checkpoints (default 60)", "SECONDS"}},
        {OPTIONS_FIT, {"resume", 0, 0, VALUE, &args->resume, "Go on from this checkpoint", "FILE"}},
        {OPTIONS_RUN, {"seed", 0, 0, VALUE, &args->seed, "The random seed (default 0)", "N"}},
        {OPTIONS_RUN,
         {"threads", 0, 0, VALUE, &args->threads, "The threads to use (default: all)", "N"}},
        {OPTIONS_RUN,
         {"quiet", 'q', 0, SWITCH, &args->quiet, "Print only errors and warnings", NULL}},
        {0, {"help", 'h', 0, SWITCH, help, "Print this help", NULL}},
    };
    /* Not the main group, which the help would list last. */
    GOptionGroup *group = g_option_group_new("command", "Options:", "", NULL, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        if ((families & options[i].family) == options[i].family)
            g_option_group_add_entries(group,
                                       (GOptionEntry[]){options[i].entry, G_OPTION_ENTRY_NULL});
    g_option_context_add_group(context, group);
    if (families & OPTIONS_INPUT)
        g_option_context_add_group(context, input_options_group(&args->input));
}

static char *shell_line(char **words)
{
    GString *line = g_string_new("corregen");
    for (; *words; words++) {
        bool plain =
            **words &&
            !(*words)[strspn(*words, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=.,/:@%")];
        g_autofree char *word = plain ? g_strdup(*words) : g_shell_quote(*words);
        g_string_append_printf(line, " %s", word);
    }
    return g_string_free(line, FALSE);
}

/* A copy of `words` in which -k5 is spelt as GOption understands it. */
static char **spell_out(char **words)
{
    char **copy = g_strdupv(words);
    for (char **word = copy; *word && !g_str_equal(*word, "--"); word++)
        if (g_str_has_prefix(*word, "-k") && (*word)[2]) {
            g_autofree char *joined = *word;
            *word = g_strconcat("--clusters=", joined + (joined[2] == '=' ? 3 : 2), NULL);
        }
    return copy;
}

/* GOption does not list its entries, but its help names each of them. */
static bool fail_option(const char *word, const char *option_help, const char *name, GError **error)
{
    g_auto(GStrv) tokens = g_strsplit_set(option_help, " =\n", -1);
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (char **token = tokens; *token; token++)
        if (g_str_has_prefix(*token, "--"))
            g_ptr_array_add(known, *token);
    g_ptr_array_add(known, NULL);
    g_autofree char *typed = g_strndup(word, strcspn(word, "="));
    g_autofree char *lister = g_strdup_printf("corregen %s --help", name);
    return fail_unknown(error, "option", typed, (const char *const *)known->pdata, lister);
}

/* What parsing left over is files, unknown options and perhaps a "--". */
static bool take_files(arguments *args, char **rest, const char *option_help, GError **error)
{
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    bool options_ended = false;
    for (; *rest; rest++) {
        if (options_ended || **rest != '-' || g_str_equal(*rest, "-"))
            g_strv_builder_add(files, *rest);
        else if (g_str_equal(*rest, "--"))
            options_ended = true;
        else
            return fail_option(*rest, option_help, args->command, error);
    }
    args->files = g_strv_builder_end(files);
    return true;
}

bool arguments_parse(arguments *args, const command *chosen, char **words, GError **error)
{
    args->command = chosen->name;
    args->line = shell_line(words);

    g_autofree char *program = g_strconcat("corregen ", chosen->name, NULL);
    g_set_prgname(program);
    gboolean help = FALSE;
    g_autoptr(GOptionContext) context = g_option_context_new(chosen->synopsis);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_set_ignore_unknown_options(context, TRUE);
    add_options(context, args, chosen->options, &help);

    g_auto(GStrv) rest = spell_out(words);
    if (!g_option_context_parse_strv(context, &rest, error))
        return false;
    g_option_context_set_summary(context, chosen->summary);
    g_autofree char *option_help = g_option_context_get_help(context, FALSE, NULL);
    if (help) {
        args->help = g_strconcat(option_help, "Examples:\n", chosen->examples, NULL);
        return true;
    }
    return take_files(args, rest + 1, option_help, error);
}

void arguments_clear(arguments *args)
{
    char *strings[] = {args->line,     args->help,        args->out,
                       args->clusters, args->seed,        args->threads,
                       args->preset,   args->checkpoint,  args->resume,
                       args->runs,     args->mismatch,    args->checkpoint_every,
                       args->corrupt,  args->like,        args->view_weights,
                       args->known,    args->input.lacks, args->input.partner_samples,
                       args->pictures, args->decisions,   args->samples_follow};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        g_free(strings[i]);
    g_strfreev(args->files);
    g_strfreev(args->assignments);
    input_options_clear(&args->input);
}

bool argument_number(const char *text, double minimum, double maximum, double *number)
{
    char *end = NULL;
    *number = g_ascii_strtod(text, &end);
    return end != text && !*end && *number >= minimum && *number <= maximum;
}
