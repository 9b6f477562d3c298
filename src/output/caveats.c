#include "output/caveats.h"

#include <inttypes.h>

void warn_about_clusters(job *work, const findings *found, const corregen_model_info *model)
{
    if (model->clusters_found < model->clusters)
        console_warn(&work->out, "the rows are so alike that only %d of the %d clusters were found",
                     model->clusters_found, model->clusters);
    int64_t unclustered = findings_unclustered(found);
    if (unclustered > 0)
        console_warn(&work->out, "%" PRId64 " %s absent from every view, and so in no cluster",
                     unclustered, unclustered == 1 ? "sample is" : "samples are");
}

void warn_about_pairs(job *work, const findings *found)
{
    for (int32_t view = 1; view < found->views; view++)
        if (findings_count_pairs(found, view).audited == 0)
            console_warn(&work->out,
                         "the pairs between views 0 and %d were not checked: too few samples have "
                         "both, or the setting audit is off",
                         view);
        else if (!found->results.mismatch_rate_reliable[view])
            console_warn(&work->out,
                         "views 0 and %d say too little about each other: their mismatch rate and "
                         "match probabilities are unreliable",
                         view);
}
