#include "input/table/names.h"

#include <corregen.h>
#include <glib.h>
#include <string.h>

bool name_is_among(const char *name, const char *words)
{
    size_t length = strlen(name);
    while (*words) {
        size_t word_length = strcspn(words, " ");
        if (word_length == length && g_ascii_strncasecmp(name, words, length) == 0)
            return true;
        words += word_length + (words[word_length] == ' ');
    }
    return false;
}

bool name_suggests_labels(const char *name)
{
    const char *dot = strrchr(name, '.');
    if (dot)
        name = dot + 1;
    return name_is_among(name, "label labels class classes target category y gt gnd truth "
                               "truelabel truelabels true_label true_labels groundtruth "
                               "ground_truth y_true");
}

bool name_suggests_batches(const char *name)
{
    return name_is_among(name, "batch batches batch_id donor site");
}

bool name_means_ids(const char *name)
{
    return corregen_find_id_column((const char *[]){"", name}, 2, true) == 1;
}

bool name_suggests_ids(const char *name)
{
    return corregen_find_id_column((const char *[]){"", name}, 2, false) == 1;
}

bool name_means_remarks(const char *name)
{
    return name_is_among(name, "note notes remark remarks comment comments description");
}

bool name_means_row_numbers(const char *name)
{
    return !*name || g_str_has_prefix(name, "Unnamed: 0") ||
           name_is_among(name, "index row row.names rownames ...1");
}

bool name_means_samples(const char *name)
{
    return g_regex_match_simple("^(sample|patient|subject|donor|cell|barcode)[_. ]?(id|name)$",
                                name, G_REGEX_CASELESS, 0);
}

/* The word before a final number: "PC" of "rna_PC_12". It is empty for a number or a letter alone,
 * and NULL if the name does not end in a digit. */
static char *stem_of(const char *name)
{
    const char *end = name + strlen(name);
    if (end - name < 2)
        return g_strdup("");
    if (!g_ascii_isdigit(end[-1]))
        return NULL;
    while (end > name && !g_ascii_isalpha(end[-1]))
        end--;
    const char *start = end;
    while (start > name && g_ascii_isalpha(start[-1]))
        start--;
    return g_strndup(start, (gsize)(end - start));
}

bool names_are_generic(const char *const *names, int64_t count)
{
    g_autofree char *stem = stem_of(names[count / 2]);
    if (!stem || (*stem && !name_is_among(
                               stem, "a b d e f h q u v w x y z pc pca ic ica lsi svd nmf lv umap "
                                     "tsne harmony scvi dim dimension axis comp component factor "
                                     "topic latent emb embed embedding vec vector feat feature "
                                     "attr attribute var variable val value col column field "
                                     "unnamed gene protein marker band channel ch")))
        return false;
    int64_t alike = 0;
    for (int64_t i = 0; i < count; i++) {
        g_autofree char *other = stem_of(names[i]);
        alike += g_strcmp0(stem, other) == 0;
    }
    return alike * 2 > count;
}
