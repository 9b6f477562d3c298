#include "commands/commands.h"
#include "output/outcome.h"

/* Refuses a setting that would be ignored. */
static bool check_request(const job *work, GError **error)
{
    if (!work->args->files[1])
        return FAIL_USAGE(error, "predict needs a model and then the views");
    for (int32_t i = 0; i < corregen_setting_count(); i++) {
        const char *key = setting_at(i).key;
        if (!request_gives(&work->asked, key) || setting_is_about_the_machine(key) ||
            g_str_equal(key, "seed") || g_str_equal(key, "clusters"))
            continue;
        return FAIL_USAGE(error, "the model fixes the setting %s; only fit can change it", key);
    }
    return true;
}

static bool cut_as_asked(const job *work, corregen_model *model, GError **error)
{
    if (work->args->recluster || !request_gives(&work->asked, "clusters"))
        return true;
    char text[CORREGEN_SETTING_CAPACITY];
    if (!library_ok(corregen_settings_get(work->asked.settings, "clusters", text, sizeof text),
                    error))
        return false;
    const int32_t clusters = (int32_t)g_ascii_strtoll(text, NULL, 10);
    return clusters > 0 ? library_ok(corregen_model_cut(model, clusters), error)
                        : FAIL_USAGE(error, "-k auto needs --recluster");
}

static corregen_status recluster(const corregen_model *model, const job *work,
                                 const corregen_results *results, corregen_model **reclustered)
{
    /* Left alone, the library would take the seed of the model's fit. */
    if (!request_gives(&work->asked, "seed"))
        corregen_settings_set(work->asked.settings, "seed", "0");
    return corregen_model_recluster(model, work->data, work->asked.settings, results, reclustered);
}

static bool predict(const arguments *args, GError **error)
{
    g_auto(job) work = {0};
    g_auto(outcome) result = {0};
    if (!job_init(&work, args, error) || !check_request(&work, error))
        return false;
    g_autoptr(corregen_model) model = model_load(args->files[0], error);
    if (!model || !cut_as_asked(&work, model, error) ||
        !job_read(&work, args->files + 1, model, error) || !outcome_init(&result, &work, error))
        return false;
    if (model_info(model).label_count > 0 && !args->recluster)
        findings_add_labels(&result.found);
    job_watch(&work);
    job_announce(&work);
    if (!outcome_begin_embedding(&result, error))
        return false;

    g_autoptr(corregen_model) reclustered = NULL;
    const corregen_results *results = &result.found.results;
    corregen_status status =
        args->recluster ? recluster(model, &work, results, &reclustered)
                        : corregen_model_predict(model, work.data, work.asked.settings, results);
    return outcome_end_embedding(&result, status, error) &&
           outcome_publish_clusters(&result, reclustered ? &reclustered : &model, NULL, error);
}

const command predict_command = {
    .name = "predict",
    .synopsis = "MODEL VIEW... --out DIR",
    .summary = "Assign new samples to a model's clusters and check their pairs.",
    .examples = "  corregen predict results/model.corregen images2.csv captions2.csv --out new\n"
                "  corregen predict results/model.corregen a.npy b.npy --recluster --out shifted\n",
    .options = OPTIONS_INPUT | OPTIONS_RUN | OPTIONS_CLUSTERS | OPTIONS_RECLUSTER | OPTIONS_REPORT,
    .run = predict,
};
