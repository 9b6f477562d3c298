/* The columns that set each cluster apart, by Cohen's d between its rows and all others:
 *
 *     d = (mean inside - mean outside) / sqrt((squares inside + squares outside) / (rows - 2)).
 *
 * Either sign counts, except in sparse amounts such as genes or words. There a cluster is low in
 * all the other clusters' markers, which would crowd out its own and say nothing of what it is.
 *
 * With batches, each is compared by itself. Its means count by rows inside * rows outside / rows,
 * and it costs two degrees of freedom. One pass over a view gathers all the moments. */
#include "core/abi.h"
#include "core/error.h"
#include "core/matrix.h"
#include "core/numbers.h"
#include "data/mask.h"
#include "data/moments.h"
#include "kernels/device.h"

#include <math.h>

/* A column that is constant on both sides would have an infinite effect. */
#define LARGEST_EFFECT 1e6

typedef struct marker {
    int64_t feature;
    double effect;
    double mean_inside;
    double mean_outside;
} marker;

typedef struct tally {
    cg_moments entries; /* that are not zero */
    double missing;
} tally;

/* Of a cluster and a column, summed over the batches. */
typedef struct contrast {
    double weight;
    double mean_inside;
    double mean_outside;
    double squares;
    double freedom;
} contrast;

typedef struct search {
    cg_device device;
    const corregen_data *data;
    const int32_t *cluster;
    int32_t clusters;
    const int32_t *finding;
    corregen_markers wanted;
    cg_listing batches;

    /* Of the view in hand. */
    int view;
    cg_entries row;
    int64_t cells; /* in the rows that count */
    int64_t entries;
    bool has_negatives;
    contrast *contrasts; /* clusters x columns */
    double *sizes;       /* of the clusters, in the batch in hand */
    tally *tallies;      /* likewise, clusters x columns */
    cg_moments *later;   /* of one column: entry c joins the clusters from c on */
    int64_t kept;        /* markers for each cluster */
    marker *markers;     /* clusters x kept, strongest first */
} search;

/* A cluster describes view 0's row, so a wrong pair spoils only the other view's. */
static bool row_counts(const search *s, int64_t row)
{
    const int32_t finding =
        s->finding ? s->finding[row * s->data->views + s->view] : CORREGEN_PAIR_RIGHT;
    return s->cluster[row] >= 0 && cg_has_view(s->data->presence[row], s->view) &&
           finding != CORREGEN_PAIR_MOVED && finding != CORREGEN_PAIR_DUPLICATE &&
           finding != CORREGEN_PAIR_WRONG;
}

static void tally_row(search *s, const corregen_matrix *matrix, int64_t place, int32_t cluster)
{
    tally *tallies = s->tallies + cluster * matrix->columns;
    const int64_t count = cg_matrix_read_entries(matrix, place, s->row.columns, s->row.values);
    s->sizes[cluster]++;
    s->cells += matrix->columns;
    s->entries += count;
    for (int64_t i = 0; i < count; i++) {
        s->has_negatives |= s->row.values[i] < 0;
        if (isnan(s->row.values[i]))
            tallies[s->row.columns[i]].missing++;
        else
            cg_moments_add(&tallies[s->row.columns[i]].entries, s->row.values[i]);
    }
}

static corregen_status tally_batch(search *s, int32_t batch)
{
    const int64_t all = s->data->rows;
    const int64_t end = s->batches.starts[batch + 1];
    memset(s->sizes, 0, (size_t)s->clusters * sizeof *s->sizes);
    memset(s->tallies, 0, (size_t)(s->clusters * s->data->columns[s->view]) * sizeof *s->tallies);
    for (int64_t next = s->batches.starts[batch]; next < end;) {
        CG_TRY(cg_progress(&s->device, s->view * all + next, s->data->views * all));
        int64_t numbers[CG_READ_ROWS];
        int64_t places[CG_READ_ROWS];
        int64_t count = 0;
        for (; next < end && count < CG_READ_ROWS; next++)
            if (row_counts(s, s->batches.rows[next]))
                numbers[count++] = s->batches.rows[next];
        cg_rows rows;
        CG_TRY(cg_data_read(s->data, s->view, numbers, count, places, &rows));
        for (int64_t i = 0; i < count; i++)
            tally_row(s, &rows.matrix, places[i], s->cluster[numbers[i]]);
    }
    return CORREGEN_OK;
}

static cg_moments moments_of(const search *s, int32_t cluster, int64_t column)
{
    const tally *t = &s->tallies[cluster * s->data->columns[s->view] + column];
    return cg_moments_with_zeros(t->entries, s->sizes[cluster] - t->missing);
}

static void add_contrast(contrast *sum, cg_moments inside, cg_moments outside)
{
    if (inside.count == 0 || outside.count == 0)
        return;
    const double weight = inside.count * outside.count / (inside.count + outside.count);
    sum->weight += weight;
    sum->mean_inside += weight / sum->weight * (inside.mean - sum->mean_inside);
    sum->mean_outside += weight / sum->weight * (outside.mean - sum->mean_outside);
    sum->squares += inside.squares + outside.squares;
    sum->freedom += inside.count + outside.count - 2;
}

static void compare_column(const search *s, int64_t column)
{
    for (int32_t c = s->clusters - 1; c >= 0; c--)
        s->later[c] = cg_moments_join(moments_of(s, c, column), s->later[c + 1]);
    cg_moments earlier = {0};
    for (int32_t c = 0; c < s->clusters; c++) {
        const cg_moments inside = moments_of(s, c, column);
        add_contrast(&s->contrasts[c * s->data->columns[s->view] + column], inside,
                     cg_moments_join(earlier, s->later[c + 1]));
        earlier = cg_moments_join(earlier, inside);
    }
}

/* 0 where there is nothing to compare. */
static double cohens_d(const contrast *c)
{
    const double gap = c->mean_inside - c->mean_outside;
    if (c->freedom == 0 || gap == 0)
        return 0;
    return gap / fmax(sqrt(c->squares / c->freedom), fabs(gap) / LARGEST_EFFECT);
}

/* Of equal effects, the earlier column stays first. */
static void keep_if_strong(marker *list, int64_t length, marker candidate)
{
    int64_t place = length;
    for (; place > 0 && fabs(candidate.effect) > fabs(list[place - 1].effect); place--)
        if (place < length)
            list[place] = list[place - 1];
    if (place < length)
        list[place] = candidate;
}

static void rank_column(const search *s, int64_t column)
{
    const bool only_raised = !s->has_negatives && 2 * s->entries < s->cells;
    for (int32_t cluster = 0; cluster < s->clusters; cluster++) {
        const contrast *c = &s->contrasts[cluster * s->data->columns[s->view] + column];
        const marker candidate = {column, cohens_d(c), c->mean_inside, c->mean_outside};
        if (candidate.effect > 0 || !only_raised)
            keep_if_strong(s->markers + cluster * s->kept, s->kept, candidate);
    }
}

static void write_markers(const search *s, int32_t cluster)
{
    const corregen_markers *out = &s->wanted;
    const marker *list = s->markers + cluster * s->kept;
    for (int64_t i = 0; i < out->count; i++) {
        const marker m = i < s->kept && list[i].effect != 0 ? list[i] : (marker){-1, NAN, NAN, NAN};
        const int64_t at = ((int64_t)cluster * s->data->views + s->view) * out->count + i;
        if (out->feature)
            out->feature[at] = m.feature;
        if (out->effect)
            out->effect[at] = m.effect;
        if (out->mean_inside)
            out->mean_inside[at] = m.mean_inside;
        if (out->mean_outside)
            out->mean_outside[at] = m.mean_outside;
    }
}

static corregen_status search_view(search *s, cg_arena *arena)
{
    const int64_t columns = s->data->columns[s->view];
    s->cells = s->entries = 0;
    s->has_negatives = false;
    s->kept = cg_min(s->wanted.count, columns);
    s->row = (cg_entries){CG_NEW(arena, int32_t, columns), CG_NEW(arena, double, columns), 0};
    s->sizes = CG_NEW(arena, double, s->clusters);
    s->tallies = CG_NEW_TABLE(arena, tally, s->clusters, columns);
    s->contrasts = CG_NEW_TABLE(arena, contrast, s->clusters, columns);
    s->later = CG_NEW(arena, cg_moments, s->clusters + 1);
    s->markers = CG_NEW_TABLE(arena, marker, s->clusters, s->kept);
    CG_TRY(cg_arena_status(arena));
    for (int32_t batch = 0; batch <= s->data->batches.count; batch++) {
        CG_TRY(tally_batch(s, batch));
        for (int64_t column = 0; column < columns; column++)
            compare_column(s, column);
    }
    for (int64_t column = 0; column < columns; column++)
        rank_column(s, column);
    for (int32_t cluster = 0; cluster < s->clusters; cluster++)
        write_markers(s, cluster);
    return CORREGEN_OK;
}

static corregen_status search_views(search *s, const cg_settings *settings, cg_arena *arena)
{
    CG_TRY(cg_device_init_without_blas(&s->device, settings));
    s->device = cg_device_in_stage(&s->device, "markers");
    CG_TRY(cg_mask_shard(s->data, settings, arena, &s->data));
    CG_TRY(cg_list_by_code(s->data->batches.of_row, s->data->rows, s->data->batches.count, arena,
                           &s->batches));
    for (s->view = 0; s->view < s->data->views; s->view++) {
        cg_arena scratch = cg_arena_like(arena);
        CG_TRY(cg_arena_release(&scratch, search_view(s, &scratch)));
    }
    return CORREGEN_OK;
}

corregen_status corregen_markers_find(const corregen_data *data, const int32_t *cluster,
                                      int32_t clusters, const int32_t *finding,
                                      const corregen_settings *settings,
                                      const corregen_markers *markers)
{
    CG_TRY(cg_data_check_readable(data));
    CG_REQUIRE(cluster);
    CG_TRY(cg_check_count(clusters, 1, CORREGEN_MAX_CLUSTERS, "clusters"));
    search s = {.data = data, .cluster = cluster, .clusters = clusters, .finding = finding};
    CG_TRY(CG_IMPORT(&s.wanted, markers));
    CG_TRY(cg_check_count(s.wanted.count, 1, CORREGEN_MAX_COLUMNS, "the count of markers"));
    CG_TRY(cg_check_codes(cluster, data->rows, clusters, "cluster"));
    const cg_settings values = cg_settings_values(settings);
    cg_arena arena = cg_arena_like(&data->arena);
    return cg_arena_release(&arena, search_views(&s, &values, &arena));
}
