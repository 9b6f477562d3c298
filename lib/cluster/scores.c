/* Agreement between clusters and classes. Counts of pairs are doubles: they outgrow 32 bits at
 * 100,000 rows, and their products 64 bits soon after. */
#include "cluster/matching.h"
#include "core/abi.h"
#include "core/error.h"
#include "core/numbers.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* The distinct labels of one side, in rising order, and how often each occurs. */
typedef struct tally {
    int32_t *names;
    int32_t *sizes;
    int64_t count;
} tally;

static int64_t place_of(const tally *t, int32_t name)
{
    int64_t low = 0;
    for (int64_t high = t->count; low < high;) {
        const int64_t middle = (low + high) / 2;
        if (t->names[middle] < name)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static corregen_status count_labels(const int32_t *labels, int64_t rows, const char *what,
                                    cg_arena *arena, tally *t)
{
    t->count = 0;
    t->names = CG_NEW(arena, int32_t, CORREGEN_MAX_CLUSTERS);
    t->sizes = CG_NEW(arena, int32_t, CORREGEN_MAX_CLUSTERS);
    CG_TRY(cg_arena_status(arena));
    for (int64_t i = 0; i < rows; i++) {
        const int64_t at = place_of(t, labels[i]);
        if (at < t->count && t->names[at] == labels[i])
            continue;
        if (t->count == CORREGEN_MAX_CLUSTERS)
            return CG_FAIL(CORREGEN_ERROR_LIMIT, "there are more than %d %s", CORREGEN_MAX_CLUSTERS,
                           what);
        memmove(t->names + at + 1, t->names + at, (size_t)(t->count++ - at) * sizeof *t->names);
        t->names[at] = labels[i];
    }
    for (int64_t i = 0; i < rows; i++)
        t->sizes[place_of(t, labels[i])]++;
    return CORREGEN_OK;
}

static double pairs_within(const int32_t *sizes, int64_t count)
{
    double pairs = 0;
    for (int64_t i = 0; i < count; i++)
        pairs += (double)sizes[i] * (sizes[i] - 1) / 2;
    return pairs;
}

static double entropy(const int32_t *sizes, int64_t count, double rows)
{
    double total = 0;
    for (int64_t i = 0; i < count; i++)
        if (sizes[i] > 0)
            total -= sizes[i] / rows * log(sizes[i] / rows);
    return total;
}

static void score_table(const int32_t *table, int64_t cells, const tally *classes,
                        const tally *clusters, double rows, corregen_scores *scores)
{
    const double entropies = entropy(classes->sizes, classes->count, rows) +
                             entropy(clusters->sizes, clusters->count, rows);
    const double information = fmax(0, entropies - entropy(table, cells, rows));
    scores->nmi = entropies > 0 ? fmin(1, 2 * information / entropies) : 1;

    const double both = pairs_within(table, cells);
    const double in_class = pairs_within(classes->sizes, classes->count);
    const double in_cluster = pairs_within(clusters->sizes, clusters->count);
    if (both == in_class && both == in_cluster) {
        scores->ari = 1;
    } else {
        const double expected = in_class * in_cluster / (rows * (rows - 1) / 2);
        scores->ari = (both - expected) / ((in_class + in_cluster) / 2 - expected);
    }
    scores->fowlkes_mallows = both > 0 ? both / sqrt(in_class * in_cluster) : 0;

    scores->cmr = 1;
    for (int64_t c = 0; c < classes->count; c++)
        scores->cmr -= 1.0 / classes->sizes[c] / (double)classes->count;
}

static corregen_status score(const int32_t *classes, const int32_t *clusters, int64_t rows,
                             cg_arena *arena, corregen_scores *scores)
{
    tally by_class;
    tally by_cluster;
    CG_TRY(count_labels(classes, rows, "classes", arena, &by_class));
    CG_TRY(count_labels(clusters, rows, "clusters", arena, &by_cluster));
    const int64_t size = cg_max(by_class.count, by_cluster.count);
    int32_t *table = CG_NEW_TABLE(arena, int32_t, size, size);
    int32_t *matches = CG_NEW(arena, int32_t, size);
    CG_TRY(cg_arena_status(arena));
    for (int64_t i = 0; i < rows; i++)
        table[place_of(&by_class, classes[i]) * size + place_of(&by_cluster, clusters[i])]++;
    CG_TRY(cg_best_matching(table, size, arena, matches));
    int64_t matched = 0;
    for (int64_t c = 0; c < size; c++)
        matched += table[c * size + matches[c]];
    scores->accuracy = (double)matched / (double)rows;
    score_table(table, size * size, &by_class, &by_cluster, (double)rows, scores);
    return CORREGEN_OK;
}

corregen_status corregen_score_clusters(const int32_t *classes, const int32_t *clusters,
                                        int64_t rows, const corregen_allocator *allocator,
                                        corregen_scores *scores)
{
    CG_REQUIRE(classes);
    CG_REQUIRE(clusters);
    CG_TRY(cg_check_count(rows, 1, CORREGEN_MAX_ROWS, "rows"));
    cg_arena arena;
    CG_TRY(cg_arena_init(&arena, allocator));
    corregen_scores result = {0};
    CG_TRY(cg_arena_release(&arena, score(classes, clusters, rows, &arena, &result)));
    return CG_EXPORT(scores, &result);
}

corregen_status corregen_score_partners(const int32_t *classes, const int32_t *partner_classes,
                                        const int64_t *partners, int64_t stride, int64_t rows,
                                        double *car)
{
    CG_REQUIRE(classes);
    CG_REQUIRE(partner_classes);
    CG_REQUIRE(partners);
    CG_REQUIRE(car);
    CG_TRY(cg_check_count(rows, 1, CORREGEN_MAX_ROWS, "rows"));
    CG_TRY(cg_check_count(stride, 1, INT32_MAX, "stride"));
    int64_t paired = 0;
    int64_t agreeing = 0;
    for (int64_t i = 0; i < rows; i++) {
        const int64_t partner = partners[i * stride];
        if (partner < -1 || partner >= rows)
            return CG_FAIL(CORREGEN_ERROR_ARGUMENT,
                           "the partner of row %" PRId64 " is %" PRId64 ", which is no row", i,
                           partner);
        paired += partner >= 0;
        agreeing += partner >= 0 && classes[i] == partner_classes[partner];
    }
    *car = paired > 0 ? (double)agreeing / (double)paired : NAN;
    return CORREGEN_OK;
}

typedef struct ranked {
    float value;
    bool positive;
} ranked;

static int by_value(const void *left, const void *right)
{
    const float a = ((const ranked *)left)->value;
    const float b = ((const ranked *)right)->value;
    return (a > b) - (a < b);
}

/* The chance that a positive lies above a negative, with ties counting half. */
static double area_under_curve(ranked *items, int64_t count)
{
    qsort(items, (size_t)count, sizeof *items, by_value);
    double seen[2] = {0};
    double wins = 0;
    for (int64_t first = 0, end = 0; first < count; first = end) {
        double tied[2] = {0};
        for (; end < count && items[end].value == items[first].value; end++)
            tied[items[end].positive]++;
        wins += tied[true] * (seen[false] + tied[false] / 2);
        seen[false] += tied[false];
        seen[true] += tied[true];
    }
    return seen[false] > 0 && seen[true] > 0 ? wins / (seen[false] * seen[true]) : NAN;
}

corregen_status corregen_score_auc(const float *values, int64_t stride, const uint8_t *positive,
                                   int64_t rows, const corregen_allocator *allocator, double *auc)
{
    CG_REQUIRE(values);
    CG_REQUIRE(positive);
    CG_REQUIRE(auc);
    CG_TRY(cg_check_count(rows, 1, CORREGEN_MAX_ROWS, "rows"));
    CG_TRY(cg_check_count(stride, 1, INT32_MAX, "stride"));
    cg_arena arena;
    CG_TRY(cg_arena_init(&arena, allocator));
    ranked *items = CG_NEW(&arena, ranked, rows);
    CG_TRY(cg_arena_status(&arena));
    int64_t count = 0;
    for (int64_t i = 0; i < rows; i++)
        if (!isnan(values[i * stride]))
            items[count++] = (ranked){values[i * stride], positive[i] != 0};
    *auc = area_under_curve(items, count);
    cg_arena_free(&arena);
    return CORREGEN_OK;
}
