/* A swapped row lies among rows that are paired well. Noise, or a class that the other view lacks,
 * lies among rows that all fail. So the reference rows around a doubted pair vote on it. */
#include "audit/repair.h"

#include "core/error.h"
#include "core/numbers.h"

#include <math.h>

#define DOUBTED 0.95F /* a likelier pair is not worth the two searches */
/* A wrong pair in good company is still a little more likely unalignable than a right one. */
#define LEAST_STRANGENESS 0.05F

typedef struct poll {
    const cg_repair *repair;
    int64_t rows[CG_BLOCK_ROWS];
    int64_t count;
    float *sketches;
    float *scores;
} poll;

/* From 0 to 1: how far the neighbours' trust falls short of the mean. */
static float strangeness_of(const cg_repair *r, const int32_t *neighbors)
{
    double trust = 0;
    int count = 0;
    for (; count < CG_NEIGHBORS && neighbors[count] >= 0; count++)
        trust += r->audit->trust[neighbors[count] * r->audit->views + r->link];
    const double expected = count * r->audit->links[r->link].mean_trust;
    return expected > 0 ? (float)fmin(1, 1 - trust / expected) : 0;
}

static float *entry_of(const cg_repair *r, int64_t row, float *unalignable)
{
    return unalignable + row * r->audit->views + r->link;
}

static corregen_status poll_waiting_rows(poll *p, float *unalignable)
{
    const cg_repair *r = p->repair;
    for (int side = 0; side < 2; side++) {
        const int view = cg_linked_view(r->link, side);
        const cg_transform *sketch = &r->audit->sketches[view];
        int32_t neighbors[CG_BLOCK_ROWS][CG_NEIGHBORS];
        CG_TRY(cg_read_rows(r->reader, view, sketch, p->rows, p->count, p->sketches));
        cg_reference_neighbors(r->audit, r->reader->device, r->link, side,
                               &(cg_points){p->sketches, p->count, sketch->components},
                               CG_NEIGHBORS, p->scores, neighbors[0]);
        for (int64_t i = 0; i < p->count; i++) {
            float *entry = entry_of(r, p->rows[i], unalignable);
            const float strangeness = strangeness_of(r, neighbors[i]);
            *entry = fmaxf(*entry, (1 - r->verdicts[p->rows[i]].probability) *
                                       (LEAST_STRANGENESS + (1 - LEAST_STRANGENESS) * strangeness));
        }
    }
    p->count = 0;
    return CORREGEN_OK;
}

/* A row with a named partner has a counterpart. */
static bool is_polled(const cg_repair *r, int64_t row)
{
    return cg_is_judged(r, row) && r->verdicts[row].probability < DOUBTED && !r->mends[row].moved;
}

static corregen_status find_unalignable(poll *p, cg_arena *arena, float *unalignable)
{
    const cg_repair *r = p->repair;
    const int64_t rows = r->reader->data->rows;
    int64_t polled = 0;
    for (int64_t row = 0; row < rows; row++) {
        const float least = r->verdicts[row].familiar ? LEAST_STRANGENESS : 1;
        *entry_of(r, row, unalignable) =
            cg_has_pair(r, row) ? (1 - r->verdicts[row].probability) * least : NAN;
        polled += is_polled(r, row);
    }
    const int64_t capacity = cg_min(polled, CG_BLOCK_ROWS);
    p->sketches = CG_NEW_TABLE(arena, float, capacity, CG_MAX_COMPONENTS);
    p->scores = CG_NEW_TABLE(arena, float, capacity, r->audit->references);
    CG_TRY(cg_arena_status(arena));
    for (int64_t row = 0; row < rows; row++) {
        if (is_polled(r, row))
            p->rows[p->count++] = row;
        if (p->count == CG_BLOCK_ROWS || (p->count > 0 && row == rows - 1)) {
            CG_TRY(cg_progress(r->reader->device, row, rows));
            CG_TRY(poll_waiting_rows(p, unalignable));
        }
    }
    return CORREGEN_OK;
}

corregen_status cg_find_unalignable(const cg_repair *repair, const cg_arena *memory,
                                    float *unalignable)
{
    poll p = {.repair = repair};
    cg_arena arena = cg_arena_like(memory);
    return cg_arena_release(&arena, find_unalignable(&p, &arena, unalignable));
}
