#include "input/join/orientation.h"

#include "input/join/spelling.h"
#include "input/table/headings.h"
#include "input/table/names.h"
#include "input/table/rearrange.h"

typedef struct name_list {
    const char *const *names;
    int64_t count;
} name_list;

static name_list ids_of(const table *view)
{
    return (name_list){view->ids, view->matrix.rows};
}

static name_list header_of(const table *view)
{
    return (name_list){view->features, view->matrix.columns};
}

/* Under any spelling. Counting stops at `enough`. */
static int64_t count_shared(name_list one, name_list other, int64_t enough)
{
    g_autoptr(GHashTable) keys = spelling_index(one.names, one.count);
    int64_t shared = 0;
    for (int64_t i = 0; i < other.count && shared < enough; i++) {
        g_autofree char *key = spelling_key(other.names[i]);
        shared += g_hash_table_remove(keys, key);
    }
    return shared;
}

static bool share_any(name_list one, name_list other)
{
    /* The usual case, which needs no index. */
    for (int64_t i = 0; i < other.count; i++)
        if (g_str_equal(one.names[0], other.names[i]))
            return true;
    return count_shared(one, other, 1) > 0;
}

/* More than half of the shorter list, and more than one name. */
static bool share_most(name_list one, name_list other)
{
    int64_t enough = MAX(MIN(one.count, other.count) / 2 + 1, 2);
    return count_shared(one, other, enough) == enough;
}

bool may_have_samples_in_columns(const table *one, const table *other)
{
    return one->id_heading && one->features && other->id_heading && other->features &&
           share_most(header_of(one), header_of(other)) && !share_most(ids_of(one), ids_of(other));
}

/* The ids without a part that all have at one end, such as "_liver" or "liver_". */
static GStrv without_common_part(name_list ids)
{
    const char *first = ids.names[0];
    size_t length = strlen(first);
    size_t prefix = length;
    size_t suffix = length;
    for (int64_t i = 1; i < ids.count; i++) {
        while (strncmp(ids.names[i], first, prefix) != 0)
            prefix--;
        while (!g_str_has_suffix(ids.names[i], first + length - suffix))
            suffix--;
    }
    while (prefix > 0 && !g_ascii_ispunct(first[prefix - 1]))
        prefix--;
    while (suffix > 0 && (first[length - suffix] & 0xc0) == 0x80)
        suffix--; /* keeps whole UTF-8 letters */
    GStrv cores = g_new0(char *, ids.count + 1);
    for (int64_t i = 0; i < ids.count; i++) {
        size_t end = MAX(strlen(ids.names[i]) - suffix, prefix);
        cores[i] = g_strndup(ids.names[i] + prefix, end - prefix);
    }
    return cores;
}

/* Two tables that measure the same genes also share their headers. */
static bool rows_may_be_samples(const table *one, const table *other)
{
    if (name_means_ids(one->id_heading) || one->matrix.rows == other->matrix.rows)
        return true;
    g_auto(GStrv) cores = without_common_part(ids_of(one));
    g_auto(GStrv) other_cores = without_common_part(ids_of(other));
    return share_most((name_list){(const char *const *)cores, one->matrix.rows},
                      (name_list){(const char *const *)other_cores, other->matrix.rows});
}

static bool may_transpose(const table *view)
{
    return view->id_heading && !view->labels && !view->batches &&
           !name_means_samples(view->id_heading) &&
           !names_are_generic(view->features, view->matrix.columns);
}

static bool has_stranger(table *const *views, int count)
{
    for (int v = 0; v < count; v++) {
        bool is_known = false;
        for (int other = 0; other < count && !is_known; other++)
            is_known = other != v && share_any(ids_of(views[v]), ids_of(views[other]));
        if (!is_known)
            return true;
    }
    return false;
}

/* Given whether the first view is transposed, finds for each other one the way in which it names
 * the same samples. False if one has none. */
static bool plan(table *const *views, int count, bool *transposes)
{
    if (transposes[0] && !may_transpose(views[0]))
        return false;
    name_list samples = transposes[0] ? header_of(views[0]) : ids_of(views[0]);
    for (int v = 1; v < count; v++) {
        transposes[v] = !share_most(samples, ids_of(views[v]));
        if (transposes[v] && !(may_transpose(views[v]) && share_most(samples, header_of(views[v]))))
            return false;
    }
    return true;
}

static bool transpose(table *view, GPtrArray *warnings, GError **error)
{
    table_transpose(view);
    g_clear_error(&view->id_fault);
    view->id_heading = NULL;
    g_string_append(view->reading, ", then transposed: samples in columns");
    g_ptr_array_add(
        warnings, g_strdup_printf("%s: the samples were taken to be the columns, since the header "
                                  "and not the first column shares its names with the other "
                                  "views; --no-transpose forbids that",
                                  view->name));
    return (check_shape(view->matrix.rows, view->matrix.columns, error) &&
            table_check_ids(view, error)) ||
           FAIL_WITHIN(error, view->name);
}

bool orient_views(table *const *views, int count, GPtrArray *warnings, GError **error)
{
    table *named[CORREGEN_MAX_VIEWS];
    int named_count = 0;
    for (int v = 0; v < count; v++)
        if (views[v]->ids)
            named[named_count++] = views[v];
    if (named_count < 2 || !has_stranger(named, named_count))
        return true;
    bool transposes[CORREGEN_MAX_VIEWS] = {false};
    if (!plan(named, named_count, transposes)) {
        transposes[0] = true;
        if (!plan(named, named_count, transposes))
            return true;
    }
    if (!memchr(transposes, false, (size_t)named_count) && rows_may_be_samples(named[0], named[1]))
        return true;
    for (int v = 0; v < named_count; v++)
        if (transposes[v] && !transpose(named[v], warnings, error))
            return false;
    return true;
}
