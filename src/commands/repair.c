#include "commands/commands.h"
#include "repair/outputs.h"
#include "run/provenance.h"

#include <inttypes.h>

/* Starts from zeros. */
typedef struct repairing {
    const arguments *args;
    input_options options;
    json_t *summary;
    dataset *piles[2]; /* the second is NULL after an audit */
    repair_plan plan;
    repair_outputs outputs;
    output_folder *folder;
} repairing;

static void repairing_clear(repairing *run)
{
    folder_free(run->folder);
    repair_outputs_clear(&run->outputs);
    repair_plan_clear(&run->plan);
    dataset_free(run->piles[0]);
    dataset_free(run->piles[1]);
    json_decref(run->summary);
    input_options_clear(&run->options);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(repairing, repairing_clear)

static bool read_inputs(repairing *run, GError **error)
{
    const char *results = run->args->files[0];
    const char *const *paths = (const char *const *)run->args->files + 1;
    g_autofree char *path = g_build_filename(results, SUMMARY_FILE, NULL);
    run->summary = json_load_file(path, 0, NULL);
    const char *made_by = json_string_value(json_object_get(run->summary, "command"));
    if (!made_by)
        return FAIL(error,
                    "%s holds no results: repair takes the folder of an audit, and then the views",
                    results);
    run->options = input_options_copy(&run->args->input);
    run->options.for_repair = true;
    provenance_recall_options(run->summary, &run->options);
    if (g_str_equal(made_by, "match")
            ? !dataset_load_piles(paths, &run->options, run->piles, error)
            : !(run->piles[0] = dataset_load(paths, &run->options, NULL, error)))
        return false;
    return provenance_check(run->summary, run->piles[0], run->piles[1], error);
}

static bool make_plan(repairing *run, GError **error)
{
    const arguments *args = run->args;
    g_autofree char *pairs = g_build_filename(args->files[0], PAIRS_FILE, NULL);
    run->plan.samples = run->piles[0];
    run->plan.partners = run->piles[1] ? run->piles[1] : run->piles[0];
    g_auto(GStrv) parts = g_strsplit(args->samples_follow ? args->samples_follow : "", ":", 2);
    g_auto(GStrv) columns = parts[0] && parts[1] ? g_strsplit(parts[1], ",", -1) : NULL;
    gint64 view = -1;
    const gint64 last = run->piles[0]->view_count - 1;
    if (args->samples_follow &&
        (!parts[0] || !g_ascii_string_to_signed(parts[0], 10, 0, last, &view, NULL) ||
         (columns && !*columns)))
        return FAIL_USAGE(error,
                          "--samples-follow takes a view from 0 to %" PRId64
                          " and perhaps columns, as in 1:caption, not '%s'",
                          last, args->samples_follow);
    return repair_plan_make(&run->plan, pairs, args->decisions, error) &&
           repair_outputs_init(&run->outputs, &run->plan, args->drop,
                               (following){(int32_t)view, columns}, error);
}

/* Only what an earlier repair wrote there may be replaced, and never an input. */
static bool open_folder(repairing *run, GError **error)
{
    const char *out = run->args->out;
    const char *const *names = (const char *const *)run->outputs.names->pdata;
    run->folder = folder_open(out, names, error);
    for (const mended *file = run->outputs.files;
         run->folder && file < run->outputs.files + run->outputs.count; file++) {
        const shard_set *set = file->input->shards;
        for (guint i = 0; i < (set ? set->shards->len : 1); i++)
            if (!folder_spares(run->folder, set ? shard_at(set, i)->path : file->input->path,
                               error))
                return false;
    }
    return run->folder && results_check_repair(out, names, error);
}

static json_t *record_json(const repairing *run)
{
    json_t *files = json_array();
    for (const mended *file = run->outputs.files; file < run->outputs.files + run->outputs.count;
         file++)
        json_array_append_new(
            files,
            json_pack("{s:o, s:o, s:i, s:I, s:I}", "input", text_json(file->input->name), "written",
                      lines_json(file->names), "rows", (int)file->rows->len, "moved",
                      (json_int_t)file->moved, "without_partner", (json_int_t)file->emptied));
    return json_pack("{s:s, s:s, s:o, s:I, s:I, s:o}", "version", corregen_version(), "command",
                     "repair", "command_line", text_json(run->args->line), "samples",
                     (json_int_t)run->plan.samples->rows, "dropped",
                     (json_int_t)run->outputs.dropped, "files", files);
}

static void print_file(const repairing *run, const mended *file)
{
    g_autofree char *first = g_build_filename(run->args->out, file->names->pdata[0], NULL);
    g_autofree char *place =
        g_file_test(file->input->path, G_FILE_TEST_IS_DIR) && !mended_is_order(file)
            ? g_path_get_dirname(first)
            : g_strdup(first);
    if (!run->args->quiet)
        printf("%s: %" PRId64 " rows moved, %" PRId64
               " samples left without one; %u rows are in %s\n",
               file->input->name, file->moved, file->emptied, file->rows->len, place);
    if (mended_is_order(file))
        fprintf(stderr,
                "corregen: warning: %s cannot be written again, so only its order was; apply that "
                "in Python with view[pandas.read_csv(\"%s\").row.dropna().astype(int)]\n",
                file->input->name, place);
}

static bool repair(const arguments *args, GError **error)
{
    if (!args->files[0] || !args->files[1])
        return FAIL_USAGE(error, "repair needs the folder of an audit and then the views");
    if (!args->out || !*args->out)
        return FAIL_USAGE(error, "repair needs --out DIR, the folder for the mended files");
    if (args->samples_follow && !args->input.samples)
        return FAIL_USAGE(error, "--samples-follow needs --samples");
    if (args->input.labels || args->input.batch)
        return FAIL_USAGE(error, "repair has no use for --labels or --batch; give such a table as "
                                 "--samples to have it written too");
    g_auto(repairing) run = {.args = args};
    if (!read_inputs(&run, error) || !make_plan(&run, error) || !open_folder(&run, error))
        return false;
    json_auto_t *record = record_json(&run);
    if (!repair_outputs_write(&run.outputs, run.folder, error) ||
        !write_json(run.folder, REPAIR_FILE, record, error) || !folder_commit(run.folder, error))
        return false;
    for (int32_t i = 0; i < run.outputs.count; i++)
        print_file(&run, &run.outputs.files[i]);
    if (args->drop && !args->quiet)
        printf("%" PRId64 " of %" PRId64 " samples were dropped\n", run.outputs.dropped,
               run.plan.samples->rows);
    return true;
}

const command repair_command = {
    .name = "repair",
    .synopsis = "RESULTS VIEW... --out DIR",
    .summary = "Write the mended files, by the audit in the folder RESULTS.",
    .examples = "  corregen repair checked images.csv captions.csv --out mended\n"
                "  corregen repair checked a.csv b.csv --decisions repairs.csv --out mended\n"
                "  corregen repair checked img_emb text_emb --drop --out mended\n",
    .options = OPTIONS_INPUT | OPTIONS_REPAIR,
    .run = repair,
};
