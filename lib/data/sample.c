#include "data/sample.h"

#include "core/error.h"
#include "core/matrix.h"
#include "core/numbers.h"
#include "core/random.h"

corregen_status cg_sample_visit(const cg_sample *sample, int view, cg_row_visitor *visit,
                                void *context)
{
    for (int64_t first = 0; first < sample->count; first += CG_READ_ROWS) {
        int64_t places[CG_READ_ROWS];
        cg_rows rows;
        CG_TRY(cg_data_read(sample->data, view, sample->rows + first,
                            cg_min(CG_READ_ROWS, sample->count - first), places, &rows));
        for (int64_t i = 0; i < rows.count; i++)
            if (places[i] >= 0)
                visit(context, &rows.matrix, places[i]);
    }
    return CORREGEN_OK;
}

/* The rows that must be kept, in the whole group and in its lower ranks. */
typedef struct kept_counts {
    int64_t all;
    int64_t before;
} kept_counts;

/* Selection sampling over the whole group's usable rows, of which this process keeps its own. */
static void choose_rows(const corregen_data *data, const cg_kept_rows *kept, kept_counts counts,
                        uint64_t seed, int64_t *own_rows, cg_sample *sample)
{
    cg_random random = cg_random_stream(seed, CG_RANDOM_SAMPLE, 0);
    int64_t left = data->group_usable_rows - counts.all;
    int64_t wanted = sample->count - counts.all;
    for (int64_t i = counts.before; i < data->usable_rows_before; i++)
        wanted -= cg_random_below(&random, left--) < wanted;
    sample->first_own = sample->count - counts.all - wanted + counts.before;
    for (int64_t row = 0, next = 0; row < data->rows; row++) {
        if (next < kept->count && kept->rows[next] == row) {
            own_rows[sample->own_count++] = row;
            next++;
        } else if (data->presence[row] != 0 && cg_random_below(&random, left--) < wanted) {
            own_rows[sample->own_count++] = row;
            wanted--;
        }
    }
}

/* One view of the sample as CSR. Each process writes its members and leaves zeros for the others',
 * so a sum gathers them. float32 holds every column index exactly. */
typedef struct gathering {
    int32_t *row_columns;
    double *row_values;
    double *lengths; /* of the members that this process visits; one more, so that 0 is absent */
    int64_t next;    /* length or entry */
    int64_t end;
    float *columns;
    double *values;
} gathering;

static void measure_row(void *context, const corregen_matrix *matrix, int64_t row)
{
    gathering *g = context;
    g->lengths[g->next++] =
        1 + (double)cg_matrix_read_entries(matrix, row, g->row_columns, g->row_values);
}

static void copy_row(void *context, const corregen_matrix *matrix, int64_t row)
{
    gathering *g = context;
    const int64_t count = cg_matrix_read_entries(matrix, row, g->row_columns, g->row_values);
    for (int64_t i = 0; i < count && g->next < g->end; i++, g->next++) {
        g->columns[g->next] = (float)g->row_columns[i];
        g->values[g->next] = g->row_values[i];
    }
}

static corregen_status gather_starts(const cg_sample *own, const cg_sample *sample, int view,
                                     gathering *g, double *lengths, int64_t *starts,
                                     cg_presence *presence)
{
    const corregen_data *data = own->data;
    CG_TRY(cg_sample_visit(own, view, measure_row, g));
    for (int64_t i = 0, visited = 0; i < own->count; i++)
        if (cg_has_view(data->presence[own->rows[i]], view))
            lengths[sample->first_own + i] = g->lengths[visited++];
    CG_TRY(cg_group_sum(&data->group, lengths, sample->count, CORREGEN_FLOAT64));
    for (int64_t i = 0; i < sample->count; i++) {
        presence[i] |= (cg_presence)((lengths[i] > 0) << view);
        starts[i + 1] = starts[i] + cg_max(0, (int64_t)lengths[i] - 1);
    }
    return CORREGEN_OK;
}

static corregen_status gather_view(const cg_sample *own, const cg_sample *sample, int view,
                                   cg_arena *arena, corregen_data *copy)
{
    const corregen_group *group = &own->data->group;
    const int64_t columns = copy->columns[view];
    gathering g = {0};
    g.row_columns = CG_NEW(arena, int32_t, columns);
    g.row_values = CG_NEW(arena, double, columns);
    g.lengths = CG_NEW(arena, double, own->count);
    double *lengths = CG_NEW(arena, double, sample->count);
    int64_t *starts = CG_NEW(arena, int64_t, sample->count + 1);
    CG_TRY(cg_arena_status(arena));
    CG_TRY(gather_starts(own, sample, view, &g, lengths, starts, copy->presence));

    const int64_t entries = starts[sample->count];
    g.columns = CG_NEW(arena, float, entries);
    g.values = CG_NEW(arena, double, entries);
    int32_t *indices = CG_NEW(arena, int32_t, entries);
    CG_TRY(cg_arena_status(arena));
    g.next = starts[sample->first_own];
    g.end = starts[sample->first_own + own->count];
    CG_TRY(cg_sample_visit(own, view, copy_row, &g));
    CG_TRY(cg_group_sum(group, g.columns, entries, CORREGEN_FLOAT32));
    CG_TRY(cg_group_sum(group, g.values, entries, CORREGEN_FLOAT64));
    for (int64_t i = 0; i < entries; i++)
        indices[i] = (int32_t)g.columns[i];
    copy->matrices[view] = (corregen_matrix){.size = sizeof(corregen_matrix),
                                             .kind = CORREGEN_CSR,
                                             .type = CORREGEN_FLOAT64,
                                             .rows = sample->count,
                                             .columns = columns,
                                             .values = g.values,
                                             .row_starts = starts,
                                             .column_indices = indices,
                                             .missing_cells = 1};
    /* A source whose rows change between two reads would leave holes. */
    for (int64_t i = 0; i < sample->count; i++) {
        cg_row_summary summary;
        CG_TRY(cg_matrix_check_row(&copy->matrices[view], i, "the gathered sample", i, &summary));
    }
    return CORREGEN_OK;
}

static corregen_status gather_batches(const corregen_data *data, const cg_sample *sample,
                                      cg_arena *arena, cg_batches *batches)
{
    float *shared = CG_NEW(arena, float, sample->count);
    int32_t *of_row = CG_NEW(arena, int32_t, sample->count);
    CG_TRY(cg_arena_status(arena));
    for (int64_t i = 0; i < sample->own_count; i++)
        shared[sample->first_own + i] = (float)data->batches.of_row[sample->own_rows[i]];
    CG_TRY(cg_sample_share(sample, data, shared, 1));
    for (int64_t i = 0; i < sample->count; i++)
        of_row[i] = (int32_t)shared[i];
    *batches = data->batches;
    batches->of_row = of_row;
    return CORREGEN_OK;
}

static corregen_status gather(const corregen_data *data, cg_arena *arena, cg_sample *sample)
{
    corregen_data *copy = CG_NEW(arena, corregen_data, 1);
    cg_presence *presence = CG_NEW(arena, cg_presence, sample->count);
    int64_t *rows = CG_NEW(arena, int64_t, sample->count);
    CG_TRY(cg_arena_status(arena));
    *copy = (corregen_data){.views = data->views,
                            .rows = sample->count,
                            .in_memory = true,
                            .presence = presence,
                            .usable_rows = sample->count,
                            .group_usable_rows = data->group_usable_rows};
    memcpy(copy->columns, data->columns, sizeof copy->columns);
    const cg_sample own = {.data = data, .rows = sample->own_rows, .count = sample->own_count};
    for (int view = 0; view < data->views; view++)
        CG_TRY(gather_view(&own, sample, view, arena, copy));
    if (data->batches.count > 0)
        CG_TRY(gather_batches(data, sample, arena, &copy->batches));
    for (int64_t i = 0; i < sample->count; i++)
        rows[i] = i;
    sample->data = copy;
    sample->rows = rows;
    return CORREGEN_OK;
}

static corregen_status draw(const corregen_data *data, const cg_kept_rows *kept, kept_counts counts,
                            int64_t limit, uint64_t seed, cg_arena *arena, cg_sample *sample)
{
    CG_TRY(cg_data_check_readable(data));
    const int64_t count = cg_min(limit, data->group_usable_rows);
    if (count < 2)
        return CG_FAIL(CORREGEN_ERROR_DATA, "fitting needs at least two rows that have a view");
    int64_t *own_rows = CG_NEW(arena, int64_t, count);
    CG_TRY(cg_arena_status(arena));
    *sample = (cg_sample){.data = data, .rows = own_rows, .count = count, .own_rows = own_rows};
    choose_rows(data, kept, counts, seed, own_rows, sample);
    return data->group.ranks > 1 ? gather(data, arena, sample) : CORREGEN_OK;
}

corregen_status cg_sample_draw(const corregen_data *data, int64_t limit, uint64_t seed,
                               cg_arena *arena, cg_sample *sample)
{
    return draw(data, &(cg_kept_rows){0}, (kept_counts){0}, limit, seed, arena, sample);
}

/* `starts` has a zero for each rank and one more, and gets the counts of the ranks before. */
static corregen_status count_kept(const corregen_group *group, const cg_kept_rows *kept,
                                  double *starts)
{
    starts[group->rank + 1] = (double)kept->count;
    CG_TRY(cg_group_sum(group, starts + 1, group->ranks, CORREGEN_FLOAT64));
    for (int rank = 0; rank < group->ranks; rank++)
        starts[rank + 1] += starts[rank];
    return CORREGEN_OK;
}

corregen_status cg_sample_draw_with(const corregen_data *data, const cg_kept_rows *kept,
                                    int64_t limit, uint64_t seed, cg_arena *arena,
                                    cg_sample *sample)
{
    const corregen_group *group = &data->group;
    double *starts = CG_NEW(arena, double, group->ranks + 1);
    CG_TRY(cg_arena_status(arena));
    CG_TRY(count_kept(group, kept, starts));
    const kept_counts counts = {(int64_t)starts[group->ranks], (int64_t)starts[group->rank]};
    return draw(data, kept, counts, limit, seed, arena, sample);
}

corregen_status cg_sample_gather(const corregen_data *data, const cg_kept_rows *kept,
                                 double *starts, cg_arena *arena, cg_sample *sample)
{
    const corregen_group *group = &data->group;
    CG_TRY(count_kept(group, kept, starts));
    *sample = (cg_sample){.count = (int64_t)starts[group->ranks],
                          .own_rows = kept->rows,
                          .first_own = (int64_t)starts[group->rank],
                          .own_count = kept->count};
    return sample->count > 0 ? gather(data, arena, sample) : CORREGEN_OK;
}

corregen_status cg_sample_draw_evenly(const corregen_data *data, const cg_strata *strata,
                                      cg_arena *arena, cg_sample *sample)
{
    cg_presence *presence = CG_NEW(arena, cg_presence, data->rows);
    cg_random *streams = CG_NEW(arena, cg_random, strata->count);
    CG_TRY(cg_arena_status(arena));
    /* So that one code's draw does not depend on the others'. */
    for (int32_t code = 0; code < strata->count; code++)
        streams[code] = cg_random_stream(0, CG_RANDOM_SAMPLE, 1 + data->group.rank);
    for (int64_t row = 0; row < data->rows; row++)
        if (strata->codes[row] >= 0 && data->presence[row])
            strata->sizes[strata->codes[row]]++;
    CG_TRY(cg_group_sum(&data->group, strata->sizes, strata->count, CORREGEN_FLOAT64));
    for (int64_t row = 0; row < data->rows; row++) {
        const int32_t code = strata->codes[row];
        if (code >= 0 &&
            cg_random_uniform(&streams[code]) * strata->sizes[code] < (double)strata->quota)
            presence[row] = data->presence[row];
    }
    corregen_data *drawn = NULL;
    CG_TRY(cg_data_with_presence(data, presence, true, arena, &drawn));
    *sample = (cg_sample){.data = drawn};
    return drawn->group_usable_rows < 2 ? CORREGEN_OK
                                        : cg_sample_draw(drawn, INT64_MAX, 0, arena, sample);
}
