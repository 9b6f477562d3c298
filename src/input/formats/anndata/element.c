#include "input/formats/anndata/element.h"

#include "input/reader/hdf5_values.h"

#include <inttypes.h>

static const struct {
    const char *type;
    const char *newest;
} ENCODINGS[] = {
    {"MuData", "0.1.0"},
    {"anndata", "0.1.0"},
    {"array", "0.2.0"},
    {"string-array", "0.2.0"},
    {"csr_matrix", "0.1.0"},
    {"csc_matrix", "0.1.0"},
    {"dataframe", "0.3.0"},
    {"dict", "0.2.0"},
    {"categorical", "0.2.0"},
    {"nullable-integer", "0.1.0"},
    {"nullable-boolean", "0.1.0"},
    {"nullable-string-array", "0.1.0"},
};

bool element_is(handle element, const char *encoding)
{
    g_autofree char *type = hdf5_attribute_text(element, "encoding-type");
    return g_str_equal(type, encoding);
}

handle element_open(handle group, const char *path, GError **error)
{
    handle element = hdf5_member(group, path, error);
    g_autofree char *version = hdf5_attribute_text(element, "encoding-version");
    for (size_t i = 0; *version && i < G_N_ELEMENTS(ENCODINGS); i++) {
        const char *newest = ENCODINGS[i].newest;
        if (!element_is(element, ENCODINGS[i].type) ||
            (strlen(version) <= strlen(newest) && strcmp(version, newest) <= 0))
            continue;
        hdf5_close(element);
        error_set(error, TOOL_ERROR_FAILED,
                  "%s has the encoding-version %.20s of %s, and the newest that is read is %s",
                  g_str_equal(path, ".") ? "it" : path, version, ENCODINGS[i].type, newest);
        return H5I_INVALID_HID;
    }
    return element;
}

/* NULL unless the members are numbered. */
static GStrv listed_names(handle element)
{
    g_autofree char *version = hdf5_attribute_text(element, "encoding-version");
    if (element_is(element, "dataframe") && g_str_equal(version, "0.3.0"))
        return hdf5_read_texts(element, "columns", NULL);
    if (element_is(element, "dict") && g_str_equal(version, "0.2.0"))
        return hdf5_read_texts(element, "keys", NULL);
    return NULL;
}

/* Among numbered members; -1 for none. */
static int64_t index_number(handle frame)
{
    int64_t number = -1;
    return hdf5_attribute_numbers(frame, "df:index", &number, 1) ? number : -1;
}

GStrv element_names(handle element)
{
    g_auto(GStrv) listed = listed_names(element);
    if (!listed)
        return hdf5_has_attribute(element, "column-order")
                   ? hdf5_attribute_texts(element, "column-order")
                   : hdf5_members(element, ".", NULL);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (int64_t i = 0, index = index_number(element); listed[i]; i++)
        if (i != index)
            g_strv_builder_add(names, listed[i]);
    return g_strv_builder_end(names);
}

char *element_index_name(handle frame)
{
    g_auto(GStrv) listed = listed_names(frame);
    int64_t index = index_number(frame);
    g_autofree char *name = listed && index >= 0 && index < g_strv_length(listed)
                                ? g_strdup(listed[index])
                                : hdf5_attribute_text(frame, "_index");
    return g_strdup(*name ? name : "_index");
}

char *element_place(handle element, const char *name)
{
    g_auto(GStrv) listed = listed_names(element);
    int64_t index = index_number(element);
    for (int64_t i = 0; listed && listed[i]; i++)
        if (name ? i != index && g_str_equal(listed[i], name) : i == index)
            return g_strdup_printf("%s_%" PRId64, element_is(element, "dict") ? "item" : "column",
                                   i);
    return name ? g_strdup(name) : element_index_name(element);
}
