#include "report/figures.h"

#include <math.h>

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

json_t *training_json(const history *past, const findings *found)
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
