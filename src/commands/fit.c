#include "cli/interrupt.h"
#include "commands/commands.h"
#include "output/outcome.h"
#include "run/like.h"
#include "run/training.h"

/* Starts from zeros. */
typedef struct fitting {
    job work;
    checkpoint saver;
    outcome result;
    history *past;
    int32_t *earlier_clusters; /* by the model of --like, or NULL */
    corregen_model *model;
} fitting;

static void fitting_clear(fitting *run)
{
    corregen_model_free(run->model);
    g_free(run->earlier_clusters);
    g_clear_pointer(&run->past, history_free);
    outcome_clear(&run->result);
    checkpoint_clear(&run->saver);
    job_clear(&run->work);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fitting, fitting_clear)

/* All that can be refused before the training. */
static bool prepare(fitting *run, const arguments *args, GError **error)
{
    job *work = &run->work;
    if (!job_init(work, args, error) || !checkpoint_init(&run->saver, work, error))
        return false;
    if (!request_gives(&work->asked, "clusters") && !args->resume)
        return FAIL_USAGE(error, "fit needs -k: the number of clusters, or auto");
    if (!job_read(work, args->files, NULL, error) || !outcome_init(&run->result, work, error) ||
        !checkpoint_check_path(&run->saver, error))
        return false;
    job_watch(work);
    if (!args->like)
        return true;
    run->earlier_clusters = like_predict(work, error);
    return run->earlier_clusters != NULL;
}

static bool cluster(fitting *run, corregen_trainer *trainer, GError **error)
{
    findings *found = &run->result.found;
    if (!outcome_begin_embedding(&run->result, error))
        return false;
    corregen_status status = corregen_trainer_finish(trainer, &found->results, &run->model);
    if (!outcome_end_embedding(&run->result, status, error))
        return false;
    return !run->earlier_clusters ||
           like_renumber(&run->work, run->earlier_clusters, run->model, found, error);
}

static bool keep_labels(const fitting *run, GError **error)
{
    const job *work = &run->work;
    const classes *labels = &work->input->labels;
    return !work->args->keep_labels ||
           library_ok(corregen_model_keep_labels(run->model, work->data, labels->of_row,
                                                 classes_names(labels), classes_count(labels),
                                                 work->asked.settings),
                      error);
}

/* The trainer, which takes most of the memory, lives only here: as long as an interrupt needs it.
 */
static bool make_model(fitting *run, GError **error)
{
    job *work = &run->work;
    run->past = history_new();
    training records = {.work = work, .saver = &run->saver, .past = run->past};
    g_autoptr(corregen_trainer) trainer = training_start(&records, work->data, error);
    if (!trainer)
        return false;
    job_announce(work);
    if (library_ok(corregen_trainer_run(trainer), error) && cluster(run, trainer, error) &&
        keep_labels(run, error) &&
        findings_find_markers(&run->result.found, work->data, model_info(run->model).clusters,
                              corregen_trainer_settings(trainer), error))
        return true;
    if (interrupt_requested())
        checkpoint_rescue(&run->saver, trainer, error);
    return false;
}

static bool fit(const arguments *args, GError **error)
{
    g_auto(fitting) run = {0};
    return prepare(&run, args, error) && make_model(&run, error) &&
           library_ok(corregen_model_set_names(run.model, run.work.input->tables,
                                               run.work.input->view_count),
                      error) &&
           outcome_publish_clusters(&run.result, &run.model, run.past, error);
}

const command fit_command = {
    .name = "fit",
    .synopsis = "VIEW... -k K|auto --out DIR",
    .summary = "Train on the views, cluster their samples and find the wrong pairs.",
    .examples = "  corregen fit images.csv captions.csv -k 10 --out results\n"
                "  corregen fit a.npy b.npy -k auto --labels classes.csv --out results\n"
                "  corregen fit Scene_15.mat --views 1,0 -k 15 --preset paper --out scenes\n"
                "  corregen fit filtered_feature_bc_matrix -k 12 --view-weights 1,2 --out cells\n"
                "  corregen fit study.h5mu -k 12 --batch-column donor --out cells\n"
                "  corregen fit a2.npy b2.npy -k 10 --like results/model.corregen --out refit\n"
                "  corregen fit a.npy b.npy -k 50 --set epochs=100 --checkpoint state --out long\n"
                "  corregen fit a.npy b.npy --resume state --out long\n",
    .options = OPTIONS_INPUT | OPTIONS_RUN | OPTIONS_CLUSTERS | OPTIONS_PRESET | OPTIONS_FIT |
               OPTIONS_REPORT,
    .run = fit,
};
