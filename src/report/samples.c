#include "report/figures.h"
#include "report/notes.h"

#include <math.h>

json_t *share_json(double share)
{
    return json_integer(isnan(share) ? -1 : lround(1000 * share));
}

static json_t *pairs_json(const report_sources *sources, const selection *chosen, int32_t view)
{
    json_t *finding = json_array();
    json_t *match = json_array();
    for (int64_t i = 0; i < chosen->count; i++) {
        pair_audit pair = findings_pair(sources->found, chosen->rows[i], view);
        json_array_append_new(finding, json_integer(pair.finding));
        json_array_append_new(match, share_json(pair.match_probability));
    }
    return json_pack("{s:o, s:o}", "finding", finding, "match", match);
}

/* A bit for each view that lacks the sample. */
static json_t *lacking_json(const findings *found, int64_t row)
{
    json_int_t bits = 0;
    for (int32_t view = 0; view < found->views; view++)
        bits |= (json_int_t)!found->results.present[row * found->views + view] << view;
    return json_integer(bits);
}

static json_t *levels_json(const report_sources *sources, const selection *chosen)
{
    json_t *levels = json_array();
    for (int32_t level = 0; level < sources->level_count; level++) {
        json_t *cluster = json_array();
        for (int64_t i = 0; i < chosen->count; i++)
            json_array_append_new(
                cluster,
                json_integer(
                    sources->found->results.levels[chosen->rows[i] * CORREGEN_MAX_LEVELS + level]));
        g_autofree int64_t *sizes = g_new0(int64_t, sources->levels[level]);
        for (int64_t row = 0; row < sources->found->rows; row++)
            if (sources->found->results.cluster[row] >= 0)
                sizes[sources->found->results.levels[row * CORREGEN_MAX_LEVELS + level]]++;
        json_array_append_new(levels, json_pack("{s:o, s:o}", "sizes",
                                                counts_json(sizes, sources->levels[level]),
                                                "cluster", cluster));
    }
    return levels;
}

json_t *samples_json(const report_sources *sources, const selection *chosen)
{
    const corregen_results *results = &sources->found->results;
    json_t *lacking = json_array();
    json_t *at_fault = json_array();
    json_t *cluster = json_array();
    json_t *confidence = json_array();
    json_t *unfamiliar = json_array();
    for (int64_t i = 0; i < chosen->count; i++) {
        int64_t row = chosen->rows[i];
        json_array_append_new(lacking, lacking_json(sources->found, row));
        if (sources->found->views > 2)
            json_array_append_new(at_fault, json_integer(results->at_fault[row]));
        if (sources->clusters == 0)
            continue;
        json_array_append_new(cluster, json_integer(results->cluster[row]));
        json_array_append_new(confidence, share_json(results->confidence[row]));
        if (results->unfamiliar && results->unfamiliar[row])
            json_array_append_new(unfamiliar, json_integer(i));
    }
    json_t *pairs = json_pack("[n]");
    for (int32_t view = 1; view < sources->found->views; view++)
        json_array_append_new(pairs, pairs_json(sources, chosen, view));
    json_t *samples = described_json(sources, sources->input, chosen->rows, chosen->count);
    json_object_update_new(
        samples, json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "lacking", lacking, "at_fault",
                           at_fault, "cluster", cluster, "confidence", confidence, "unfamiliar",
                           unfamiliar, "levels", levels_json(sources, chosen), "pairs", pairs));
    return samples;
}
