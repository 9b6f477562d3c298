/* Which rows of the tables are the same sample: by id where there are ids, else by place. */
#include "core/error.h"
#include "core/random.h"
#include "tables/ids.h"

#include <inttypes.h>

struct corregen_join {
    cg_arena arena;
    int64_t rows;
    int64_t *sources[CG_MAX_TABLES];
};

/* Where a sample was first seen. */
typedef struct sample {
    int32_t table;
    int32_t row;
} sample;

typedef struct joining {
    corregen_join *join;
    const corregen_listener *listener;
    cg_table tables[CG_MAX_TABLES];
    int table_count;
    int views;
    const cg_table *anchor; /* the first view that has ids, or NULL */
    sample *samples;
    int32_t *slots; /* a hash table of the samples' numbers plus one */
    uint64_t slot_mask;
} joining;

static const char *label_of(const joining *j, int table)
{
    return j->tables[table].given.label;
}

static const char *key_of(const cg_table *table, int64_t row)
{
    return (table->given.keys ? table->given.keys : table->given.ids)[row];
}

static const char *id_of(const joining *j, int64_t number)
{
    return j->tables[j->samples[number].table].given.ids[j->samples[number].row];
}

/* ---- Before the ids are compared ---- */

static corregen_status check_ids(joining *j)
{
    for (int t = 0; t < j->table_count; t++) {
        cg_table *table = &j->tables[t];
        if (table->matrix.rows == 0)
            return CG_FAIL(CORREGEN_ERROR_DATA, "%s has no rows", table->given.label);
        CG_TRY(cg_check_names(table->given.ids, table->matrix.rows, "row"));
        CG_TRY(cg_check_names(table->given.keys, table->matrix.rows, "row"));
        if (!j->anchor && t < j->views && table->given.ids)
            j->anchor = table;
        if (t < j->views || !table->given.ids)
            continue;
        const bool counts_rows = cg_ids_count_rows(table);
        if (!j->anchor && !counts_rows)
            CG_TRY(cg_warn(j->listener, CORREGEN_WARNING_NO_IDS, t,
                           "%s has ids but the views have none, so its rows were taken in order",
                           table->given.label));
        /* Labels that were saved with the row numbers of pandas or R, beside views with names. */
        if (!j->anchor || (counts_rows && !cg_id_is_number(j->anchor->given.ids[0])))
            table->given.ids = NULL;
    }
    return CORREGEN_OK;
}

static bool is_in_given_order(const cg_table *table)
{
    return !table->given.ids || cg_ids_count_rows(table);
}

static corregen_status check_table(const joining *j, int t)
{
    const cg_table *table = &j->tables[t];
    const cg_table *leader = j->anchor ? j->anchor : j->tables;
    for (const cg_table *earlier = j->tables; earlier < table; earlier++) {
        if (earlier->given.ids && table->given.ids)
            CG_TRY(cg_check_same_counting(earlier, table));
        if (t < j->views && is_in_given_order(earlier) && is_in_given_order(table))
            CG_TRY(cg_check_hidden_ids(earlier, table, &j->join->arena));
    }
    if (table->given.ids)
        return CORREGEN_OK;
    if (table->matrix.rows != leader->matrix.rows)
        return CG_FAIL(CORREGEN_ERROR_DATA,
                       "the row counts differ: %s has %" PRId64 " rows and %s has %" PRId64,
                       leader->given.label, leader->matrix.rows, table->given.label,
                       table->matrix.rows);
    if (t >= j->views || is_in_given_order(leader))
        return CORREGEN_OK;
    return cg_warn(j->listener, CORREGEN_WARNING_NO_IDS, t,
                   "%s has no ids, so its rows were taken in the order of %s", table->given.label,
                   leader->given.label);
}

static bool all_list_the_same_ids(const joining *j)
{
    for (const cg_table *table = j->tables; table < j->tables + j->table_count; table++) {
        if (table->matrix.rows != j->join->rows)
            return false;
        for (int64_t row = 0; table->given.ids && row < table->matrix.rows; row++)
            if (strcmp(key_of(table, row), key_of(j->anchor, row)) != 0)
                return false;
    }
    return true;
}

/* ---- Matching ---- */

static int32_t *slot_of(const joining *j, const char *key)
{
    uint64_t hash = 0;
    for (const char *c = key; *c; c++)
        hash = cg_mix(hash + (uint8_t)*c);
    for (;; hash++) {
        int32_t *slot = &j->slots[hash & j->slot_mask];
        if (*slot == 0)
            return slot;
        const sample *seen = &j->samples[*slot - 1];
        if (strcmp(key_of(&j->tables[seen->table], seen->row), key) == 0)
            return slot;
    }
}

static corregen_status list_samples(joining *j, cg_arena *scratch)
{
    int64_t most = 0;
    for (int v = 0; v < j->views; v++)
        most += j->tables[v].given.ids ? j->tables[v].matrix.rows : 0;
    while (j->slot_mask < (uint64_t)(most + most / 2))
        j->slot_mask = 2 * j->slot_mask + 1;
    j->samples = CG_NEW(scratch, sample, most);
    j->slots = CG_NEW(scratch, int32_t, (int64_t)j->slot_mask + 1);
    CG_TRY(cg_arena_status(scratch));
    int32_t count = 0;
    for (int v = 0; v < j->views; v++)
        for (int32_t row = 0; j->tables[v].given.ids && row < j->tables[v].matrix.rows; row++) {
            int32_t *slot = slot_of(j, key_of(&j->tables[v], row));
            if (*slot != 0)
                continue;
            CG_TRY(cg_check_count(count + 1, 1, CORREGEN_MAX_ROWS, "the number of samples"));
            j->samples[count] = (sample){v, row};
            *slot = ++count;
        }
    j->join->rows = count;
    return CORREGEN_OK;
}

/* The anchor's samples come first, so a table without ids has those. */
static corregen_status place_rows(const joining *j, int t)
{
    const cg_table *table = &j->tables[t];
    int64_t *sources = j->join->sources[t] = CG_NEW(&j->join->arena, int64_t, j->join->rows);
    CG_TRY(cg_arena_status(&j->join->arena));
    memset(sources, -1, (size_t)j->join->rows * sizeof *sources);
    for (int64_t row = 0; row < table->matrix.rows; row++) {
        const int64_t number = table->given.ids ? *slot_of(j, key_of(table, row)) - 1 : row;
        if (number < 0 || number >= j->join->rows)
            continue;
        if (sources[number] >= 0)
            return CG_FAIL(CORREGEN_ERROR_DATA, "%s has the id \"%.40s\" twice", table->given.label,
                           id_of(j, number));
        sources[number] = row;
    }
    return CORREGEN_OK;
}

static bool is_in_another_view(const joining *j, int t, int64_t number)
{
    for (int v = 0; v < j->views; v++)
        if (v != t && j->join->sources[v][number] >= 0)
            return true;
    return false;
}

static corregen_status check_overlap(const joining *j, int t)
{
    bool is_shared = j->views == 1 && t == 0;
    int64_t lacking = 0;
    const char *example = "";
    for (int64_t number = j->join->rows - 1; number >= 0; number--)
        if (j->join->sources[t][number] >= 0) {
            is_shared = is_shared || is_in_another_view(j, t, number);
        } else {
            lacking++;
            example = id_of(j, number);
        }
    if (!is_shared)
        return CG_FAIL(CORREGEN_ERROR_DATA,
                       "%s shares no id with %s: it has \"%.40s\" but not \"%.40s\"",
                       label_of(j, t), label_of(j, t == 0), j->tables[t].given.ids[0], example);
    if (lacking == 0)
        return CORREGEN_OK;
    return cg_warn(j->listener, CORREGEN_WARNING_LACKING_IDS, t,
                   "%s lacks %" PRId64 " of the %" PRId64 " ids, such as \"%.40s\"", label_of(j, t),
                   lacking, j->join->rows, example);
}

static bool keeps_its_rows(const joining *j, int t)
{
    for (int64_t number = 0; number < j->join->rows; number++)
        if (j->join->sources[t][number] != number)
            return false;
    return j->tables[t].matrix.rows == j->join->rows;
}

static corregen_status join_by_id(joining *j, cg_arena *scratch)
{
    CG_TRY(list_samples(j, scratch));
    for (int t = 0; t < j->table_count; t++)
        CG_TRY(place_rows(j, t));
    for (int t = 0; t < j->table_count; t++)
        if (j->tables[t].given.ids)
            CG_TRY(check_overlap(j, t));
    for (int t = 0; t < j->table_count; t++)
        if (keeps_its_rows(j, t))
            j->join->sources[t] = NULL;
    return CORREGEN_OK;
}

static corregen_status join_tables(joining *j, const corregen_table *const *tables)
{
    CG_TRY(cg_tables_import(j->tables, tables, j->table_count, CG_MAX_TABLES));
    CG_TRY(cg_check_count(j->views, 1, j->table_count, "the number of views"));
    CG_TRY(check_ids(j));
    for (int t = 0; t < j->table_count; t++)
        CG_TRY(check_table(j, t));
    j->join->rows = j->tables[0].matrix.rows;
    if (!j->anchor || all_list_the_same_ids(j))
        return CORREGEN_OK;
    cg_arena scratch = cg_arena_like(&j->join->arena);
    return cg_arena_release(&scratch, join_by_id(j, &scratch));
}

corregen_status corregen_join_create(const corregen_table *const *tables, int32_t table_count,
                                     int32_t views, const corregen_listener *listener,
                                     const corregen_allocator *allocator, corregen_join **join)
{
    CG_CLEAR_OUTPUT(join);
    corregen_status status = CORREGEN_OK;
    corregen_join *made = cg_handle_create(allocator, sizeof *made, &status);
    if (!made)
        return status;
    status =
        join_tables(&(joining){made, listener, .table_count = table_count, .views = views}, tables);
    *join = cg_handle_keep(made, status);
    return status;
}

void corregen_join_free(corregen_join *join)
{
    if (join)
        cg_arena_free(&join->arena);
}

int64_t corregen_join_rows(const corregen_join *join)
{
    return join ? join->rows : 0;
}

const int64_t *corregen_join_sources(const corregen_join *join, int32_t table)
{
    return join && table >= 0 && table < CG_MAX_TABLES ? join->sources[table] : NULL;
}
