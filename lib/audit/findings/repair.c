/* The findings say which rows go with each row of view 0. The plan also says whose they are.
 *
 * A row of view 0 is its sample's own, unless view 0 is at fault. Then it goes to the sample whose
 * other rows it fits, and so do the rows of view 0 that it displaces or makes room for. */
#include "core/abi.h"
#include "core/arena.h"
#include "core/error.h"

#include <inttypes.h>

typedef struct planner {
    corregen_results found;
    int64_t rows;
    int views;
    const uint8_t *accepted;
    int64_t *sources;
    int64_t *owners; /* of view 0's rows, or -1 */
    int64_t *takers; /* for each sample, the row of view 0 that fits its other rows, or -1 */
    bool *used;      /* rows x views */
} planner;

static bool is_accepted(const planner *p, int64_t at)
{
    return !p->accepted || p->accepted[at];
}

static bool moves(const planner *p, int64_t at)
{
    return p->found.finding[at] == CORREGEN_PAIR_MOVED && is_accepted(p, at);
}

static bool is_dropped(const planner *p, int64_t at)
{
    const int32_t finding = p->found.finding[at];
    return (finding == CORREGEN_PAIR_WRONG || finding == CORREGEN_PAIR_DUPLICATE) &&
           is_accepted(p, at);
}

static corregen_status check_moves(const planner *p)
{
    for (int64_t at = 0; at < p->rows * p->views; at++) {
        const int view = (int)(at % p->views);
        if (view == 0 || !moves(p, at))
            continue;
        const int64_t partner = p->found.partner[at];
        if (partner < 0 || partner >= p->rows || p->used[partner * p->views + view])
            return CG_FAIL(CORREGEN_ERROR_DATA,
                           "sample %" PRId64
                           " has a partner in view %d that does not exist or is named twice",
                           at / p->views, view);
        const int64_t displaced = partner * p->views + view;
        if (p->found.finding[displaced] == CORREGEN_PAIR_MOVED && !is_accepted(p, displaced))
            return CG_FAIL(CORREGEN_ERROR_DATA,
                           "sample %" PRId64 " would take the row of sample %" PRId64
                           " in view %d, whose own move is not accepted; they hold only together",
                           at / p->views, partner, view);
        p->used[displaced] = true;
    }
    memset(p->used, 0, (size_t)(p->rows * p->views) * sizeof *p->used);
    return CORREGEN_OK;
}

/* The sample that a row of view 0 fits by a view which is not itself at fault there, or -1. */
static int64_t target_of(const planner *p, int64_t row)
{
    for (int view = 1; view < p->views; view++) {
        const int64_t at = row * p->views + view;
        if (moves(p, at) && p->found.at_fault[p->found.partner[at]] != view)
            return p->found.partner[at];
    }
    return -1;
}

static bool leaves_its_sample(const planner *p, int64_t row)
{
    bool changes = false;
    for (int64_t at = row * p->views + 1; at < (row + 1) * p->views; at++)
        changes |= moves(p, at) || is_dropped(p, at);
    return changes && p->found.at_fault[row] == 0;
}

static void give_away(const planner *p, int64_t row)
{
    const int64_t target = target_of(p, row);
    p->owners[row] = target >= 0 && p->takers[target] == row ? target : -1;
}

static void find_owners(const planner *p)
{
    for (int64_t row = 0; row < p->rows; row++) {
        p->owners[row] = row;
        p->takers[row] = -1;
    }
    for (int64_t row = 0; row < p->rows; row++) {
        const int64_t target = target_of(p, row);
        if (target >= 0 && (p->takers[target] < 0 || p->found.at_fault[row] == 0))
            p->takers[target] = row;
    }
    for (int64_t first = 0; first < p->rows; first++) {
        if (!leaves_its_sample(p, first))
            continue;
        for (int64_t row = first; row >= 0 && p->owners[row] == row; row = p->owners[row])
            give_away(p, row);
        for (int64_t row = p->takers[first]; row >= 0 && p->owners[row] == row;
             row = p->takers[row])
            give_away(p, row);
    }
}

static void assign(const planner *p, int64_t sample, int view, int64_t row)
{
    p->sources[sample * p->views + view] = row;
    p->used[row * p->views + view] = true;
}

static void assign_rows(const planner *p)
{
    memset(p->sources, -1, (size_t)(p->rows * p->views) * sizeof *p->sources);
    for (int64_t row = 0; row < p->rows; row++)
        for (int view = 0; p->owners[row] >= 0 && view < p->views; view++)
            if (view == 0 || moves(p, row * p->views + view))
                assign(p, p->owners[row], view,
                       view == 0 ? row : p->found.partner[row * p->views + view]);
    for (int64_t at = 0; at < p->rows * p->views; at++) {
        const int64_t sample = at / p->views;
        const bool disowned = p->owners[sample] == sample && is_dropped(p, at);
        if (at % p->views > 0 && p->sources[at] < 0 && !p->used[at] && !disowned)
            p->sources[at] = sample;
    }
}

static corregen_status plan(planner *p, cg_arena *arena)
{
    p->owners = CG_NEW(arena, int64_t, p->rows);
    p->takers = CG_NEW(arena, int64_t, p->rows);
    p->used = CG_NEW_TABLE(arena, bool, p->rows, p->views);
    CG_TRY(cg_arena_status(arena));
    CG_TRY(check_moves(p));
    find_owners(p);
    assign_rows(p);
    return CORREGEN_OK;
}

corregen_status corregen_plan_repair(const corregen_results *results, int64_t rows, int32_t views,
                                     const uint8_t *accepted, const corregen_allocator *allocator,
                                     int64_t *sources)
{
    planner p = {.rows = rows, .views = views, .accepted = accepted, .sources = sources};
    CG_TRY(CG_IMPORT(&p.found, results));
    CG_REQUIRE(p.found.partner);
    CG_REQUIRE(p.found.finding);
    CG_REQUIRE(p.found.at_fault);
    CG_REQUIRE(sources);
    CG_TRY(cg_check_count(rows, 1, CORREGEN_MAX_ROWS, "rows"));
    CG_TRY(cg_check_count(views, 1, CORREGEN_MAX_VIEWS, "views"));
    cg_arena arena;
    CG_TRY(cg_arena_init(&arena, allocator));
    return cg_arena_release(&arena, plan(&p, &arena));
}
