/* The map gets a fair sample, in at most a third of the room. The rest of the room goes to the
 * suspects, and what they leave to random others. */
#include "report/selection.h"

#include "report/budget.h"
#include "report/notes.h"

#include <math.h>

enum {
    /* So that a small cluster or a few suspects are not missed by chance. */
    LEAST_MAPPED_PER_CLUSTER = 15,
    FEW_SUSPECTS = 500,

    /* The most that the numbers of a sample take in samples.c, suspects.c, map.c and labels.c. */
    BYTES_PER_PAIR = 7,
    BYTES_PER_SUSPECT = 84,
    BYTES_FOR_FAULT = 9,
    BYTES_IF_CLUSTERED = 20 + 5 * CORREGEN_MAX_LEVELS + 5 * NEIGHBORS_SHOWN,
    BYTES_IF_MAPPED = 12
};

typedef enum role {
    LEFT_OUT,
    MAPPED,
    LISTED
} role;

typedef struct ranked_row {
    int32_t row;
    float urgency; /* above 0 for a suspect */
} ranked_row;

typedef struct chooser {
    const report_sources *sources;
    guint8 *roles;
    int64_t bytes;
    int64_t mapped;
} chooser;

/* Repairs come first, the surest leading, and then the other wrong pairs, the worst leading. */
static float urgency(const findings *found, int64_t row)
{
    float most = 0;
    for (int32_t view = 1; view < found->views; view++) {
        pair_audit pair = findings_pair(found, row, view);
        if (pair.finding == CORREGEN_PAIR_MOVED)
            most = fmaxf(most, 3 + pair.partner_probability);
        else if (pair.finding == CORREGEN_PAIR_DUPLICATE || pair.finding == CORREGEN_PAIR_WRONG)
            most = fmaxf(most, 2 - pair.match_probability);
    }
    return most;
}

static ranked_row *shuffled_rows(const findings *found)
{
    ranked_row *order = g_new0(ranked_row, found->rows);
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    for (int64_t row = 0; row < found->rows; row++) {
        int64_t place = (int64_t)(g_rand_double(random) * (double)(row + 1));
        order[row] = order[place];
        order[place] = (ranked_row){(int32_t)row, urgency(found, row)};
    }
    return order;
}

static int64_t suspect_bytes(const report_sources *sources, int64_t row, int32_t view)
{
    const pair_audit pair = findings_pair(sources->found, row, view);
    const int64_t others[] = {pair.partner, pair.related == pair.partner ? -1 : pair.related,
                              findings_rival(sources->found, row, view).row};
    int64_t bytes = BYTES_PER_SUSPECT;
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        bytes += others[i] < 0 ? 0 : described_bytes(sources, sources->partners, others[i]);
    return is_accused(pair.finding) ? bytes : 0;
}

static int64_t sample_bytes(const report_sources *sources, int64_t row)
{
    int64_t bytes = described_bytes(sources, sources->input, row) + BYTES_FOR_FAULT +
                    (sources->clusters > 0 ? BYTES_IF_CLUSTERED : 0);
    for (int32_t view = 1; view < sources->found->views; view++)
        bytes += BYTES_PER_PAIR + suspect_bytes(sources, row, view);
    return bytes;
}

static bool take(chooser *choice, int64_t row, role given, int64_t room)
{
    if (choice->roles[row] != LEFT_OUT)
        return false;
    int64_t bytes = sample_bytes(choice->sources, row) + (given == MAPPED ? BYTES_IF_MAPPED : 0);
    if (choice->bytes + bytes > room)
        return false;
    choice->bytes += bytes;
    choice->roles[row] = (guint8)given;
    return true;
}

static void take_for_map(chooser *choice, int64_t row)
{
    if (choice->mapped < MOST_MAPPED && choice->sources->found->results.cluster[row] >= 0)
        choice->mapped += take(choice, row, MAPPED, SAMPLE_BYTES / 3);
}

static void fill_map(chooser *choice, const ranked_row *order)
{
    const findings *found = choice->sources->found;
    int64_t suspects = 0;
    for (int64_t i = 0; i < found->rows; i++)
        suspects += order[i].urgency > 0;

    int64_t least = MIN(LEAST_MAPPED_PER_CLUSTER, MOST_MAPPED / choice->sources->clusters);
    g_autofree int64_t *seen = g_new0(int64_t, choice->sources->clusters);
    for (int64_t i = 0; i < found->rows; i++) {
        int32_t cluster = found->results.cluster[order[i].row];
        if ((cluster >= 0 && seen[cluster]++ < least) ||
            (suspects <= FEW_SUSPECTS && order[i].urgency > 0))
            take_for_map(choice, order[i].row);
    }
    for (int64_t i = 0; i < found->rows; i++)
        take_for_map(choice, order[i].row);
}

static int most_urgent_first(const void *a, const void *b, void *unused)
{
    (void)unused;
    float first = ((const ranked_row *)a)->urgency;
    float second = ((const ranked_row *)b)->urgency;
    return (first < second) - (first > second);
}

selection select_samples(const report_sources *sources)
{
    int64_t rows = sources->found->rows;
    g_autofree guint8 *roles = g_new0(guint8, rows);
    g_autofree ranked_row *order = shuffled_rows(sources->found);
    chooser choice = {.sources = sources, .roles = roles};
    if (sources->clusters > 0)
        fill_map(&choice, order);

    int64_t suspects = 0;
    for (int64_t i = 0; i < rows; i++)
        if (order[i].urgency > 0) {
            const ranked_row suspect = order[i];
            order[i] = order[suspects];
            order[suspects++] = suspect;
        }
    g_qsort_with_data(order, (gint)suspects, sizeof *order, most_urgent_first, NULL);
    int64_t count = choice.mapped;
    for (int64_t i = 0; i < rows; i++) {
        if (roles[order[i].row] == MAPPED)
            continue;
        if (!take(&choice, order[i].row, LISTED, SAMPLE_BYTES))
            break;
        count++;
    }

    selection chosen = {.rows = g_new(int64_t, count), .mapped = choice.mapped};
    for (role wanted = MAPPED; wanted <= LISTED; wanted++)
        for (int64_t row = 0; row < rows; row++)
            if (roles[row] == wanted)
                chosen.rows[chosen.count++] = row;
    return chosen;
}

void selection_clear(selection *chosen)
{
    g_free(chosen->rows);
}
