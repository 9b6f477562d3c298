#include "cli/interrupt.h"
#include "commands/commands.h"
#include "output/outcome.h"
#include "run/training.h"

static bool train_and_cluster(corregen_trainer *trainer, outcome *result, corregen_model **model,
                              GError **error)
{
    if (!library_ok(corregen_trainer_run(trainer), error) || !outcome_begin_clusters(result, error))
        return false;
    corregen_status status = corregen_trainer_finish(trainer, &result->found.results, model);
    return outcome_end_clusters(result, status, error);
}

/* The trainer, which takes most of the memory, lives only here. */
static bool make_model(checkpoint *saver, history *past, outcome *result, corregen_model **model,
                       GError **error)
{
    job *work = result->work;
    training records = {.work = work, .saver = saver, .past = past};
    g_autoptr(corregen_trainer) trainer = training_start(&records, work->data, error);
    if (!trainer)
        return false;
    job_announce(work);
    if (train_and_cluster(trainer, result, model, error))
        return true;
    if (interrupt_requested())
        checkpoint_rescue(saver, trainer, error);
    return false;
}

static bool fit(const arguments *args, GError **error)
{
    g_auto(job) work = {0};
    g_auto(checkpoint) saver = {0};
    g_auto(outcome) result = {0};
    if (!job_init(&work, args, error) || !checkpoint_init(&saver, &work, error))
        return false;
    if (!request_gives(&work.asked, "clusters") && !args->resume)
        return FAIL_USAGE(error, "fit needs -k: the number of clusters, or auto");
    if (!job_read(&work, args->files, error) || !outcome_init(&result, &work, OUTCOME_FIT, error) ||
        !checkpoint_check_path(&saver, error))
        return false;
    job_watch(&work);

    g_autoptr(history) past = history_new();
    g_autoptr(corregen_model) model = NULL;
    return make_model(&saver, past, &result, &model, error) &&
           outcome_publish(&result, model, past, error);
}

const command fit_command = {
    .name = "fit",
    .synopsis = "VIEW... -k K|auto --out DIR",
    .summary = "Train on the views, cluster their samples and find the wrong pairs.",
    .examples = "  corregen fit images.csv captions.csv -k 10 --out results\n"
                "  corregen fit a.npy b.npy -k auto --labels classes.csv --out results\n"
                "  corregen fit Scene_15.mat --views 1,0 -k 15 --preset paper --out scenes\n"
                "  corregen fit a.npy b.npy -k 50 --set epochs=100 --checkpoint state --out long\n"
                "  corregen fit a.npy b.npy --resume state --out long\n",
    .options = OPTIONS_INPUT | OPTIONS_RUN | OPTIONS_CLUSTERS | OPTIONS_PRESET | OPTIONS_CHECKPOINT,
    .run = fit,
};
