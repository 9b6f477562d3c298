/* Finding a fit's columns in new data. */
#include "core/error.h"
#include "core/text.h"
#include "tables/names.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    COLUMNS_FOR_ONE_LACKING = 10
};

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
    int64_t lacking;
    int64_t most_lacking;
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
    for (int64_t j = 0, last = -1; j < m->fitted_count; j++)
        if (m->places[j] >= 0) {
            in_order &= m->places[j] > last;
            last = m->places[j];
        }
    for (int64_t j = 0; j < m->fitted_count && !in_order; j++)
        if (m->repeated[j])
            return CG_FAIL(CORREGEN_ERROR_DATA,
                           "%s has its columns in another order than at the fit, and several "
                           "are named \"%s\"",
                           m->label, m->fitted[j]);
    return CORREGEN_OK;
}

static const char *first_lacking(const matching *m)
{
    int64_t first = 0;
    while (m->places[first] >= 0)
        first++;
    return m->fitted[first];
}

static corregen_status check_lacking(const matching *m)
{
    if (m->lacking <= m->most_lacking)
        return CORREGEN_OK;
    char more[96] = "";
    if (m->most_lacking > 0)
        cg_format(more, sizeof more, ", and %" PRId64 " more; at most %" PRId64 " may be lacking",
                  m->lacking - 1, m->most_lacking);
    return CG_FAIL(CORREGEN_ERROR_DATA, "%s lacks the column \"%s\", which the %s needs%s",
                   m->label, first_lacking(m), m->owner, more);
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
        if (!places_hold || j >= m->given_count || m->taken[j]) {
            m->lacking++;
            continue;
        }
        m->places[j] = j;
        m->taken[j] = true;
        m->renamed++;
    }
    return check_lacking(m);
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
    while (m->places[first] < 0 || strcmp(m->given[m->places[first]], m->fitted[first]) == 0)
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
    const int64_t unused = m->given_count - m->fitted_count + m->lacking;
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
    if (m->lacking > 0)
        CG_TRY(cg_warn(listener, CORREGEN_WARNING_LACKING_COLUMNS, m->view,
                       "%s lacks %" PRId64 " of the %s's %" PRId64
                       " columns, such as \"%.200s\"; they count as missing cells",
                       m->label, m->lacking, m->owner, m->fitted_count, first_lacking(m)));
    CG_TRY(warn_of_renamed(m, listener));
    return warn_of_unused(m, listener);
}

/* `m` has its places, and how many of them may be lacking. */
static corregen_status match(matching *m, const corregen_names *names, int32_t view,
                             const cg_table *table, const corregen_listener *listener)
{
    CG_TRY(cg_names_check_view(names, view));
    CG_REQUIRE(m->places);
    m->view = view;
    m->label = table->given.label;
    m->owner = names->owner;
    m->fitted = names->features[view].names;
    m->fitted_count = names->columns[view];
    m->given = table->given.features;
    m->given_count = table->matrix.columns;
    cg_arena arena = cg_arena_like(names->arena);
    return cg_arena_release(&arena, match_and_warn(m, listener, &arena));
}

corregen_status cg_match_columns(const corregen_names *names, int32_t view, const cg_table *table,
                                 int64_t *places, int64_t *renamed)
{
    matching m = {.places = places};
    CG_TRY(match(&m, names, view, table, NULL));
    *renamed = m.renamed;
    return CORREGEN_OK;
}

corregen_status corregen_names_match_columns(const corregen_names *names, int32_t view,
                                             const corregen_table *table,
                                             const corregen_listener *listener, int64_t *places)
{
    cg_table given;
    CG_TRY(cg_table_import(&given, table, view));
    return match(&(matching){.places = places}, names, view, &given, listener);
}

corregen_status corregen_names_find_columns(const corregen_names *names, int32_t view,
                                            const corregen_table *table,
                                            const corregen_listener *listener, int64_t *places)
{
    cg_table given;
    CG_TRY(cg_table_import(&given, table, view));
    matching m = {.places = places,
                  .most_lacking = corregen_names_columns(names, view) / COLUMNS_FOR_ONE_LACKING};
    return match(&m, names, view, &given, listener);
}
