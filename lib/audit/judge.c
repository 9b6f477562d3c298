#include "audit/judge.h"

#include "audit/version_1.h"
#include "core/error.h"
#include "core/numbers.h"

static bool searches_neighbors(const cg_audit *audit)
{
    for (int link = 0; link < audit->views; link++)
        if (audit->links[link].neighbor_weight != 0)
            return true;
    return audit->folded;
}

corregen_status cg_judge_open(cg_judge *judge, const cg_audit *audit, const cg_device *device,
                              const corregen_data *data, int64_t capacity, float *const *sketches,
                              cg_arena *arena)
{
    *judge = (cg_judge){.audit = audit, .verdicts = CG_NEW(arena, cg_verdict, capacity)};
    for (int view = 0; view < audit->views; view++) {
        judge->sketched_by_caller[view] = sketches && sketches[view];
        judge->sketches[view] =
            sketches && sketches[view]
                ? sketches[view]
                : CG_NEW_TABLE(arena, float, capacity, audit->sketches[view].components);
        if (audit->most_entries[view] > 0)
            judge->entries[view] = CG_NEW(arena, int64_t, capacity);
    }
    for (int side = 0; side < 2; side++) {
        judge->kernel_values[side] = CG_NEW_TABLE(arena, float, capacity, CG_MAX_LANDMARKS);
        judge->variates[side] = CG_NEW_TABLE(arena, float, capacity, CG_VARIATES);
        judge->nearest_landmarks[side] = CG_NEW(arena, int32_t, capacity);
        judge->neighbors[side] = CG_NEW_TABLE(arena, int32_t, capacity, CG_NEIGHBORS);
    }
    if (searches_neighbors(audit))
        judge->scores = CG_NEW_TABLE(arena, float, capacity, audit->references);
    return cg_row_reader_open(&judge->reader, device, data, arena);
}

corregen_status cg_judge_read(const cg_judge *judge, const int64_t *rows, int64_t count)
{
    for (int view = 0; view < judge->audit->views; view++) {
        if (!judge->sketched_by_caller[view])
            CG_TRY(cg_read_rows(&judge->reader, view, &judge->audit->sketches[view], rows, count,
                                judge->sketches[view]));
        if (judge->entries[view])
            CG_TRY(cg_read_entry_counts(&judge->reader, view, rows, count, judge->entries[view]));
    }
    return CORREGEN_OK;
}

/* The most correlated variate is the highest bit. */
static uint32_t region_of(const float *variates)
{
    uint32_t region = 0;
    for (int c = 0; c < CG_VARIATES; c++)
        region = region << 1 | (variates[c] > 0);
    return region;
}

static void describe_side(const cg_judge *judge, int index, int side, int64_t count)
{
    const cg_audit *audit = judge->audit;
    const cg_device *device = judge->reader.device;
    const cg_link *link = &audit->links[index];
    const cg_points sketches = {judge->sketches[cg_linked_view(index, side)], count,
                                link->model.sides[side].columns};
    cg_kernel_values(device, &link->model, side, sketches.values, count, judge->kernel_values[side],
                     judge->nearest_landmarks[side]);
    cg_pair_variates(device, &link->model, side, 0, judge->kernel_values[side], count,
                     judge->variates[side]);
    if (link->neighbor_weight != 0 || (audit->folded && side == 0))
        cg_reference_neighbors(audit, device, index, side, &sketches, CG_NEIGHBORS, judge->scores,
                               judge->neighbors[side]);
}

static bool is_too_full(const cg_judge *judge, int view, int64_t row)
{
    return judge->entries[view] && judge->entries[view][row] > judge->audit->most_entries[view];
}

static cg_verdict judge_pair(const cg_judge *judge, int index, int64_t row)
{
    const cg_audit *audit = judge->audit;
    const cg_device *device = judge->reader.device;
    const cg_link *link = &audit->links[index];
    const float *sketches[2];
    const float *values[2];
    const float *variates[2];
    const int32_t *neighbors[2];
    cg_verdict verdict = {.familiar = true};
    for (int side = 0; side < 2; side++) {
        const cg_pair_side *s = &link->model.sides[side];
        sketches[side] = judge->sketches[cg_linked_view(index, side)] + row * s->columns;
        values[side] = judge->kernel_values[side] + row * link->model.landmarks;
        variates[side] = judge->variates[side] + row * CG_VARIATES;
        neighbors[side] = judge->neighbors[side] + row * CG_NEIGHBORS;
        verdict.regions[side] = region_of(variates[side]);
        verdict.familiar &= cg_is_familiar(&link->familiarity[side], s, sketches[side],
                                           judge->nearest_landmarks[side][row]) &&
                            !is_too_full(judge, cg_linked_view(index, side), row);
    }
    if (audit->folded) {
        verdict.rank = cg_folded_rank(device, link, values, neighbors[0][0]);
        verdict.probability = link->folded.probabilities[verdict.rank];
        return verdict;
    }
    /* The map may have learned a reference pair by heart, so that one keeps its held-out rank. */
    const int64_t reference = cg_reference_find(audit, device->kernels, index, sketches);
    const float agreement = device->kernels->dot(variates[0], variates[1], CG_VARIATES);
    verdict.familiar |= reference >= 0;
    verdict.rank =
        reference >= 0 ? link->ranks[reference] : cg_link_rank(link, agreement, neighbors);
    verdict.probability = verdict.familiar ? cg_match_probability(&link->calibration, verdict.rank)
                                           : CG_UNFAMILIAR_PROBABILITY;
    return verdict;
}

void cg_judge_link(const cg_judge *judge, int link, int64_t count)
{
    for (int side = 0; side < 2; side++)
        describe_side(judge, link, side, count);
    for (int64_t row = 0; row < count; row++)
        judge->verdicts[row] = judge_pair(judge, link, row);
}
