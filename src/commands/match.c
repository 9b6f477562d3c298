#include "commands/commands.h"
#include "input/known.h"
#include "output/outcome.h"

static GArray *read_known(const job *work, GError **error)
{
    if (!work->args->known)
        return g_array_new(false, false, sizeof(int64_t));
    return known_pairs_load(work->args->known, &work->args->input,
                            (dataset *[]){work->input, work->second_pile}, error);
}

static bool match(const arguments *args, GError **error)
{
    g_auto(job) work = {0};
    g_auto(outcome) result = {0};
    if (args->input.labels || args->input.batch || args->input.batch_column)
        return FAIL_USAGE(
            error,
            "match has no use for --labels or --batch, since its piles do not share their samples");
    if (!job_init(&work, args, error) || !request_check_for_audit(&work.asked, error) ||
        !job_read_piles(&work, error))
        return false;
    g_autoptr(GArray) known = read_known(&work, error);
    if (!known || !outcome_init(&result, &work, error) || !outcome_begin_embedding(&result, error))
        return false;
    job_watch(&work);
    job_announce(&work);
    g_autoptr(corregen_settings) chosen = NULL;
    corregen_status status = corregen_match(
        work.input->matrices[0], work.second_pile->matrices[0], (int64_t *)(void *)known->data,
        known->len / 2, work.asked.settings, NULL, &result.found.results, &chosen);
    return outcome_end_embedding(&result, status, error) &&
           outcome_publish_match(&result, chosen, error);
}

const command match_command = {
    .name = "match",
    .synopsis = "A B --out DIR",
    .summary = "Find the partners in two files that are not paired at all.",
    .examples = "  corregen match english.npy german.npy --out mined\n"
                "  corregen match rna.h5ad atac.h5ad --known anchors.csv --out aligned\n",
    .options = OPTIONS_INPUT | OPTIONS_RUN | OPTIONS_PRESET | OPTIONS_KNOWN | OPTIONS_REPORT,
    .run = match,
};
