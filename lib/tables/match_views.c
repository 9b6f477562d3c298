/* Finding a fit's views in new data. */
#include "core/error.h"
#include "core/text.h"
#include "tables/names.h"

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

/* ---- Fewer tables than views ---- */

static bool has_columns_of(const corregen_names *names, int view, const cg_table *table)
{
    const char *const *fitted = names->features[view].names;
    const char *const *given = table->given.features;
    if (!fitted || !given)
        return table->matrix.columns == names->columns[view];
    enum {
        PROBES = 16
    };
    int found = 0;
    for (int probe = 0; probe < PROBES; probe++) {
        const char *name = fitted[probe * names->columns[view] / PROBES];
        int64_t j = 0;
        while (j < table->matrix.columns && strcmp(given[j], name) != 0)
            j++;
        found += j < table->matrix.columns;
    }
    return 2 * found > PROBES;
}

static bool has_just_the_columns_of(const corregen_names *names, int view, const cg_table *table)
{
    return table->matrix.columns == names->columns[view] && has_columns_of(names, view, table);
}

static bool is_named_as(const corregen_names *names, int view, const cg_table *table)
{
    return has_name(names, view, table->given.name);
}

typedef bool view_test(const corregen_names *names, int view, const cg_table *table);

/* Returns how many free views pass the test. If that is one, the table gets it. */
static int claim(const corregen_names *names, view_test *test, const cg_table *given, int32_t place,
                 int32_t *places)
{
    int passing = 0;
    int last = 0;
    for (int view = 0; view < names->views; view++)
        if (places[view] < 0 && test(names, view, &given[place])) {
            passing++;
            last = view;
        }
    if (passing == 1)
        places[last] = place;
    return passing;
}

static corregen_status place_fewer(const corregen_names *names, const corregen_table *const *tables,
                                   int32_t count, int32_t *places)
{
    cg_table given[CORREGEN_MAX_VIEWS];
    bool named[CORREGEN_MAX_VIEWS];
    CG_TRY(cg_tables_import(given, tables, count, CORREGEN_MAX_VIEWS));
    memset(places, -1, (size_t)names->views * sizeof *places);
    for (int32_t place = 0; place < count; place++)
        named[place] = claim(names, is_named_as, given, place, places) == 1;
    for (int32_t place = 0; place < count; place++) {
        int passing =
            named[place] ? 1 : claim(names, has_just_the_columns_of, given, place, places);
        passing = passing > 0 ? passing : claim(names, has_columns_of, given, place, places);
        if (passing != 1)
            return CG_FAIL(CORREGEN_ERROR_DATA,
                           "the %s was fitted on %d views, but %d were given, and %s %s",
                           names->owner, names->views, count, given[place].given.label,
                           passing == 0 ? "has neither the name nor the columns of one"
                                        : "could be several of them; say which are lacking");
    }
    return CORREGEN_OK;
}

/* A NULL table has the name of the view in its place. */
static corregen_status place_all(const corregen_names *names, const corregen_table *const *tables,
                                 int32_t count, int32_t *places)
{
    corregen_table stand_ins[CORREGEN_MAX_VIEWS];
    const corregen_table *filled[CORREGEN_MAX_VIEWS];
    for (int32_t place = 0; place < count; place++) {
        stand_ins[place] =
            (corregen_table){sizeof(corregen_table), .name = corregen_names_view(names, place)};
        filled[place] = tables[place] ? tables[place] : &stand_ins[place];
    }
    CG_TRY(corregen_names_match_views(names, filled, count, places));
    for (int view = 0; view < names->views; view++)
        places[view] = tables[places[view]] ? places[view] : -1;
    return CORREGEN_OK;
}

corregen_status corregen_names_find_views(const corregen_names *names,
                                          const corregen_table *const *tables, int32_t count,
                                          const corregen_listener *listener, int32_t *places)
{
    CG_REQUIRE(names);
    CG_REQUIRE(tables);
    CG_REQUIRE(places);
    CG_TRY(cg_check_count(count, 1, CORREGEN_MAX_VIEWS, "the number of tables"));
    CG_TRY((count < names->views ? place_fewer : place_all)(names, tables, count, places));
    for (int view = 0; view < names->views; view++) {
        const char *name = corregen_names_view(names, view);
        if (places[view] < 0)
            CG_TRY(
                cg_warn(listener, CORREGEN_WARNING_LACKING_VIEW, view,
                        "the %s's view %d%s%.200s was not given, so it is absent for every sample",
                        names->owner, view, name ? ", " : "", name ? name : ""));
    }
    return CORREGEN_OK;
}
