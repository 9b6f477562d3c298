#include "input/formats/cell_ranger/cell_ranger.h"

#include "input/formats/cell_ranger/views.h"
#include "input/formats/matrix_market.h"
#include "input/table/headings.h"

enum {
    FEATURE_NAME_FIELD = 1, /* after the id */
    FEATURE_TYPE_FIELD = 2
};

typedef struct folder_contents {
    table *counts;
    GStrv types;
} folder_contents;

/* One of the three files. Its name may end in .gz, and archives such as GEO put the sample's name
 * in front. */
typedef struct member {
    const char *name;
    const char *old_name; /* before version 3, or NULL */
    bool (*read)(input_file *file, folder_contents *contents, GError **error);
} member;

/* ---- The members ---------------------------------------------------------------------------- */

static GStrv read_lines(input_file *file, GError **error)
{
    if (!file_read_text(file, error))
        return NULL;
    const char *text =
        file->bytes.data + (file_starts_with(file, UTF8_MARK) ? strlen(UTF8_MARK) : 0);
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    for (text += strspn(text, "\r\n"); *text; text += strspn(text, "\r\n")) {
        g_autofree char *line = g_strndup(text, strcspn(text, "\r\n"));
        g_strv_builder_add(lines, line);
        text += strlen(line);
    }
    return g_strv_builder_end(lines);
}

/* One field of each line, or NULL if a line is too short for it. */
static GStrv cut_field(char *const *lines, guint place)
{
    g_autoptr(GStrvBuilder) cut = g_strv_builder_new();
    for (; *lines; lines++) {
        g_auto(GStrv) fields = g_strsplit(*lines, "\t", -1);
        if (g_strv_length(fields) <= place)
            return NULL;
        g_strv_builder_add(cut, g_strstrip(fields[place]));
    }
    return g_strv_builder_end(cut);
}

static bool read_matrix(input_file *file, folder_contents *contents, GError **error)
{
    return matrix_market_parse(file, true, contents->counts, error);
}

static bool read_barcodes(input_file *file, folder_contents *contents, GError **error)
{
    g_auto(GStrv) lines = read_lines(file, error);
    g_auto(GStrv) barcodes = lines ? cut_field(lines, 0) : NULL;
    return barcodes && table_set_ids(contents->counts, barcodes, error);
}

static bool are_numbers(char *const *fields)
{
    for (; *fields; fields++)
        if (strspn(*fields, "0123456789.+-eE") < strlen(*fields))
            return false;
    return true;
}

/* An id, a name and a type. Files from other programs may stop after one or two of these, or go on
 * with numbers, such as the end of a peak. */
static bool read_features(input_file *file, folder_contents *contents, GError **error)
{
    g_auto(GStrv) lines = read_lines(file, error);
    if (!lines)
        return false;
    g_auto(GStrv) first = g_strsplit(lines[0] ? lines[0] : " ", "\t", -1);
    guint last = g_strv_length(first) - 1;
    g_auto(GStrv) names = cut_field(lines, MIN(last, FEATURE_NAME_FIELD));
    if (last >= FEATURE_TYPE_FIELD)
        contents->types = cut_field(lines, FEATURE_TYPE_FIELD);
    if (!names || (last >= FEATURE_TYPE_FIELD && !contents->types))
        return FAIL(error, "a line has fewer fields than the first");
    if (contents->types && are_numbers(contents->types))
        g_clear_pointer(&contents->types, g_strfreev);
    return table_set_features(contents->counts, names, error);
}

static const member MEMBERS[] = {
    {"matrix.mtx", NULL, read_matrix},
    {"barcodes.tsv", NULL, read_barcodes},
    {"features.tsv", "genes.tsv", read_features},
};

/* ---- The folder ----------------------------------------------------------------------------- */

/* Hidden files are passed over, such as the twins that macOS adds to archives. */
static bool is_named(const char *name, const member *wanted)
{
    g_autofree char *plain = g_strdup(name);
    if (g_str_has_suffix(plain, ".gz"))
        plain[strlen(plain) - strlen(".gz")] = '\0';
    return name[0] != '.' && (g_str_has_suffix(plain, wanted->name) ||
                              (wanted->old_name && g_str_has_suffix(plain, wanted->old_name)));
}

/* A file that was unpacked beside its original counts once, and the original is read. */
static bool find_member(const char *folder, const member *wanted, char **found, GError **error)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    if (!entries)
        return FAIL(error, "the folder cannot be read");
    const char *foreign = NULL;
    for (const char *name; (name = g_dir_read_name(entries));) {
        g_autofree char *packed = g_strconcat(folder, "/", name, ".gz", NULL);
        if (g_str_has_suffix(name, ".parquet"))
            foreign = "Parquet";
        if (g_str_equal(name, ".zgroup") || g_str_equal(name, "zarr.json"))
            foreign = "Zarr";
        if (!is_named(name, wanted) || g_file_test(packed, G_FILE_TEST_EXISTS))
            continue;
        if (*found)
            return FAIL(error, "it holds both %s and %s; give each sample a folder", *found, name);
        *found = g_strdup(name);
    }
    if (!*found && foreign)
        return FAIL(
            error,
            "this is %s; save each view as CSV, .npy or .h5ad, or give it to the Python package",
            foreign);
    return *found || FAIL(error,
                          "the folder has no %s or %s.gz, as Cell Ranger's "
                          "filtered_feature_bc_matrix has",
                          wanted->name, wanted->name);
}

static bool is_folder(const input_file *file)
{
    return file->is_folder;
}

static bool read_member(const char *folder, const member *wanted, folder_contents *contents,
                        GError **error)
{
    g_autofree char *name = NULL;
    if (!find_member(folder, wanted, &name, error))
        return false;
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_auto(input_file) file = {0};
    return (file_open(&file, path, error) && wanted->read(&file, contents, error)) ||
           FAIL_WITHIN(error, name);
}

static bool read_folder(reader *input, input_file *folder, GError **error)
{
    g_autoptr(table) counts = table_new("");
    folder_contents contents = {.counts = counts};
    bool done = true;
    for (size_t i = 0; done && i < G_N_ELEMENTS(MEMBERS); i++)
        done = read_member(folder->path, &MEMBERS[i], &contents, error);
    done = done && cell_ranger_add_views(input, counts, contents.types, error);
    g_strfreev(contents.types);
    return done;
}

const file_format cell_ranger_folder_format = {.recognises = is_folder, .read = read_folder};
