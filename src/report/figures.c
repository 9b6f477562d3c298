#include "report/report.h"

#include <math.h>

enum {
    LONGEST_NAME = 60, /* in characters */
    HISTOGRAM_BINS = 20,
    SUSPECTS_SHOWN = 50,
    CONFUSION_SIDE = 100
};

/* A long id keeps both its ends, since paths differ at one and titles at the other. */
static json_t *name_json(const char *name)
{
    if (g_utf8_strlen(name, -1) <= LONGEST_NAME)
        return text_json(name);
    g_autofree char *start = g_utf8_substring(name, 0, LONGEST_NAME / 2);
    const char *end = g_utf8_offset_to_pointer(name + strlen(name), 1 - LONGEST_NAME / 2);
    g_autofree char *shortened = g_strconcat(start, "\u2026", end, NULL);
    return text_json(shortened);
}

static json_t *id_json(const dataset *input, int64_t row)
{
    dataset_id_buffer buffer;
    return row < 0 ? json_null() : name_json(dataset_id(input, row, &buffer));
}

static float lowest_match(const findings *found, int64_t row)
{
    float lowest = NAN;
    for (int32_t view = 1; view < found->views; view++)
        lowest = fminf(lowest, findings_pair(found, row, view).match_probability);
    return lowest;
}

static json_t *map_json(const dataset *input, const findings *found, map_sample *sample)
{
    map_sample_drop_unclustered(sample, found->results.cluster);
    g_autofree map_point *places = map_layout(sample);
    json_t *points = json_array();
    for (int i = 0; i < sample->count; i++) {
        int64_t row = sample->rows[i];
        json_array_append_new(
            points, json_pack("{s:o, s:o, s:o, s:i, s:o}", "id", id_json(input, row), "x",
                              number_json(places[i].x, 3), "y", number_json(places[i].y, 3),
                              "cluster", found->results.cluster[row], "match",
                              number_json(lowest_match(found, row), 3)));
    }
    return points;
}

static json_t *histogram_json(const findings *found, int32_t view)
{
    int64_t counts[HISTOGRAM_BINS] = {0};
    for (int64_t row = 0; row < found->rows; row++) {
        double probability = findings_pair(found, row, view).match_probability;
        if (!isnan(probability))
            counts[CLAMP((int)(probability * HISTOGRAM_BINS), 0, HISTOGRAM_BINS - 1)]++;
    }
    return counts_json(counts, HISTOGRAM_BINS);
}

/* The rows of the least probable pairs, worst first. Returns their number. */
static int find_suspects(const findings *found, int32_t view, int64_t worst[SUSPECTS_SHOWN + 1])
{
    int count = 0;
    for (int64_t row = 0; row < found->rows; row++) {
        float probability = findings_pair(found, row, view).match_probability;
        if (isnan(probability))
            continue;
        int at = count;
        for (; at > 0 && findings_pair(found, worst[at - 1], view).match_probability > probability;
             at--)
            worst[at] = worst[at - 1];
        worst[at] = row;
        count = MIN(count + 1, SUSPECTS_SHOWN);
    }
    return count;
}

static json_t *pairs_json(const dataset *input, const findings *found, int32_t view)
{
    int64_t worst[SUSPECTS_SHOWN + 1];
    int count = find_suspects(found, view, worst);
    json_t *suspects = json_array();
    for (int i = 0; i < count; i++) {
        pair_audit pair = findings_pair(found, worst[i], view);
        json_array_append_new(suspects,
                              json_pack("{s:o, s:i, s:o, s:o, s:o}", "id", id_json(input, worst[i]),
                                        "cluster", found->results.cluster[worst[i]], "match",
                                        number_json(pair.match_probability, 3), "partner",
                                        id_json(input, pair.best_partner), "unalignable",
                                        number_json(pair.unalignable, 3)));
    }
    return json_pack("{s:i, s:o, s:o}", "view", view, "histogram", histogram_json(found, view),
                     "suspects", suspects);
}

static json_t *clusters_of_json(const findings *found, const int64_t *rows, int64_t count)
{
    json_t *clusters = json_array();
    for (int64_t i = 0; i < count; i++)
        json_array_append_new(clusters, json_integer(found->results.cluster[rows[i]]));
    return clusters;
}

/* Q's entries as bytes on a logarithmic scale: 0 for 1e-8 or less, 255 for 1 or more. */
static json_t *snapshot_json(const snapshot *picture, const findings *found)
{
    const float decades = 8;
    g_autofree guchar *levels = g_malloc((size_t)(picture->rows * picture->columns));
    for (int64_t i = 0; i < picture->rows; i++)
        for (int64_t j = 0; j < picture->columns; j++) {
            float level = 1 + log10f(picture->q[i][j]) / decades;
            levels[i * picture->columns + j] = (guchar)lroundf(255 * fminf(fmaxf(level, 0), 1));
        }
    g_autofree char *text = g_base64_encode(levels, (size_t)(picture->rows * picture->columns));
    return json_pack("{s:I, s:o, s:o, s:s}", "epoch", (json_int_t)picture->epoch, "rows",
                     clusters_of_json(found, picture->query_rows, picture->rows), "columns",
                     clusters_of_json(found, picture->key_rows, picture->columns), "levels", text);
}

static json_t *training_json(const history *past, const findings *found)
{
    json_t *losses = json_array();
    for (guint i = 0; i < past->losses->len; i++) {
        epoch_loss point = g_array_index(past->losses, epoch_loss, i);
        json_array_append_new(
            losses, json_pack("[I, o]", (json_int_t)point.epoch, number_json(point.loss, 9)));
    }
    json_t *snapshots = json_array();
    for (int i = 0; i < past->snapshot_count; i++)
        json_array_append_new(snapshots, snapshot_json(&past->snapshots[i], found));
    return json_pack("{s:o, s:o}", "losses", losses, "snapshots", snapshots);
}

/* Numbers the CONFUSION_SIDE largest of the groups in their own order, and the rest -1. */
static int32_t *place_largest(const int32_t *group_of_row, int64_t rows, int32_t groups)
{
    g_autofree int64_t *sizes = count_groups(group_of_row, rows, groups);
    int32_t *places = g_new0(int32_t, groups);
    int32_t placed = 0;
    for (int32_t g = 0; g < groups; g++) {
        int32_t ahead = 0;
        for (int32_t other = 0; other < groups; other++)
            ahead += sizes[other] > sizes[g] || (sizes[other] == sizes[g] && other < g);
        places[g] = ahead < CONFUSION_SIDE ? placed++ : -1;
    }
    return places;
}

static json_t *confusion_json(const dataset *input, const findings *found, int32_t clusters)
{
    int32_t classes = (int32_t)input->class_names->len;
    const int32_t *cluster = found->results.cluster;
    g_autofree int32_t *line_of = place_largest(input->labels, input->rows, classes);
    g_autofree int32_t *column_of = place_largest(cluster, input->rows, clusters);
    int64_t counts[CONFUSION_SIDE][CONFUSION_SIDE] = {{0}};
    for (int64_t row = 0; row < input->rows; row++) {
        int32_t line = input->labels[row] < 0 ? -1 : line_of[input->labels[row]];
        int32_t column = cluster[row] < 0 ? -1 : column_of[cluster[row]];
        if (line >= 0 && column >= 0)
            counts[line][column]++;
    }

    json_t *columns = json_array();
    for (int32_t c = 0; c < clusters; c++)
        if (column_of[c] >= 0)
            json_array_append_new(columns, json_integer(c));
    json_t *lines = json_array();
    for (int32_t c = 0; c < classes; c++)
        if (line_of[c] >= 0)
            json_array_append_new(
                lines,
                json_pack("{s:o, s:o}", "name", name_json(input->class_names->pdata[c]), "counts",
                          counts_json(counts[line_of[c]], MIN(clusters, CONFUSION_SIDE))));
    return json_pack("{s:i, s:o, s:o}", "classes", classes, "clusters", columns, "lines", lines);
}

json_t *report_figures(const dataset *input, const findings *found, int32_t clusters,
                       map_sample *sample, const history *past)
{
    json_t *pairs = json_array();
    for (int32_t view = 1; view < found->views; view++)
        json_array_append_new(pairs, pairs_json(input, found, view));
    return json_pack("{s:o, s:o, s:o?, s:o?}", "map", map_json(input, found, sample), "pairs",
                     pairs, "training", past ? training_json(past, found) : NULL, "confusion",
                     input->labels ? confusion_json(input, found, clusters) : NULL);
}

json_t *report_gather(const report_sources *sources, GError **error)
{
    if (!sources->embedding)
        return json_object();
    map_sample sample;
    map_sample_init(&sample, sources->found->rows);
    sample.columns = sources->embedding->columns;
    sample.values = stored_embedding_read(sources->embedding, sample.rows, sample.count, error);
    sample.taken = sample.count;
    json_t *figures = sample.values ? report_figures(sources->input, sources->found,
                                                     sources->clusters, &sample, sources->past)
                                    : NULL;
    map_sample_clear(&sample);
    return figures;
}
