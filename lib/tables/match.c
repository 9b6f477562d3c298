/* Finding a fit's views and columns in new data. */
#include "core/error.h"
#include "core/text.h"
#include "tables/names.h"

#include <inttypes.h>
#include <stdlib.h>

/* ---- Views ---- */

static bool has_name(const corregen_names *names, int view, const char *name)
{
    char number[16];
    cg_format(number, sizeof number, "%d", view);
    const char *own = corregen_names_view(names, view);
    return name && strcmp(name, own ? own : number) == 0;
}

/* Views may share a name, as the feature types of two files do, so its own place goes first. */
static int find_view(const corregen_names *names, int view, const cg_table *given, unsigned taken)
{
    if (!(taken >> view & 1) && has_name(names, view, given[view].given.name))
        return view;
    for (int place = 0; place < names->views; place++)
        if (!(taken >> place & 1) && has_name(names, view, given[place].given.name) &&
            !has_name(names, place, given[place].given.name))
            return place;
    return -1;
}

corregen_status corregen_names_match_views(const corregen_names *names,
                                           const corregen_table *const *tables, int32_t views,
                                           int32_t *places)
{
    CG_REQUIRE(names);
    CG_REQUIRE(places);
    if (views != names->views)
        return CG_FAIL(CORREGEN_ERROR_DATA, "the %s was fitted on %d views, but %d were given",
                       names->owner, names->views, views);
    cg_table given[CORREGEN_MAX_VIEWS];
    CG_TRY(cg_tables_import(given, tables, views, CORREGEN_MAX_VIEWS));
    unsigned taken = 0;
    int moved = -1;
    for (int view = 0; view < views; view++) {
        places[view] = find_view(names, view, given, taken);
        taken |= places[view] < 0 ? 0 : 1U << places[view];
        moved = places[view] >= 0 && places[view] != view ? view : moved;
    }
    for (int view = 0; view < views; view++) {
        if (places[view] < 0 && moved >= 0)
            return CG_FAIL(CORREGEN_ERROR_DATA,
                           "the views are in another order than at the fit, where \"%.40s\" was "
                           "view %d, and none has the name of its view %d",
                           given[places[moved]].given.name, moved, view);
        places[view] = places[view] < 0 ? view : places[view];
    }
    return CORREGEN_OK;
}

/* ---- Columns ---- */

typedef struct named_column {
    const char *name;
    int64_t place;
} named_column;

/* The fit's columns against those of new data. */
typedef struct matching {
    int view;
    const char *label;
    const char *owner;
    const char *const *fitted;
    int64_t fitted_count;
    const char *const *given;
    int64_t given_count;
    int64_t *places; /* of each fitted column among the given ones, or -1 */
    bool *taken;     /* of each given column */
    bool *repeated;  /* of each fitted column: whether either side has its name twice */
    int64_t renamed;
} matching;

static int by_name_then_place(const void *left, const void *right)
{
    const named_column *a = left;
    const named_column *b = right;
    const int order = strcmp(a->name, b->name);
    return order != 0 ? order : (a->place > b->place) - (a->place < b->place);
}

static void sort_columns(const char *const *names, int64_t count, named_column *sorted)
{
    for (int64_t j = 0; j < count; j++)
        sorted[j] = (named_column){names[j], j};
    qsort(sorted, (size_t)count, sizeof *sorted, by_name_then_place);
}

static bool is_repeated(const named_column *sorted, int64_t count, int64_t i)
{
    return (i > 0 && strcmp(sorted[i - 1].name, sorted[i].name) == 0) ||
           (i + 1 < count && strcmp(sorted[i + 1].name, sorted[i].name) == 0);
}

/* The k-th column of a name takes the k-th. Returns the number found. */
static int64_t match_equal_names(matching *m, const named_column *fitted, const named_column *given)
{
    int64_t found = 0;
    for (int64_t i = 0, next = 0; i < m->fitted_count; i++) {
        while (next < m->given_count && strcmp(given[next].name, fitted[i].name) < 0)
            next++;
        m->places[fitted[i].place] = -1;
        if (next == m->given_count || strcmp(given[next].name, fitted[i].name) != 0)
            continue;
        m->repeated[fitted[i].place] =
            is_repeated(fitted, m->fitted_count, i) || is_repeated(given, m->given_count, next);
        m->places[fitted[i].place] = given[next].place;
        m->taken[given[next++].place] = true;
        found++;
    }
    return found;
}

/* Order alone tells the columns of one name apart, so it must be the order of the fit. */
static corregen_status check_repeated_names(const matching *m)
{
    bool in_order = true;
    for (int64_t j = 0, last = -1; j < m->fitted_count; last = m->places[j++])
        in_order &= m->places[j] > last;
    for (int64_t j = 0; j < m->fitted_count && !in_order; j++)
        if (m->repeated[j])
            return CG_FAIL(CORREGEN_ERROR_DATA,
                           "%s has its columns in another order than at the fit, and several "
                           "are named \"%s\"",
                           m->label, m->fitted[j]);
    return CORREGEN_OK;
}

static corregen_status refuse_missing(const matching *m, int64_t column)
{
    return CG_FAIL(CORREGEN_ERROR_DATA, "%s lacks the column \"%s\", which the %s needs", m->label,
                   m->fitted[column], m->owner);
}

/* A stranger in a missing column's place is that column renamed, unless columns were both added and
 * moved: then the place proves nothing. */
static corregen_status match_renamed(matching *m)
{
    bool moved = false;
    for (int64_t j = 0; j < m->fitted_count; j++)
        moved |= m->places[j] >= 0 && m->places[j] != j;
    const bool places_hold = !moved || m->given_count == m->fitted_count;
    for (int64_t j = 0; j < m->fitted_count; j++) {
        if (m->places[j] >= 0)
            continue;
        if (!places_hold || j >= m->given_count || m->taken[j])
            return refuse_missing(m, j);
        m->places[j] = j;
        m->taken[j] = true;
        m->renamed++;
    }
    return CORREGEN_OK;
}

static corregen_status match_by_position(const matching *m)
{
    if (m->given_count != m->fitted_count)
        return CG_FAIL(CORREGEN_ERROR_DATA,
                       "%s has %" PRId64 " columns, but the %s's view %d has %" PRId64 "%s",
                       m->label, m->given_count, m->owner, m->view, m->fitted_count,
                       m->fitted && m->given ? " with other names" : "");
    for (int64_t j = 0; j < m->fitted_count; j++)
        m->places[j] = j;
    return CORREGEN_OK;
}

static corregen_status match_by_name(matching *m, cg_arena *arena)
{
    named_column *fitted = CG_NEW(arena, named_column, m->fitted_count);
    named_column *given = CG_NEW(arena, named_column, m->given_count);
    m->taken = CG_NEW(arena, bool, m->given_count);
    m->repeated = CG_NEW(arena, bool, m->fitted_count);
    CG_TRY(cg_arena_status(arena));
    sort_columns(m->fitted, m->fitted_count, fitted);
    sort_columns(m->given, m->given_count, given);
    if (match_equal_names(m, fitted, given) == 0) {
        m->renamed = m->fitted_count;
        return match_by_position(m);
    }
    CG_TRY(match_renamed(m));
    return check_repeated_names(m);
}

static corregen_status warn_of_renamed(const matching *m, const corregen_listener *listener)
{
    if (m->renamed == 0)
        return CORREGEN_OK;
    int64_t first = 0;
    while (strcmp(m->given[m->places[first]], m->fitted[first]) == 0)
        first++;
    char others[96] = "";
    if (m->renamed > 1)
        cg_format(others, sizeof others, "; %" PRId64 " of the %" PRId64 " columns have new names",
                  m->renamed, m->fitted_count);
    return cg_warn(listener, CORREGEN_WARNING_RENAMED_COLUMNS, m->view,
                   "%s: the column \"%.200s\" is taken as the %s's \"%.200s\", by its position%s",
                   m->label, m->given[m->places[first]], m->owner, m->fitted[first], others);
}

static corregen_status warn_of_unused(const matching *m, const corregen_listener *listener)
{
    const int64_t unused = m->given_count - m->fitted_count;
    if (unused == 0)
        return CORREGEN_OK;
    int64_t first = 0;
    while (m->taken[first])
        first++;
    char ending[64] = ", and leaves it out";
    if (unused > 1)
        cg_format(ending, sizeof ending, " and %" PRId64 " more, and leaves them out", unused - 1);
    return cg_warn(listener, CORREGEN_WARNING_UNUSED_COLUMNS, m->view,
                   "%s: the %s does not know the column \"%.200s\"%s", m->label, m->owner,
                   m->given[first], ending);
}

static corregen_status match_and_warn(matching *m, const corregen_listener *listener,
                                      cg_arena *arena)
{
    if (!m->fitted || !m->given)
        return match_by_position(m);
    CG_TRY(match_by_name(m, arena));
    CG_TRY(warn_of_renamed(m, listener));
    return warn_of_unused(m, listener);
}

corregen_status cg_match_columns(const corregen_names *names, int32_t view, const cg_table *table,
                                 const corregen_listener *listener, int64_t *places,
                                 int64_t *renamed)
{
    CG_TRY(cg_names_check_view(names, view));
    CG_REQUIRE(places);
    matching m = {.view = view,
                  .label = table->given.label,
                  .owner = names->owner,
                  .fitted = names->features[view].names,
                  .fitted_count = names->columns[view],
                  .given = table->given.features,
                  .given_count = table->matrix.columns,
                  .places = places};
    cg_arena arena = cg_arena_like(names->arena);
    CG_TRY(cg_arena_release(&arena, match_and_warn(&m, listener, &arena)));
    *renamed = m.renamed;
    return CORREGEN_OK;
}

corregen_status corregen_names_match_columns(const corregen_names *names, int32_t view,
                                             const corregen_table *table,
                                             const corregen_listener *listener, int64_t *places)
{
    cg_table given;
    int64_t renamed = 0;
    CG_TRY(cg_table_import(&given, table, view));
    return cg_match_columns(names, view, &given, listener, places, &renamed);
}
