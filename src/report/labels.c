#include "report/budget.h"
#include "report/figures.h"
#include "report/text.h"

enum {
    RARE = -2
};

static int largest_first(const void *a, const void *b, void *sizes)
{
    int64_t first = ((const int64_t *)sizes)[*(const int32_t *)a];
    int64_t second = ((const int64_t *)sizes)[*(const int32_t *)b];
    return (first < second) - (first > second);
}

/* Numbers the MOST_CLASSES largest of the groups in their own order, and the rest RARE. */
static int32_t *number_largest(const int32_t *group_of_row, int64_t rows, int32_t groups)
{
    g_autofree int64_t *sizes = count_groups(group_of_row, rows, groups);
    g_autofree int32_t *by_size = g_new0(int32_t, groups);
    for (int32_t g = 0; g < groups; g++)
        by_size[g] = g;
    g_qsort_with_data(by_size, groups, sizeof *by_size, largest_first, sizes);

    int32_t *numbers = g_new0(int32_t, groups);
    for (int32_t rank = MOST_CLASSES; rank < groups; rank++)
        numbers[by_size[rank]] = RARE;
    for (int32_t g = 0, next = 0; g < groups; g++)
        if (numbers[g] != RARE)
            numbers[g] = next++;
    return numbers;
}

static int32_t number_of(const int32_t *numbers, int32_t group)
{
    return group < 0 ? -1 : numbers[group];
}

static json_t *confusion_json(const report_sources *sources, const int32_t *line_of, size_t lines)
{
    const dataset *input = sources->input;
    const int32_t *cluster = sources->found->results.cluster;
    g_autofree int32_t *column_of = number_largest(cluster, input->rows, sources->clusters);
    g_autofree int64_t *counts = g_new0(int64_t, (size_t)MOST_CLASSES * MOST_CLASSES);
    for (int64_t row = 0; row < input->rows; row++) {
        int64_t line = number_of(line_of, input->labels.of_row[row]);
        int64_t column = number_of(column_of, cluster[row]);
        if (line >= 0 && column >= 0)
            counts[line * MOST_CLASSES + column]++;
    }

    json_t *clusters = json_array();
    for (int32_t c = 0; c < sources->clusters; c++)
        if (column_of[c] != RARE)
            json_array_append_new(clusters, json_integer(c));
    json_t *table = json_array();
    for (size_t line = 0; line < lines; line++)
        json_array_append_new(
            table, counts_json(counts + line * MOST_CLASSES, (int32_t)json_array_size(clusters)));
    return json_pack("{s:o, s:o}", "clusters", clusters, "counts", table);
}

json_t *labels_json(const report_sources *sources, const selection *chosen)
{
    const dataset *input = sources->input;
    int32_t class_count = (int32_t)input->labels.names->len;
    g_autofree int32_t *numbers = number_largest(input->labels.of_row, input->rows, class_count);
    json_t *names = json_array();
    for (int32_t c = 0; c < class_count; c++)
        if (numbers[c] != RARE)
            json_array_append_new(names, short_name_json(input->labels.names->pdata[c]));
    json_t *of_sample = json_array();
    for (int64_t i = 0; i < chosen->count; i++)
        json_array_append_new(
            of_sample, json_integer(number_of(numbers, input->labels.of_row[chosen->rows[i]])));
    return json_pack("{s:i, s:o, s:o, s:o}", "classes", class_count, "names", names, "of_sample",
                     of_sample, "confusion",
                     confusion_json(sources, numbers, json_array_size(names)));
}
