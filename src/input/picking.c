#include "input/picking.h"

#include "input/table/rearrange.h"
#include "support/library.h"

static bool pick_listed_views(const char *list, GPtrArray *views, GPtrArray *picked, GError **error)
{
    g_auto(GStrv) numbers = g_strsplit(list, ",", -1);
    for (char **number = numbers; *number; number++) {
        guint64 view = 0;
        if (!g_ascii_string_to_unsigned(g_strstrip(*number), 10, 0, views->len - 1, &view, NULL))
            return FAIL_USAGE(error, "--views: \"%s\" is not a view; the input has views 0 to %u",
                              *number, views->len - 1);
        if (g_ptr_array_find(picked, views->pdata[view], NULL))
            return FAIL_USAGE(error, "--views names view %s twice", *number);
        g_ptr_array_add(picked, views->pdata[view]);
    }
    return picked->len > 0 || FAIL_USAGE(error, "--views needs a list such as 1,0");
}

static void pick_usual_views(const reader *input, const GPtrArray *views, GPtrArray *picked)
{
    bool has_usual = false;
    for (guint i = 0; i < views->len; i++)
        has_usual = has_usual || !((table *)views->pdata[i])->is_optional;
    for (guint i = 0; i < views->len; i++) {
        table *view = views->pdata[i];
        if (!view->is_optional || !has_usual)
            g_ptr_array_add(picked, view);
        else
            g_ptr_array_add(input->warnings,
                            g_strdup_printf("%s marks where a sample came from, and was left out; "
                                            "it is view %u for --views",
                                            view->name, i));
    }
}

bool pick_views(const reader *input, GPtrArray *picked, GError **error)
{
    g_autoptr(GPtrArray) views = g_ptr_array_new();
    for (guint i = 0; i < input->tables->len; i++)
        if (table_is_view(input->tables->pdata[i]))
            g_ptr_array_add(views, input->tables->pdata[i]);
    if (!input->options->views)
        pick_usual_views(input, views, picked);
    else if (!pick_listed_views(input->options->views, views, picked, error))
        return false;
    return picked->len <= CORREGEN_MAX_VIEWS ||
           FAIL(error, "%u views are over the limit of %d; pick some with --views", picked->len,
                CORREGEN_MAX_VIEWS);
}

const table *pick_labels(const reader *input, GPtrArray *picked)
{
    const char *wanted = input->options->labels;
    const table *source = NULL;
    for (guint i = 0; i < picked->len; i++) {
        table *view = picked->pdata[i];
        if (wanted && g_strcmp0(view->path, wanted) != 0)
            view->labels = NULL;
        if (!source && view->labels)
            source = view;
    }
    for (guint i = 0; i < input->tables->len; i++) {
        table *other = input->tables->pdata[i];
        bool is_list = other->ids && other->matrix.columns == 0;
        if (!other->labels || (wanted && !g_str_equal(other->path, wanted)) || (source && !is_list))
            continue;
        g_ptr_array_add(picked, other);
        source = source ? source : other;
    }
    return source;
}

const table *pick_batches_and_notes(const reader *input, GPtrArray *picked)
{
    const char *wanted = input->options->batch;
    const table *source = NULL;
    for (guint i = 0; i < input->tables->len; i++) {
        table *part = input->tables->pdata[i];
        bool is_picked = g_ptr_array_find(picked, part, NULL);
        if ((wanted && !g_str_equal(part->path, wanted)) || (table_is_view(part) && !is_picked))
            part->batches = NULL;
        if (!is_picked && !table_is_view(part) && (part->batches || part->notes->len > 0)) {
            part->labels = NULL;
            g_ptr_array_add(picked, part);
        }
        source = !source && part->batches ? part : source;
    }
    return source;
}

int32_t fitted_view_count(const corregen_names *names)
{
    int32_t count = 0;
    while (corregen_names_columns(names, count) > 0)
        count++;
    return count;
}

/* Lists the tables, with NULL for each view that the user says is lacking. */
static bool list_given(const GPtrArray *views, const fitted_views *fitted, table **given,
                       int32_t *count, GError **error)
{
    const int32_t total = fitted_view_count(fitted->names);
    bool lacking[CORREGEN_MAX_VIEWS] = {false};
    g_auto(GStrv) numbers = g_strsplit(fitted->lacks ? fitted->lacks : "", ",", -1);
    for (char **number = numbers; *number; number++) {
        guint64 view = 0;
        if (!g_ascii_string_to_unsigned(g_strstrip(*number), 10, 0, (guint64)total - 1, &view,
                                        NULL))
            return FAIL_USAGE(error, "--lacks: \"%s\" is not a view; the model has views 0 to %d",
                              *number, total - 1);
        lacking[view] = true;
    }
    guint next = 0;
    for (*count = 0; *count < CORREGEN_MAX_VIEWS && (lacking[*count] || next < views->len);
         ++*count)
        given[*count] = lacking[*count] ? NULL : views->pdata[next++];
    return !*numbers || (*count == total && next == views->len) ||
           FAIL_USAGE(error, "the model has %d views, but --lacks names %u and the files have %u",
                      total, g_strv_length(numbers), views->len);
}

static bool order_views(GPtrArray *views, const fitted_views *fitted, int32_t *places,
                        GPtrArray *warnings, GError **error)
{
    table *given[CORREGEN_MAX_VIEWS];
    corregen_table tables[CORREGEN_MAX_VIEWS];
    const corregen_table *pointers[CORREGEN_MAX_VIEWS] = {NULL};
    int32_t count = 0;
    if (!list_given(views, fitted, given, &count, error))
        return false;
    for (int32_t v = 0; v < count; v++)
        if (given[v]) {
            tables[v] = table_describe(given[v]);
            pointers[v] = &tables[v];
        }
    corregen_status status =
        fitted->places ? corregen_names_find_views(fitted->names, pointers, count,
                                                   WARNINGS_INTO(warnings), places)
                       : corregen_names_match_views(fitted->names, pointers, count, places);
    if (!library_ok(status, error))
        return false;
    for (int32_t v = 0, next = 0; v < fitted_view_count(fitted->names); v++)
        if (places[v] >= 0)
            views->pdata[next++] = given[places[v]];
    return true;
}

static bool pick_columns(table *part, int32_t view, const corregen_names *fitted,
                         GPtrArray *warnings, GError **error)
{
    int64_t count = corregen_names_columns(fitted, view);
    g_autofree int64_t *places = allocate(count, sizeof *places, error);
    corregen_table given = table_describe(part);
    if (!places || !library_ok(corregen_names_find_columns(fitted, view, &given,
                                                           WARNINGS_INTO(warnings), places),
                               error))
        return false;
    bool changes = count != part->matrix.columns;
    for (int64_t i = 0; i < count; i++)
        changes = changes || places[i] != i;
    return !changes || table_pick_columns(part, part, places, count, error) ||
           FAIL_WITHIN(error, part->name);
}

bool pick_as_fitted(GPtrArray *views, const fitted_views *fitted, GPtrArray *warnings,
                    GError **error)
{
    int32_t own_places[CORREGEN_MAX_VIEWS];
    int32_t *places = fitted->places ? fitted->places : own_places;
    bool done = order_views(views, fitted, places, warnings, error);
    for (int32_t v = 0, next = 0; done && v < fitted_view_count(fitted->names); v++)
        if (places[v] >= 0)
            done = pick_columns(views->pdata[next++], v, fitted->names, warnings, error);
    return done;
}
