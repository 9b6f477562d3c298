/* The repair. Of n pairs, one is right with probability 1 - rate. A wrong pair's row is an orphan,
 * whose partner is not to be found, with probability w; else its partner is in any other wrong
 * pair. With L the likelihood ratio of two rows, a one-to-one matching has the weights
 *
 *     given pair  (1 - rate) L,      other pair  (1 - w) L / n,      row left out  w sqrt(rate).
 *
 * EM finds w, and the matching's posterior gives each candidate's probability. Candidates are then
 * named, the likeliest first, for as long as the errors that must be expected stay few. */
#include "audit/repair.h"

#include "audit/assignment.h"
#include "audit/version_1.h"
#include "audit/windows.h"
#include "core/error.h"
#include "core/numbers.h"
#include "core/parallel.h"

#include <math.h>
#include <stdlib.h>

enum {
    FEW_ROWS = 1024, /* up to here every row takes part, for a swap can look right on one side */
    EM_STEPS = 6,
    ROUNDS_PER_STEP = 6,
    MOST_TURNS = 6,
    SLICE_ROWS = 2048, /* of a window, between two reports to the watcher */
    WIDEST_WINDOW = 4, /* in multiples of the reference rows */
    GIVEN = 0          /* a row's first edge is to its given partner */
};

#define SURE           0.99F /* a pair that is likelier than this takes no part */
#define SETTLED        0.9F  /* a likelier candidate takes no part in later turns */
#define LEAST_PROGRESS 0.05  /* of a turn, as a share of its rows, for another to follow */

/* The matcher may have learned a given pair, so only its evidence beyond this adds to the rank's.
 */
#define DECISIVE     4.0
#define MOST_AGAINST 2.0

/* The matcher's evidence is calibrated over all rows. Part of its noise is common to a row or to a
 * column, and cancels in a matching that has all rows in one window. There the evidence is
 * sharpened about a pivot, but hardly beyond the mixture's own, and less where it has learned
 * from few pairs. */
#define MOST_SLOPE     1.1
#define MOST_SHARPNESS 1.5
#define PIVOT          3.0
#define ENOUGH_PAIRS   1000.0

#define PRIOR_ORPHAN_SHARE 0.3
#define PRIOR_ROWS         2
#define LEAST_ORPHAN_SHARE 0.05
#define DUPLICATE_SHARE    0.1 /* of the orphans */

#define LEAST_NAMED   0.7F
#define MEAN_ERROR    0.035 /* expected among the named */
#define WORST_ERROR   0.085 /* at DEVIATIONS above that */
#define DEVIATIONS    3
#define FEWEST_JUDGED 10 /* changes, so that a lone swap need not be certain */

typedef struct search {
    const cg_repair *repair;
    const cg_device *device;
    double pairs;
    double sharpness;
    cg_row_list lists[2];
    int64_t window_size;
    const cg_row_list *window;
    int64_t slice; /* its first row in the window */
    cg_profiles profiles[2];
    cg_assignment assignment;
    double *ratios; /* of each edge: its weight, but for the orphans' share */
    double *copies; /* of each column: its likelihood as a second measurement of a right pair */
    int32_t *found;
    float *scores;
} search;

corregen_status cg_repair_read(const cg_repair *r, const cg_profiles *profiles, const int64_t *rows,
                               int64_t count)
{
    const int view = cg_linked_view(r->link, profiles->side);
    for (int64_t first = 0; first < count; first += CG_READ_ROWS) {
        int64_t places[CG_READ_ROWS];
        cg_rows raw;
        CG_TRY(cg_data_read(r->reader->data, view, rows + first,
                            cg_min(CG_READ_ROWS, count - first), places, &raw));
        cg_profiles_describe(profiles, r->reader->device, &r->audit->sketches[view], &raw,
                             &r->reader->scratch, first);
    }
    return CORREGEN_OK;
}

static bool takes_part(const cg_repair *r, int64_t row, int side)
{
    const corregen_data *data = r->reader->data;
    if (!cg_has_pair(r, row))
        return cg_has_view(data->presence[row], cg_linked_view(r->link, side));
    return r->verdicts[row].familiar &&
           (data->rows <= FEW_ROWS || r->verdicts[row].probability < SURE);
}

bool cg_may_repair(const cg_repair *r)
{
    const int64_t rows = r->reader->data->rows;
    for (int64_t row = 0; rows > 1 && row < rows; row++)
        if (takes_part(r, row, 0) && !(cg_has_pair(r, row) && r->verdicts[row].probability >= SURE))
            return true;
    return false;
}

/* ---- One window ---- */

static int by_value(const void *left, const void *right)
{
    const int64_t a = *(const int64_t *)left;
    const int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static int32_t place_in(const cg_row_list *list, int64_t row)
{
    const int64_t *found = bsearch(&row, list->rows, (size_t)list->count, sizeof row, by_value);
    return found ? (int32_t)(found - list->rows) : -1;
}

static double given_weight(const cg_repair *r, int64_t row, double matched_evidence)
{
    if (!cg_has_pair(r, row))
        return 0;
    const double ranked = cg_rank_evidence(r->calibration, r->verdicts[row].rank);
    const double beyond = matched_evidence - fmin(fmax(matched_evidence, -DECISIVE), DECISIVE);
    double evidence = ranked + fmax(beyond, -MOST_AGAINST);
    /* The matcher has not learned a doubted pair, so it may speak for one in full. */
    if (r->verdicts[row].probability < 0.5F && matched_evidence > 0)
        evidence = fmax(evidence, matched_evidence);
    return (1 - r->calibration->prior_rate) * exp(evidence);
}

static void weigh_edges(void *context, int64_t begin, int64_t end, int part)
{
    (void)part;
    const search *s = context;
    for (int64_t i = s->slice + begin; i < s->slice + end; i++) {
        const int64_t row = s->window[0].rows[i];
        const int32_t given = place_in(&s->window[1], row);
        for (int k = 0; k < CG_EDGES; k++) {
            const int32_t found = k == GIVEN ? given : s->found[i * (CG_EDGES - 1) + k - 1];
            const int32_t column = k != GIVEN && found == given ? -1 : found;
            s->assignment.edges[i * CG_EDGES + k] = (cg_edge){.column = column, .availability = 1};
            if (column < 0)
                continue;
            const double evidence =
                s->sharpness *
                    (cg_matcher_evidence(s->device->kernels, s->profiles, i, column) - PIVOT) +
                PIVOT;
            s->ratios[i * CG_EDGES + k] =
                k == GIVEN ? given_weight(s->repair, row, evidence) : exp(evidence) / s->pairs;
        }
    }
}

/* Without this, the second measurement of a sample could take the place of the first. */
static void weigh_copies(const search *s)
{
    memset(s->copies, 0, (size_t)s->window[1].count * sizeof *s->copies);
    for (int64_t i = 0; i < s->window[0].count * CG_EDGES; i++) {
        const int64_t row = s->window[0].rows[i / CG_EDGES];
        const int32_t column = s->assignment.edges[i].column;
        if (i % CG_EDGES != GIVEN && column >= 0 && cg_has_pair(s->repair, row))
            s->copies[column] += s->repair->verdicts[row].probability * s->ratios[i];
    }
}

/* A given pair with one row in another window stays open to both rows, as a part of their slack. */
static double weight_of_parted_pair(const search *s, int side, int64_t place, double orphan)
{
    const int64_t row = s->window[side].rows[place];
    return place_in(&s->window[!side], row) < 0 ? given_weight(s->repair, row, 0) / orphan : 0;
}

static double set_weights(const search *s, double orphan_share)
{
    const cg_assignment *a = &s->assignment;
    const double rate = s->repair->calibration->prior_rate;
    const double orphan = orphan_share * sqrt(rate);
    /* Where not even two wrong pairs are expected, a swap is that much less likely. */
    const double other = (1 - orphan_share) * fmin(1, rate * s->pairs / 2);
    for (int64_t i = 0; i < a->counts[0] * CG_EDGES; i++)
        a->edges[i].weight = s->ratios[i] * (i % CG_EDGES == GIVEN ? 1 : other);
    for (int side = 0; side < 2; side++)
        for (int64_t i = 0; i < a->counts[side]; i++) {
            const bool paired = cg_has_pair(s->repair, s->window[side].rows[i]);
            const double copy = side == 1 ? DUPLICATE_SHARE * s->copies[i] : 0;
            a->slacks[side][i] =
                paired ? orphan * (1 + copy) + weight_of_parted_pair(s, side, i, orphan) : 1;
        }
    return orphan;
}

/* The probabilities that a row with a pair keeps it, and that it gets another partner. */
static void row_outcomes(const search *s, int64_t i, double orphan, double *kept, double *moved)
{
    const cg_edge *edges = s->assignment.edges + i * CG_EDGES;
    *moved = 0;
    for (int k = GIVEN + 1; k < CG_EDGES; k++)
        *moved += edges[k].probability;
    *moved = fmin(1, *moved);
    *kept = edges[GIVEN].column >= 0 ? edges[GIVEN].probability
                                     : (1 - *moved) * (1 - orphan / s->assignment.slacks[0][i]);
}

static double estimate_orphan_share(const search *s, double orphan)
{
    double wrong = PRIOR_ROWS;
    double orphans = PRIOR_ROWS * PRIOR_ORPHAN_SHARE;
    for (int64_t i = 0; i < s->window[0].count; i++) {
        double kept;
        double moved;
        if (!cg_has_pair(s->repair, s->window[0].rows[i]))
            continue;
        row_outcomes(s, i, orphan, &kept, &moved);
        wrong += 1 - kept;
        orphans += fmax(0, 1 - kept - moved);
    }
    return fmin(fmax(orphans / wrong, LEAST_ORPHAN_SHARE), 1 - LEAST_ORPHAN_SHARE);
}

static void note_candidates(const search *s, int64_t i)
{
    cg_mend *mends = s->repair->mends;
    cg_mend *mend = &mends[s->window[0].rows[i]];
    const cg_edge *edges = s->assignment.edges + i * CG_EDGES;
    for (const cg_edge *e = edges + GIVEN + 1; e < edges + CG_EDGES; e++) {
        if (e->column < 0)
            continue;
        const int64_t other = s->window[1].rows[e->column];
        mends[other].claimed = fmaxf(mends[other].claimed, e->probability);
        if (mend->candidate < 0 || e->probability > mend->probability) {
            mend->candidate = (int32_t)other;
            mend->probability = fminf(1, e->probability);
        }
    }
}

static corregen_status find_edges(search *s, const cg_device *device)
{
    const cg_row_list *window = s->window;
    const int64_t columns = s->profiles[1].key_columns;
    const cg_search candidates = {{s->profiles[1].keys, window[1].count, columns},
                                  .wanted = CG_EDGES - 1,
                                  .scores = s->scores};
    for (s->slice = 0; s->slice < window[0].count; s->slice += SLICE_ROWS) {
        const int64_t rows = cg_min(SLICE_ROWS, window[0].count - s->slice);
        cg_find_neighbors(device, &candidates, s->profiles[0].keys + s->slice * columns, rows,
                          s->found + s->slice * candidates.wanted);
        cg_parallel_ranges(device->threads, rows, (int64_t)CG_EDGES * 200, weigh_edges, s);
        CG_TRY(cg_progress(device, 0, 1));
    }
    return CORREGEN_OK;
}

static corregen_status solve_window(void *context, const cg_device *device,
                                    const cg_row_list window[2])
{
    search *s = context;
    s->window = window;
    for (int side = 0; side < 2; side++) {
        s->assignment.counts[side] = window[side].count;
        CG_TRY(
            cg_repair_read(s->repair, &s->profiles[side], window[side].rows, window[side].count));
        CG_TRY(cg_progress(device, 0, 1));
    }
    if (window[1].count == 0)
        return CORREGEN_OK;
    CG_TRY(find_edges(s, device));
    weigh_copies(s);

    double orphan = 0;
    for (int step = 0; step < EM_STEPS; step++) {
        orphan = set_weights(s, step == 0 ? PRIOR_ORPHAN_SHARE : estimate_orphan_share(s, orphan));
        cg_assignment_propagate(&s->assignment, ROUNDS_PER_STEP);
        CG_TRY(cg_progress(device, 0, 1));
    }
    cg_assignment_weigh_trades(&s->assignment);
    for (int64_t i = 0; i < window[0].count; i++) {
        double kept;
        double moved;
        row_outcomes(s, i, orphan, &kept, &moved);
        s->repair->mends[window[0].rows[i]].kept = (float)fmin(1, kept);
        note_candidates(s, i);
    }
    return CORREGEN_OK;
}

/* ---- All windows ---- */

static void list_open_rows(search *s, int turn)
{
    const cg_repair *r = s->repair;
    const corregen_data *data = r->reader->data;
    s->lists[0].count = s->lists[1].count = 0;
    for (int64_t row = 0; row < data->rows; row++) {
        const cg_mend *mend = &r->mends[row];
        if (takes_part(r, row, 0) && mend->probability < SETTLED)
            cg_list_row(&s->lists[0], row, r->verdicts[row].regions[0], turn);
        if (takes_part(r, row, 1) && mend->claimed < SETTLED)
            cg_list_row(&s->lists[1], row, r->verdicts[row].regions[1], turn);
    }
    /* A row whose partner is absent has a best fit even where no row is free. */
    const bool none_free = turn == 0 && s->lists[1].count == 0;
    for (int64_t row = 0; none_free && row < data->rows; row++)
        if (cg_has_view(data->presence[row], r->link))
            cg_list_row(&s->lists[1], row, r->verdicts[row].regions[1], turn);
}

static int64_t open_rows(const search *s)
{
    return cg_max(s->lists[0].count, s->lists[1].count);
}

/* Windows part many rows from their partners, so one that holds them all is worth its cost. */
static int64_t window_size(const search *s)
{
    const int64_t widest = cg_max(CG_WINDOW, WIDEST_WINDOW * s->repair->audit->references);
    return open_rows(s) <= widest ? cg_max(1, open_rows(s)) : CG_WINDOW;
}

static corregen_status open_search(search *s, cg_arena *arena)
{
    const cg_repair *r = s->repair;
    const int64_t rows = r->reader->data->rows;
    for (int64_t row = 0; row < rows; row++)
        s->pairs += cg_has_pair(r, row);
    s->pairs = fmax(s->pairs, 1);
    for (int side = 0; side < 2; side++)
        s->lists[side].rows = CG_NEW(arena, int64_t, rows);
    CG_TRY(cg_arena_status(arena));
    list_open_rows(s, 0);

    const int64_t capacity = s->window_size = window_size(s);
    cg_assignment_allocate(&s->assignment, capacity, arena);
    s->ratios = CG_NEW_TABLE(arena, double, capacity, CG_EDGES);
    s->copies = CG_NEW(arena, double, capacity);
    s->found = CG_NEW_TABLE(arena, int32_t, capacity, CG_EDGES);
    s->scores = CG_NEW_TABLE(arena, float, cg_min(capacity, CG_BLOCK_ROWS), capacity);
    for (int side = 0; side < 2; side++)
        CG_TRY(cg_profiles_open(&s->profiles[side], r->matcher, side, capacity, arena));
    return CORREGEN_OK;
}

static double safe_sharpness(const cg_repair *r)
{
    const double most = fmax(1, fmin(MOST_SHARPNESS, MOST_SLOPE / r->matcher->slope));
    return 1 + (most - 1) * fmin(1, sqrt((double)r->audit->references / ENOUGH_PAIRS));
}

/* Where it takes several windows, the rows that are left over get further turns. */
static corregen_status find_candidates(search *s)
{
    for (int turn = 1; turn <= MOST_TURNS; turn++) {
        const int64_t open = s->lists[0].count;
        const bool whole = open_rows(s) <= s->window_size;
        s->sharpness = whole && turn == 1 ? safe_sharpness(s->repair) : 1;
        CG_TRY(cg_visit_windows(s->device, s->lists, s->window_size, solve_window, s));
        list_open_rows(s, turn);
        if (whole || (double)s->lists[0].count > (1 - LEAST_PROGRESS) * (double)open)
            break;
    }
    return CORREGEN_OK;
}

static void name_candidates(const search *s)
{
    const cg_repair *r = s->repair;
    int64_t *order = s->lists[0].rows;
    int64_t count = 0;
    const int64_t row_limit = (int64_t)1 << 31;
    for (int64_t row = 0; row < r->reader->data->rows; row++)
        if (cg_has_pair(r, row) && r->mends[row].probability >= LEAST_NAMED)
            order[count++] = llround((1 - r->mends[row].probability) * 1e9) * row_limit + row;
    qsort(order, (size_t)count, sizeof *order, by_value);

    int64_t named = 0;
    double errors = 0;
    for (int64_t i = 0; i < count; i++) {
        const double changes = (double)cg_max(i + 1, FEWEST_JUDGED);
        errors += 1 - r->mends[order[i] % row_limit].probability;
        if (errors <= MEAN_ERROR * changes &&
            errors + DEVIATIONS * sqrt(errors) <= WORST_ERROR * changes)
            named = i + 1;
    }
    for (int64_t i = 0; i < named; i++) {
        cg_mend *mend = &r->mends[order[i] % row_limit];
        mend->moved = !r->mends[mend->candidate].taken;
        r->mends[mend->candidate].taken = true;
    }
}

static corregen_status find_partners(search *s, cg_arena *arena)
{
    const cg_repair *r = s->repair;
    CG_TRY(open_search(s, arena));
    CG_TRY(find_candidates(s));
    name_candidates(s);
    const bool stored = cg_keeps_stored_probabilities(r->audit, r->reader->data->rows);
    for (int64_t row = 0; row < r->reader->data->rows; row++) {
        const cg_mend *mend = &r->mends[row];
        if (stored && !mend->moved && !mend->taken)
            continue;
        if (mend->candidate >= 0)
            r->verdicts[row].probability = mend->kept;
        r->verdicts[row].probability = fminf(r->verdicts[row].probability,
                                             1 - fminf(1, fmaxf(mend->claimed, mend->probability)));
    }
    return CORREGEN_OK;
}

corregen_status cg_find_partners(const cg_repair *repair, const cg_arena *memory)
{
    search s = {.repair = repair, .device = repair->reader->device};
    cg_arena arena = cg_arena_like(memory);
    return cg_arena_release(&arena, find_partners(&s, &arena));
}
