/* The warnings that results call for. */
#include "core/abi.h"
#include "core/error.h"
#include "data/data.h"
#include "tables/table.h"

#include <inttypes.h>
#include <math.h>

/* Below this, most samples would be renamed if the earlier numbers were relied on. */
#define LEAST_AGREEMENT 0.5

/* More rows than this are not unfamiliar by chance. */
#define STRAY_SHARE 0.05

typedef struct review {
    cg_table tables[CORREGEN_MAX_VIEWS];
    int views;
    int64_t rows;
    corregen_results results;
    const corregen_listener *listener;
} review;

static corregen_status review_model(const corregen_model *model, const corregen_listener *listener)
{
    corregen_model_info info = CORREGEN_INIT(info);
    CG_TRY(corregen_model_describe(model, &info));
    if (info.clusters_found < info.clusters)
        CG_TRY(cg_warn(listener, CORREGEN_WARNING_FEWER_CLUSTERS, -1,
                       "the rows are so alike that only %d of the %d clusters were found",
                       info.clusters_found, info.clusters));
    if (!info.unsupported)
        return CORREGEN_OK;
    return cg_warn(listener, CORREGEN_WARNING_UNSUPPORTED_CLUSTERS, -1,
                   "the data of the fit does not support %d clusters: it has no structure, groups "
                   "that overlap, or another number of groups%s",
                   info.clusters, info.candidate_count > 0 ? "" : "; try auto for their number");
}

static corregen_status review_clusters(const review *r)
{
    int64_t count = 0;
    for (int64_t row = 0; r->results.cluster && row < r->rows; row++)
        count += r->results.cluster[row] < 0;
    if (count == 0)
        return CORREGEN_OK;
    return cg_warn(r->listener, CORREGEN_WARNING_UNCLUSTERED, -1,
                   "%" PRId64 " %s absent from every view, and so in no cluster", count,
                   count == 1 ? "sample is" : "samples are");
}

static corregen_status review_familiarity(const review *r)
{
    int64_t count = 0;
    for (int64_t row = 0; r->results.unfamiliar && row < r->rows; row++)
        count += r->results.unfamiliar[row];
    if ((double)count <= STRAY_SHARE * (double)r->rows + 2)
        return CORREGEN_OK;
    return cg_warn(r->listener, CORREGEN_WARNING_UNFAMILIAR_ROWS, -1,
                   "%" PRId64 " of %" PRId64 " samples are unlike anything in the fit: they may be "
                   "of a new kind, or of a batch that was not named",
                   count, r->rows);
}

/* A whole view, of which corregen_names_find_views has warned. */
static bool is_lacking(const review *r, int view)
{
    const uint8_t *present = r->tables[view].matrix.present;
    return present && !memchr(present, 1, (size_t)r->rows);
}

static corregen_status review_pairs(const review *r, int view)
{
    if (is_lacking(r, 0) || is_lacking(r, view))
        return CORREGEN_OK;
    const corregen_results *results = &r->results;
    const char *first = r->tables[0].given.label;
    const char *other = r->tables[view].given.label;
    int64_t placeholders = 0;
    bool audited = !results->match_probability;
    for (int64_t at = view; at < r->rows * r->views; at += r->views) {
        placeholders += results->cause && results->cause[at] == CORREGEN_CAUSE_PLACEHOLDER;
        audited = audited || !isnan(results->match_probability[at]);
    }
    if (placeholders > 0)
        CG_TRY(
            cg_warn(r->listener, CORREGEN_WARNING_PLACEHOLDERS, view,
                    "%s and %s: pairs with a row that many unrelated samples share, which counts "
                    "as a placeholder and so as absent (the setting placeholders): %" PRId64,
                    first, other, placeholders));
    if (!audited)
        return cg_warn(r->listener, CORREGEN_WARNING_UNAUDITED, view,
                       "the pairs between %s and %s were not checked: too few samples have both, "
                       "or the setting audit is off",
                       first, other);
    if (results->link && results->link[view] == CORREGEN_LINK_NONE)
        return cg_warn(r->listener, CORREGEN_WARNING_NO_LINK, view,
                       "no link between %s and %s was found: their rows may be in another order, "
                       "or they say too little about each other",
                       first, other);
    if (results->mismatch_rate_reliable && !results->mismatch_rate_reliable[view])
        return cg_warn(r->listener, CORREGEN_WARNING_UNRELIABLE_RATE, view,
                       "%s and %s say too little about each other: their mismatch rate and match "
                       "probabilities are unreliable",
                       first, other);
    return CORREGEN_OK;
}

corregen_status corregen_review_results(const corregen_table *const *tables, int32_t views,
                                        const corregen_model *model,
                                        const corregen_results *results,
                                        const corregen_listener *listener)
{
    review r = {.views = views, .listener = listener};
    CG_TRY(cg_tables_import(r.tables, tables, views, CORREGEN_MAX_VIEWS));
    CG_TRY(CG_IMPORT(&r.results, results));
    r.rows = r.tables[0].matrix.rows;
    if (model)
        CG_TRY(review_model(model, listener));
    CG_TRY(review_clusters(&r));
    CG_TRY(review_familiarity(&r));
    for (int view = 1; view < views; view++)
        CG_TRY(review_pairs(&r, view));
    return CORREGEN_OK;
}

static corregen_status review_lone(const cg_batches *batches, const int32_t *states,
                                   corregen_batch_state state, const corregen_listener *listener)
{
    int32_t count = 0;
    const char *first = NULL;
    for (int32_t batch = 0; batch < batches->count; batch++)
        if (states[batch] == (int32_t)state && count++ == 0)
            first = batches->names[batch];
    if (count == 0)
        return CORREGEN_OK;
    return cg_warn(listener, CORREGEN_WARNING_LONE_BATCH, -1,
                   "batches that share no structure with the rest, and so may coincide with a "
                   "class: %d, such as \"%.200s\"; %s",
                   count, first,
                   state == CORREGEN_BATCH_ALONE_KEPT
                       ? "they were not corrected"
                       : "they were corrected, which would hide such a class");
}

corregen_status corregen_review_batches(const corregen_data *data, const corregen_model *model,
                                        const corregen_results *results,
                                        const corregen_listener *listener)
{
    CG_REQUIRE(data);
    corregen_results found;
    corregen_model_info info = CORREGEN_INIT(info);
    CG_TRY(CG_IMPORT(&found, results));
    if (model)
        CG_TRY(corregen_model_describe(model, &info));
    if (data->batches.count == 0 && info.batches < 2)
        return CORREGEN_OK;
    if (data->batches.count > 0)
        CG_REQUIRE(found.batch_state);
    int64_t count = 0;
    for (int64_t row = 0; row < data->rows; row++)
        count += cg_batch_of(data, row) < 0 ||
                 found.batch_state[cg_batch_of(data, row)] == CORREGEN_BATCH_SMALL;
    if (count > 0)
        CG_TRY(cg_warn(listener, CORREGEN_WARNING_NO_BATCH, -1,
                       "samples with no batch, or in a batch of under five distinct rows, which "
                       "are each corrected like the batch that suits them best: %" PRId64,
                       count));
    if (info.unsupported && info.batches > 1)
        CG_TRY(cg_warn(listener, CORREGEN_WARNING_LONE_BATCH, -1,
                       "little structure is left after the correction for batches; if each batch "
                       "coincides with a class, fit without them"));
    CG_TRY(review_lone(&data->batches, found.batch_state, CORREGEN_BATCH_ALONE_KEPT, listener));
    return review_lone(&data->batches, found.batch_state, CORREGEN_BATCH_ALONE_CORRECTED, listener);
}

corregen_status corregen_review_match(const corregen_table *const *piles,
                                      const corregen_results *results,
                                      const corregen_listener *listener)
{
    cg_table tables[2];
    corregen_results found;
    CG_TRY(cg_tables_import(tables, piles, 2, 2));
    CG_TRY(CG_IMPORT(&found, results));
    const char *first = tables[0].given.label;
    const char *second = tables[1].given.label;
    if (!found.link || found.link[1] == CORREGEN_LINK_ROWS)
        return CORREGEN_OK;
    if (found.link[1] == CORREGEN_LINK_NONE)
        return cg_warn(listener, CORREGEN_WARNING_NO_LINK, 1,
                       "no link between %s and %s was found, so no row is matched; a few known "
                       "pairs may help",
                       first, second);
    CG_TRY(cg_warn(listener, CORREGEN_WARNING_GROUPS_ONLY, 1,
                   "only the groups of %s and %s were aligned: a best partner is of the same kind, "
                   "and not the same sample",
                   first, second));
    if (!found.link_verified || found.link_verified[1])
        return CORREGEN_OK;
    return cg_warn(listener, CORREGEN_WARNING_UNVERIFIED_LINK, 1,
                   "the alignment of %s and %s is unverified, as independent starts did not agree "
                   "on the groups; a few known pairs may help",
                   first, second);
}

corregen_status corregen_review_numbers(const int32_t *earlier, const int32_t *cluster,
                                        int64_t rows, const corregen_listener *listener,
                                        double *agreement)
{
    CG_REQUIRE(earlier);
    CG_REQUIRE(cluster);
    double compared = 0;
    double agreeing = 0;
    for (int64_t row = 0; row < rows; row++) {
        compared += cluster[row] >= 0 && earlier[row] >= 0;
        agreeing += cluster[row] >= 0 && cluster[row] == earlier[row];
    }
    const double share = agreeing / fmax(1, compared);
    if (agreement)
        *agreement = share;
    if (share >= LEAST_AGREEMENT)
        return CORREGEN_OK;
    return cg_warn(listener, CORREGEN_WARNING_OTHER_CLUSTERS, -1,
                   "these clusters hardly correspond to the earlier model's: only %.0f%% of the "
                   "samples have the same number in both",
                   100 * share);
}

corregen_status corregen_review_system(const corregen_listener *listener)
{
    corregen_system system = CORREGEN_INIT(system);
    CG_TRY(corregen_system_describe(&system));
    if (!system.better_blas_core)
        return CORREGEN_OK;
    return cg_warn(listener, CORREGEN_WARNING_SLOW_BLAS, -1,
                   "OpenBLAS is using its slow %s kernels on this CPU; for full speed, set "
                   "OPENBLAS_CORETYPE=%s in the environment",
                   system.blas_core, system.better_blas_core);
}
