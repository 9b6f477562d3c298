#include "output/caveats.h"

#include "run/empty_rows.h"

#include <inttypes.h>

/* Below this, most samples would be renamed if the numbers of --like were relied on. */
#define LEAST_AGREEMENT 0.5

void warn_about_empty_rows(job *work, const corregen_settings *settings)
{
    for (int32_t view = 0; view < work->input->view_count; view++) {
        int64_t count = count_empty_rows(work->input, view, settings);
        if (count > 0)
            console_warn(&work->out,
                         "%s: rows of zeros, which count as not measured and so as absent (the "
                         "setting empty_rows): %" PRId64,
                         work->input->views[view].name, count);
    }
}

void warn_about_clusters(job *work, const findings *found, const corregen_model_info *model)
{
    if (model->clusters_found < model->clusters)
        console_warn(&work->out, "the rows are so alike that only %d of the %d clusters were found",
                     model->clusters_found, model->clusters);
    if (model->unsupported)
        console_warn(&work->out,
                     "the data of the fit does not support %d clusters: it has no structure, or "
                     "another number of groups%s",
                     model->clusters, model->candidate_count > 0 ? "" : "; try -k auto");
    if (work->args->like && found->like_agreement < LEAST_AGREEMENT)
        console_warn(&work->out,
                     "these clusters hardly correspond to those of %s: only %.0f%% of the samples "
                     "have the same number in both",
                     work->args->like, 100 * found->like_agreement);
    int64_t unclustered = findings_unclustered(found);
    if (unclustered > 0)
        console_warn(&work->out, "%" PRId64 " %s absent from every view, and so in no cluster",
                     unclustered, unclustered == 1 ? "sample is" : "samples are");
}

static void warn_about_view(job *work, const findings *found, int32_t view)
{
    pair_counts counts = findings_count_pairs(found, view);
    if (counts.placeholders > 0)
        console_warn(
            &work->out,
            "views 0 and %d: pairs with a row that many unrelated samples share, which "
            "counts as a placeholder and so as absent (the setting placeholders): %" PRId64,
            view, counts.placeholders);
    if (counts.audited == 0)
        console_warn(&work->out,
                     "the pairs between views 0 and %d were not checked: too few samples have "
                     "both, or the setting audit is off",
                     view);
    else if (found->results.link[view] == CORREGEN_LINK_NONE)
        console_warn(&work->out,
                     "no link between views 0 and %d was found: their rows may be in another "
                     "order, or they say too little about each other",
                     view);
    else if (!found->results.mismatch_rate_reliable[view])
        console_warn(&work->out,
                     "views 0 and %d say too little about each other: their mismatch rate and "
                     "match probabilities are unreliable",
                     view);
}

void warn_about_pairs(job *work, const findings *found)
{
    for (int32_t view = 1; view < found->views; view++)
        warn_about_view(work, found, view);
}
