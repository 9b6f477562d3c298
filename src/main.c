/* corregen: picks the command, runs it, and turns its failure into a line and an exit status. */
#include "cli/suggest.h"
#include "commands/commands.h"

#include <corregen.h>
#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>

static const command *const commands[] = {&fit_command,     &audit_command,   &match_command,
                                          &repair_command,  &predict_command, &evaluate_command,
                                          &inspect_command, &settings_command};

static void print_help(void)
{
    puts("corregen clusters samples seen in several views whose pairing is partly wrong,\n"
         "and says which pairs are wrong.\n\nUsage:");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        printf("  corregen %s %s\n      %s\n", commands[i]->name, commands[i]->synopsis,
               commands[i]->summary);
    puts("  corregen --help | --version\n\n"
         "A VIEW is a file with one row for each sample: CSV, TSV, .npy, .npz, .mtx or .h5ad;\n"
         "or a folder of .npy or .safetensors shards.\n"
         "A .mat, .npz or .h5mu file, or Cell Ranger's output, may hold all the "
         "views.\n\nExamples:\n"
         "  corregen inspect images.csv captions.csv\n"
         "  corregen fit images.csv captions.csv -k 10 --out results\n"
         "  corregen audit images.csv captions.csv --out checked\n"
         "  corregen repair checked images.csv captions.csv --out mended\n"
         "  corregen match english.npy german.npy --out mined\n"
         "  corregen predict results/model.corregen images2.csv captions2.csv --out new\n"
         "  corregen evaluate Scene_15.mat --views 1,0 --mismatch 0,0.5 --out table\n\n"
         "`corregen COMMAND --help` lists a command's options; `man corregen` has the rest.");
}

static bool print_version(GError **error)
{
    corregen_system system = CORREGEN_INIT(system);
    if (!library_ok(corregen_system_describe(&system), error))
        return false;
    printf("corregen %s\nkernels: %s\nBLAS: %s\nthreads: %d\n", corregen_version(), system.kernels,
           system.blas_config, system.threads);
    return true;
}

static bool run_command(const command *chosen, char **words, GError **error)
{
    g_auto(arguments) args = {0};
    if (!arguments_parse(&args, chosen, words, error))
        return false;
    if (!args.help)
        return chosen->run(&args, error);
    fputs(args.help, stdout);
    return true;
}

static bool dispatch(char **words, GError **error)
{
    const char *name = words[0];
    if (!name)
        return FAIL_USAGE(error, "no command given; `corregen --help` lists them");
    if (g_str_equal(name, "--version"))
        return print_version(error);
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, name)) {
        print_help();
        return true;
    }

    const char *names[G_N_ELEMENTS(commands) + 3] = {"--help", "--version"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_str_equal(name, commands[i]->name))
            return run_command(commands[i], words, error);
        names[i + 2] = commands[i]->name;
    }
    return fail_unknown(error, "command", name, names, "corregen --help");
}

static bool flush_output(GError **error)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        return FAIL(error, "cannot write to standard output: %s", g_strerror(errno));
    return true;
}

/* GLib would abort. Results are replaced only at the very end, so none is harmed. */
static void exit_without_memory(const char *domain, GLogLevelFlags level, const char *message,
                                void *user)
{
    if (strstr(message, "failed to allocate")) {
        fputs("corregen: out of memory\n", stderr);
        _Exit(TOOL_ERROR_FAILED);
    }
    g_log_default_handler(domain, level, message, user);
}

int main(int argc, char **argv)
{
    /* A file that reaches its size limit is then a failed write, as on a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, exit_without_memory, NULL);
#ifdef M_MMAP_THRESHOLD
    /* Otherwise glibc keeps the workspaces of finished stages, which then add to the peak. */
    mallopt(M_MMAP_THRESHOLD, 1 << 24);
    mallopt(M_TRIM_THRESHOLD, 1 << 26);
#endif

    g_autoptr(GError) error = NULL;
    if (dispatch(argv + MIN(argc, 1), &error) && flush_output(&error))
        return 0;
    g_autofree char *message = one_line(error->message);
    fprintf(stderr, "corregen: %s\n", message);
    return error_exit_status(error);
}
