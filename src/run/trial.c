#include "run/trial.h"

#include "files/json.h"
#include "run/caveats.h"
#include "run/findings.h"
#include "run/training.h"

#include <math.h>

/* Networks that trained on corrupted rows are scored by reclustering the uncorrupted ones. */
static corregen_status train_and_cluster(corregen_trainer *trainer, const noisy_data *noisy,
                                         const request *asked, const corregen_results *results)
{
    corregen_status status = corregen_trainer_run(trainer);
    if (status != CORREGEN_OK)
        return status;
    if (!noisy->corrupted)
        return corregen_trainer_finish(trainer, results, NULL);
    g_autoptr(corregen_model) model = NULL;
    status = corregen_trainer_finish(trainer, NULL, &model);
    if (status != CORREGEN_OK)
        return status;
    return corregen_model_recluster(model, noisy->mismatched, asked->settings, results, NULL);
}

/* The share of rows whose best partner has their class, among those where both have a label. */
static corregen_status score_partners(const findings *found, int32_t view, const int32_t *labels,
                                      const int64_t *origin, double *car)
{
    g_autofree int64_t *partners = g_new(int64_t, found->rows);
    bool any = false;
    for (int64_t row = 0; row < found->rows; row++) {
        int64_t partner = findings_pair(found, row, view).best_partner;
        bool known = partner >= 0 && labels[row] != NO_CLASS && labels[origin[partner]] != NO_CLASS;
        partners[row] = known ? origin[partner] : -1;
        any |= known;
    }
    *car = NAN;
    return any ? corregen_score_partners(labels, labels, partners, 1, found->rows, car)
               : CORREGEN_OK;
}

static corregen_status score_audit(const findings *found, int32_t view, const int64_t *origin,
                                   double *auc)
{
    g_autofree uint8_t *unmoved = g_new(uint8_t, found->rows);
    for (int64_t row = 0; row < found->rows; row++)
        unmoved[row] = origin[row] == row;
    return corregen_score_auc(found->results.match_probability + view, found->views, unmoved,
                              found->rows, NULL, auc);
}

static bool score(double *measures, const findings *found, const int32_t *labels,
                  const noisy_data *noisy, GError **error)
{
    corregen_scores scores;
    int64_t scored = 0;
    if (!findings_score(found, labels, &scores, &scored, error))
        return false;
    measures[MEASURE_ACC] = scored ? scores.accuracy : NAN;
    measures[MEASURE_NMI] = scored ? scores.nmi : NAN;
    measures[MEASURE_ARI] = scored ? scores.ari : NAN;

    measures[MEASURE_CAR] = measures[MEASURE_AUC] = measures[MEASURE_MISMATCH_RATE] = 0;
    double later_views = found->views - 1;
    for (int32_t view = 1; view < found->views; view++) {
        double car = 0;
        double auc = 0;
        if (!library_ok(score_partners(found, view, labels, noisy->origin[view], &car), error) ||
            !library_ok(score_audit(found, view, noisy->origin[view], &auc), error))
            return false;
        measures[MEASURE_CAR] += car / later_views;
        measures[MEASURE_AUC] += auc / later_views;
        measures[MEASURE_MISMATCH_RATE] += found->results.mismatch_rate[view] / later_views;
    }
    return true;
}

bool trial_run(trial *run, job *work, GError **error)
{
    g_auto(noisy_data) noisy = {0};
    if (!dataset_hold_in_memory(work->input, error) ||
        !library_ok(corregen_settings_set_number(work->asked.settings, "seed", (double)run->seed),
                    error) ||
        !noisy_data_init(&noisy, work->input, run->level, (uint64_t)run->seed, error))
        return false;

    gint64 started = g_get_monotonic_time();
    training records = {.work = work};
    g_autoptr(corregen_trainer) trainer =
        training_start(&records, noisy.corrupted ? noisy.corrupted : noisy.mismatched, error);
    g_auto(findings) found = {0};
    findings_init(&found, work->input->rows, work->input->view_count);
    findings_add_clusters(&found);
    if (!trainer ||
        !library_ok(train_and_cluster(trainer, &noisy, &work->asked, &found.results), error))
        return false;
    run->measures[MEASURE_SECONDS] = seconds_since(started);
    if (!score(run->measures, &found, work->input->labels.of_row, &noisy, error))
        return false;
    if (memchr(found.results.mismatch_rate_reliable, 0, (size_t)found.views))
        console_warn(&work->out,
                     "at mismatch %g, the estimated rate is unreliable: the views say too little "
                     "about each other",
                     run->level.mismatch);
    if (!warn_of_caveats(work, corregen_trainer_settings(trainer), NULL, NULL, error))
        return false;
    run->settings = settings_json(corregen_trainer_settings(trainer));
    return true;
}
