/* Slipped runs, as a hidden Markov chain down the file. A row's state is an offset, at which its
 * partner lies, and a clarity. In a clear stretch the partner outscores the columns at the other
 * offsets; in a dim one, such as a run of samples that are all alike, the scores say little. A row
 * is compared with its own alternatives only, so a file that is sorted by class is no surprise.
 * Forward-backward gives each offset's probability, a window of rows at a time. */
#include "audit/match/match.h"
#include "core/error.h"
#include "core/numbers.h"

enum {
    WINDOW = 4608,
    MARGIN = 256, /* on each side, of rows that only inform the window */
    MOST_OFFSETS = 32,
    NEAR = 2, /* the offsets this near to one that holds are tried too */
    CLARITIES = 5
};

#define SLIPS_IN_A_FILE 0.1
#define CLARITY_CHANGES 0.005F /* for each row */

/* The partner's offset has a chance in proportion to exp(slope * score), but for a share of the
 * rows whose partner is elsewhere. */
static const struct {
    float slope;
    float elsewhere;
} clarities[CLARITIES] = {{1, 0.03F}, {1, 0.5F}, {0.3F, 0.3F}, {0.1F, 0.3F}, {0, 1}};

typedef struct window {
    const cg_match *match;
    cg_features sides[2]; /* they hold the window's rows, which each fold reads */
    int64_t first;
    int64_t rows;
    int64_t entry; /* the offset of the rows before */
    int64_t count;
    int64_t scored; /* of the offsets */
    int64_t offsets[MOST_OFFSETS];
    int32_t *numbers;
    uint8_t *folds;
    int32_t *columns;
    float *fresh;     /* the scores of the latest offsets */
    float *scores;    /* rows x MOST_OFFSETS; NaN without an edge */
    float *forward;   /* rows x offsets x CLARITIES */
    float *posterior; /* rows x MOST_OFFSETS */
} window;

static void try_offset(window *w, int64_t offset)
{
    bool known = w->first + offset >= w->match->data->rows || w->first + w->rows + offset <= 0;
    for (int64_t k = 0; k < w->count; k++)
        known |= w->offsets[k] == offset;
    if (!known && w->count < MOST_OFFSETS)
        w->offsets[w->count++] = offset;
}

static void try_around(window *w, int64_t offset)
{
    for (int64_t step = 0; step <= NEAR; step++) {
        try_offset(w, offset + step);
        try_offset(w, offset - step);
    }
}

static corregen_status score_new_offsets(window *w)
{
    const cg_match *m = w->match;
    const int64_t width = w->count - w->scored;
    for (int64_t i = 0; i < w->rows; i++) {
        const int64_t row = w->numbers[i] = (int32_t)(w->first + i);
        w->folds[i] = cg_has_side(m, 0, row) ? m->pairs[row].fold : CG_FOLDS;
        for (int64_t k = 0; k < width; k++) {
            const int64_t column = row + w->offsets[w->scored + k];
            w->columns[i * width + k] =
                cg_has_side(m, 0, row) && cg_has_side(m, 1, column) ? (int32_t)column : -1;
        }
    }
    cg_scoring scoring = m->scoring;
    scoring.sides = w->sides;
    CG_TRY(cg_score_edges(
        &scoring,
        &(cg_edges){w->rows, width, w->numbers, w->folds, .columns = w->columns, .are_local = true},
        w->fresh));
    for (int64_t e = 0; e < w->rows * width; e++)
        w->scores[e / width * MOST_OFFSETS + w->scored + e % width] =
            w->columns[e] < 0 ? NAN : w->fresh[e];
    w->scored = w->count;
    return CORREGEN_OK;
}

/* An offset without a column leaves its row no partner, as a dropped line does. */
static void weigh_by_row(const window *w, int64_t i, float *states)
{
    const float *scores = w->scores + i * MOST_OFFSETS;
    float best = -INFINITY;
    float present = 0;
    for (int64_t k = 0; k < w->count; k++) {
        best = scores[k] > best ? scores[k] : best;
        present += isnan(scores[k]) ? 0 : 1;
    }
    for (int c = 0; c < CLARITIES && clarities[c].slope > 0; c++) {
        float shares[MOST_OFFSETS];
        float total = 0;
        for (int64_t k = 0; k < w->count; k++)
            total += shares[k] =
                isnan(scores[k]) ? 0 : expf(clarities[c].slope * (scores[k] - best));
        for (int64_t k = 0; k < w->count; k++)
            if (!isnan(scores[k]))
                states[k * CLARITIES + c] *= clarities[c].elsewhere + (1 - clarities[c].elsewhere) *
                                                                          present * shares[k] /
                                                                          total;
    }
}

static float slip_chance(const window *w)
{
    return (float)(SLIPS_IN_A_FILE / (double)(w->match->data->rows * w->count));
}

/* The chain is symmetric, so this serves in both directions. It also scales the states to sum 1. */
static void advance(const window *w, float *states)
{
    float of_clarity[CLARITIES] = {0};
    float total = 0;
    for (int64_t s = 0; s < w->count * CLARITIES; s++) {
        of_clarity[s % CLARITIES] += states[s];
        total += states[s];
    }
    for (float *own = states; own < states + w->count * CLARITIES; own += CLARITIES) {
        float of_offset = 0;
        for (int c = 0; c < CLARITIES; c++)
            of_offset += own[c];
        for (int c = 0; c < CLARITIES; c++)
            own[c] =
                (own[c] + CLARITY_CHANGES * of_offset + slip_chance(w) * of_clarity[c]) / total;
    }
}

static void infer_offsets(const window *w)
{
    const int64_t size = w->count * CLARITIES;
    float states[MOST_OFFSETS * CLARITIES] = {0};
    for (int64_t s = 0; s < size; s++)
        states[s] = w->offsets[s / CLARITIES] == w->entry ? 1 : slip_chance(w);
    for (int64_t i = 0; i < w->rows; i++) {
        advance(w, states);
        weigh_by_row(w, i, states);
        cg_copy(w->forward + i * size, states, size);
    }
    cg_fill(states, size, 1);
    for (int64_t i = w->rows - 1; i >= 0; i--) {
        float *posterior = w->posterior + i * MOST_OFFSETS;
        float total = 0;
        cg_zero(posterior, w->count);
        for (int64_t s = 0; s < size; s++) {
            posterior[s / CLARITIES] += w->forward[i * size + s] * states[s];
            total += w->forward[i * size + s] * states[s];
        }
        for (int64_t k = 0; k < w->count; k++)
            posterior[k] /= total;
        weigh_by_row(w, i, states);
        advance(w, states);
    }
}

/* The row's own is first, and stands unless another is probable. */
static int64_t likely_offset(const window *w, int64_t i)
{
    for (int64_t k = 1; k < w->count; k++)
        if (w->posterior[i * MOST_OFFSETS + k] > 0.5F)
            return k;
    return 0;
}

static bool meets(const window *w, const cg_hint *hint)
{
    return hint->first < w->first + w->rows && hint->last >= w->first;
}

static corregen_status solve_window(window *w, const cg_hints *hints, cg_arena *scratch)
{
    const int64_t rows = w->match->data->rows;
    const int64_t first = cg_max(0, w->first - NEAR);
    for (int side = 0; side < 2; side++)
        CG_TRY(cg_features_hold(&w->sides[side], first,
                                cg_min(rows, w->first + w->rows + NEAR) - first,
                                cg_min(rows, WINDOW + 2 * (MARGIN + NEAR)), scratch));
    w->count = w->scored = 0;
    try_around(w, 0);
    try_offset(w, w->entry);
    for (const cg_hint *hint = hints->items; hint < hints->items + hints->count; hint++)
        if (meets(w, hint))
            try_offset(w, hint->offset);
    while (w->scored < w->count) {
        CG_TRY(score_new_offsets(w));
        infer_offsets(w);
        for (int64_t i = 0, last = 0; i < w->rows; i++) {
            const int64_t k = likely_offset(w, i);
            if (k != last && k < w->scored)
                try_around(w, w->offsets[last = k]);
        }
    }
    return CORREGEN_OK;
}

/* A run of a few rows is never sure, however well they fit. But were there no run, the column at
 * that offset could still be the row's partner, as any other could. */
static float chance_as_lone_move(const cg_match *m, float own_score, float score)
{
    const cg_calibration *c = m->calibration;
    const double best = fmaxf(own_score, score);
    const double stays =
        isnan(own_score)
            ? 0
            : cg_odds_of_right(&c->shares, cg_confirmation_of(c, &c->shares, own_score, best));
    const double moves = exp(cg_log_ratio(c, score, best)) / (double)m->data->rows;
    return (float)(moves / (moves + stays + 1));
}

static bool write_listing(const window *w, int64_t row)
{
    const int64_t i = row - w->first;
    const int64_t k = likely_offset(w, i);
    const float score = w->scores[i * MOST_OFFSETS + k];
    cg_pair *pair = &w->match->pairs[row];
    const int32_t before = pair->listed;
    pair->listed = isnan(score) ? -1 : (int32_t)(row + w->offsets[k]);
    pair->in_order = w->posterior[i * MOST_OFFSETS + k];
    if (cg_is_slipped(pair, row))
        pair->in_order += (1 - pair->in_order) *
                          chance_as_lone_move(w->match, w->scores[i * MOST_OFFSETS], score);
    pair->score = score;
    return pair->listed != before;
}

static int64_t offset_before(const cg_match *m, int64_t row)
{
    while (--row >= 0)
        if (m->pairs[row].listed >= 0)
            return m->pairs[row].listed - row;
    return 0;
}

static corregen_status list_pairs(window *w, const cg_hints *hints, bool *changed,
                                  cg_arena *scratch)
{
    const int64_t rows = w->match->data->rows;
    const int64_t most = cg_min(rows, WINDOW + 2 * MARGIN);
    w->numbers = CG_NEW(scratch, int32_t, most);
    w->folds = CG_NEW(scratch, uint8_t, most);
    w->columns = CG_NEW_TABLE(scratch, int32_t, most, MOST_OFFSETS);
    w->fresh = CG_NEW_TABLE(scratch, float, most, MOST_OFFSETS);
    w->scores = CG_NEW_TABLE(scratch, float, most, MOST_OFFSETS);
    w->posterior = CG_NEW_TABLE(scratch, float, most, MOST_OFFSETS);
    w->forward = CG_NEW_TABLE(scratch, float, most, (int64_t)MOST_OFFSETS *CLARITIES);
    CG_TRY(cg_arena_status(scratch));
    memcpy(w->sides, w->match->scoring.sides, sizeof w->sides);
    bool carried = false; /* the last window's offset may go on */
    for (int64_t first = 0; first < rows; first += WINDOW) {
        const int64_t end = cg_min(rows, first + WINDOW);
        w->first = cg_max(0, first - MARGIN);
        w->rows = cg_min(rows, end + MARGIN) - w->first;
        w->entry = offset_before(w->match, w->first);
        bool due = hints->tried < 0 || carried;
        for (int64_t h = cg_max(0, hints->tried); h < hints->count; h++)
            due |= meets(w, &hints->items[h]);
        if (due)
            CG_TRY(solve_window(w, hints, scratch));
        carried = false;
        for (int64_t row = first; due && row < end; row++)
            carried |= write_listing(w, row);
        *changed |= carried;
    }
    return CORREGEN_OK;
}

corregen_status cg_list_pairs(const cg_match *match, cg_hints *hints, bool *changed)
{
    cg_arena scratch = cg_arena_like(match->scoring.memory);
    CG_TRY(cg_arena_release(&scratch,
                            list_pairs(&(window){.match = match}, hints, changed, &scratch)));
    hints->tried = hints->count;
    return CORREGEN_OK;
}
