#include "input/table/names.h"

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

bool name_means_ids(const char *name)
{
    return name_is_among(name, "id ids sample_id sampleid sample.id");
}

bool name_means_names(const char *name)
{
    return name_is_among(name, "name sample sample_name");
}

bool name_suggests_ids(const char *name)
{
    size_t length = strlen(name);
    if (length > 2) {
        const char *end = name + length - 2;
        bool starts_word = !g_ascii_isalpha(end[-1]) || (g_ascii_islower(end[-1]) && *end == 'I');
        if (starts_word && name_is_among(end, "id"))
            return true;
    }
    return name_means_ids(name) || name_means_names(name) ||
           name_is_among(name, "subject key barcode");
}

bool name_means_row_numbers(const char *name)
{
    return !*name || g_str_has_prefix(name, "Unnamed: 0") ||
           name_is_among(name, "index row row.names rownames ...1");
}
