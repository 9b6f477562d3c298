#include "input/classes.h"

#include "input/table/rearrange.h"

#include <math.h>
#include <stdlib.h>

typedef struct spelling {
    const char *text;
    double number;
    int32_t class;
} spelling;

static const char *label_of(table *const *tables, int table_count, int64_t sample)
{
    for (int t = 0; t < table_count; t++) {
        int64_t row = table_source(tables[t], sample);
        if (tables[t]->labels && row >= 0 && tables[t]->labels[row])
            return tables[t]->labels[row];
    }
    return NULL;
}

static int compare_numbers(const void *left, const void *right)
{
    double a = (*(spelling *const *)left)->number;
    double b = (*(spelling *const *)right)->number;
    return (a > b) - (a < b);
}

/* Beyond 2^53 two whole numbers may be the same double, so those stay text. */
static bool parse_numbers(GPtrArray *spellings)
{
    for (guint i = 0; i < spellings->len; i++) {
        spelling *label = spellings->pdata[i];
        char *end = NULL;
        label->number = g_ascii_strtod(label->text, &end);
        if (*end || !(fabs(label->number) < 0x1p53))
            return false;
    }
    return true;
}

/* If all are numbers, 1 and 1.0 are one class. */
static void number_classes(GPtrArray *spellings, GPtrArray *names)
{
    bool are_numbers = parse_numbers(spellings);
    if (are_numbers)
        g_ptr_array_sort(spellings, compare_numbers);
    for (guint i = 0; i < spellings->len; i++) {
        spelling *label = spellings->pdata[i];
        char text[G_ASCII_DTOSTR_BUF_SIZE];
        if (!are_numbers)
            g_ptr_array_add(names, g_strdup(label->text));
        else if (i == 0 || compare_numbers(&spellings->pdata[i - 1], &label) != 0)
            g_ptr_array_add(names,
                            g_strdup(g_ascii_formatd(text, sizeof text, "%.16g", label->number)));
        label->class = (int32_t)names->len - 1;
    }
}

bool classes_assign(dataset *data, table *const *tables, int table_count, GError **error)
{
    g_autoptr(GPtrArray) spellings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_text = g_hash_table_new(g_str_hash, g_str_equal);
    for (int64_t sample = 0; sample < data->rows; sample++) {
        const char *text = label_of(tables, table_count, sample);
        if (!text || g_hash_table_contains(by_text, text))
            continue;
        if (spellings->len == CORREGEN_MAX_CLUSTERS)
            return FAIL(error, "the labels have more classes than the limit of %d",
                        CORREGEN_MAX_CLUSTERS);
        spelling *label = g_memdup2(&(spelling){.text = text}, sizeof *label);
        g_ptr_array_add(spellings, label);
        g_hash_table_insert(by_text, (void *)text, label);
    }
    if (spellings->len == 0)
        return FAIL(error, "every label is missing");
    number_classes(spellings, data->class_names);

    data->labels = allocate(data->rows, sizeof *data->labels, error);
    for (int64_t sample = 0; data->labels && sample < data->rows; sample++) {
        const char *text = label_of(tables, table_count, sample);
        const spelling *label = text ? g_hash_table_lookup(by_text, text) : NULL;
        data->labels[sample] = label ? label->class : DATASET_NO_LABEL;
        data->unlabelled_rows += !label;
    }
    return data->labels != NULL;
}
