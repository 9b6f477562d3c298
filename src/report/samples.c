#include "report/figures.h"

#include <math.h>

static json_t *id_json(const dataset *input, int64_t row)
{
    dataset_id_buffer buffer;
    return text_json(dataset_id(input, row, &buffer));
}

/* Whole thousandths are shorter than fractions. */
static json_t *share_json(float share)
{
    return json_integer(isnan(share) ? -1 : lround(1000.0 * share));
}

static json_t *pairs_json(const report_sources *sources, const selection *chosen, int32_t view)
{
    json_t *finding = json_array();
    json_t *match = json_array();
    json_t *partner = json_array();
    json_t *sureness = json_array();
    for (int64_t i = 0; i < chosen->count; i++) {
        int64_t row = chosen->rows[i];
        pair_audit pair = findings_pair(sources->found, row, view);
        bool another = pair.partner >= 0 && pair.partner != row;
        json_array_append_new(finding, json_integer(pair.finding));
        json_array_append_new(match, share_json(pair.match_probability));
        json_array_append_new(partner, another ? id_json(sources->input, pair.partner)
                                               : json_integer(pair.partner == row));
        json_array_append_new(sureness, share_json(pair.partner_probability));
    }
    return json_pack("{s:o, s:o, s:o, s:o}", "finding", finding, "match", match, "partner", partner,
                     "partner_probability", sureness);
}

json_t *samples_json(const report_sources *sources, const selection *chosen)
{
    const corregen_results *results = &sources->found->results;
    json_t *id = json_array();
    json_t *at_fault = json_array();
    json_t *cluster = json_array();
    json_t *confidence = json_array();
    for (int64_t i = 0; i < chosen->count; i++) {
        int64_t row = chosen->rows[i];
        json_array_append_new(id, id_json(sources->input, row));
        if (sources->found->views > 2)
            json_array_append_new(at_fault, json_integer(results->at_fault[row]));
        if (sources->clusters > 0) {
            json_array_append_new(cluster, json_integer(results->cluster[row]));
            json_array_append_new(confidence, share_json(results->confidence[row]));
        }
    }
    json_t *pairs = json_pack("[n]");
    for (int32_t view = 1; view < sources->found->views; view++)
        json_array_append_new(pairs, pairs_json(sources, chosen, view));
    return json_pack("{s:o, s:o, s:o, s:o, s:o}", "id", id, "at_fault", at_fault, "cluster",
                     cluster, "confidence", confidence, "pairs", pairs);
}
