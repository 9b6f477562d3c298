#include "input/classes.h"

#include "input/join/state.h"
#include "input/table/rearrange.h"

#include <math.h>
#include <stdlib.h>

typedef struct spelling {
    const char *text;
    double number;
    int32_t class;
} spelling;

static const char *text_of(const join *joined, bool of_batches, int64_t sample)
{
    for (int t = 0; t < joined->table_count; t++) {
        const table *part = joined->tables[t];
        const char **texts = of_batches ? part->batches : part->labels;
        int64_t row = table_source(part, sample);
        if (texts && row >= 0 && texts[row])
            return texts[row];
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

static bool assign(classes *self, const join *joined, bool of_batches, GError **error)
{
    g_autoptr(GPtrArray) spellings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_text = g_hash_table_new(g_str_hash, g_str_equal);
    const guint limit = CORREGEN_MAX_CLUSTERS;
    G_STATIC_ASSERT(CORREGEN_MAX_BATCHES == CORREGEN_MAX_CLUSTERS);
    for (int64_t sample = 0; sample < joined->rows; sample++) {
        const char *text = text_of(joined, of_batches, sample);
        if (!text || g_hash_table_contains(by_text, text))
            continue;
        if (spellings->len == limit)
            return FAIL(error, "%s than the limit of %u",
                        of_batches ? "there are more batches" : "the labels have more classes",
                        limit);
        spelling *label = g_memdup2(&(spelling){.text = text}, sizeof *label);
        g_ptr_array_add(spellings, label);
        g_hash_table_insert(by_text, (void *)text, label);
    }
    if (spellings->len == 0)
        return FAIL(error, "every %s is missing", of_batches ? "batch" : "label");
    self->names = g_ptr_array_new_with_free_func(g_free);
    number_classes(spellings, self->names);

    self->of_row = allocate(joined->rows, sizeof *self->of_row, error);
    for (int64_t sample = 0; self->of_row && sample < joined->rows; sample++) {
        const char *text = text_of(joined, of_batches, sample);
        const spelling *label = text ? g_hash_table_lookup(by_text, text) : NULL;
        self->of_row[sample] = label ? label->class : NO_CLASS;
        self->missing += !label;
    }
    return self->of_row != NULL;
}

bool classes_from_labels(classes *self, const join *joined, GError **error)
{
    return assign(self, joined, false, error);
}

bool classes_from_batches(classes *self, const join *joined, GError **error)
{
    return assign(self, joined, true, error);
}

void classes_clear(classes *self)
{
    g_free(self->of_row);
    g_clear_pointer(&self->names, g_ptr_array_unref);
}
