#define _ISOC2X_SOURCE /* NOLINT(bugprone-reserved-identifier): for strfromd */
#include "output/tables.h"

#include "files/names.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static void write_id(FILE *stream, const dataset *input, int64_t row)
{
    dataset_id_buffer buffer;
    write_name(stream, dataset_id(input, row, &buffer));
}

/* Each cell but a line's first starts with its comma, and is empty for a -1. */
static void write_id_cell(FILE *stream, const dataset *input, int64_t row)
{
    fputc(',', stream);
    if (row >= 0)
        write_id(stream, input, row);
}

static void write_index_cell(FILE *stream, int64_t index)
{
    fputc(',', stream);
    if (index >= 0)
        fputs(decimal_text(index, &(dataset_id_buffer){0}), stream);
}

void write_number_cell(FILE *stream, double value)
{
    fputc(',', stream);
    char text[32];
    if (!isnan(value))
        fwrite(text, 1, (size_t)strfromd(text, sizeof text, "%.7g", value), stream);
}

bool write_clusters(output_folder *folder, const dataset *input, const findings *found,
                    const corregen_model_info *model, GError **error)
{
    FILE *stream = folder_begin(folder, CLUSTERS_FILE, error);
    if (!stream)
        return false;
    const int32_t *label = found->results.label;
    fprintf(stream, "id,cluster,confidence,unfamiliar%s\n",
            label ? ",label,label_probability" : "");
    for (int64_t row = 0; row < found->rows && !ferror(stream); row++) {
        write_id(stream, input, row);
        write_index_cell(stream, found->results.cluster[row]);
        write_number_cell(stream, found->results.confidence[row]);
        write_index_cell(stream, found->results.unfamiliar[row]);
        if (label) {
            fputc(',', stream);
            write_name(stream, label[row] < 0 ? "" : model->label_names[label[row]]);
            write_number_cell(stream, found->results.label_probability[row]);
        }
        fputc('\n', stream);
    }
    return folder_end(folder, error);
}

bool write_levels(output_folder *folder, const dataset *input, const findings *found,
                  const corregen_model_info *model, GError **error)
{
    FILE *stream = folder_begin(folder, LEVELS_FILE, error);
    if (!stream)
        return false;
    int32_t own = 0; /* the place of the fit's count among the levels */
    while (own < model->level_count && model->levels[own] < model->clusters)
        own++;
    fputs("id", stream);
    for (int32_t k = 0; k <= model->level_count; k++)
        fprintf(stream, ",k%d", k == own ? model->clusters : model->levels[k - (k > own)]);
    fputc('\n', stream);
    for (int64_t row = 0; row < found->rows && !ferror(stream); row++) {
        const int32_t *levels = found->results.levels + row * CORREGEN_MAX_LEVELS;
        write_id(stream, input, row);
        for (int32_t k = 0; k <= model->level_count; k++)
            write_index_cell(stream,
                             k == own ? found->results.cluster[row] : levels[k - (k > own)]);
        fputc('\n', stream);
    }
    return folder_end(folder, error);
}

static void write_pair(FILE *stream, const dataset *input, pair_audit pair)
{
    write_number_cell(stream, pair.match_probability);
    write_id_cell(stream, input, pair.best_partner);
    write_number_cell(stream, pair.unalignable);
    write_id_cell(stream, input, pair.partner);
    write_number_cell(stream, pair.partner_probability);
    fputc(',', stream);
    fputs(corregen_finding_name(pair.finding), stream);
    write_index_cell(stream, pair.at_fault);
    fputc(',', stream);
    fputs(corregen_cause_name(pair.cause), stream);
    write_id_cell(stream, input, pair.related);
    write_index_cell(stream, pair.change_group);
    write_id_cell(stream, input, pair.runner_up);
    write_number_cell(stream, pair.runner_up_probability);
}

bool write_pairs(output_folder *folder, const dataset *input, const dataset *others,
                 const findings *found, GError **error)
{
    FILE *stream = folder_begin(folder, PAIRS_FILE, error);
    if (!stream)
        return false;
    fputs("id,view,match_probability,best_partner,unalignable,"
          "partner,partner_probability,finding,at_fault,"
          "cause,related,change_group,runner_up,runner_up_probability\n",
          stream);
    for (int64_t row = 0; row < found->rows && !ferror(stream); row++)
        for (int32_t view = 1; view < found->views; view++) {
            write_id(stream, input, row);
            write_index_cell(stream, view);
            write_pair(stream, others, findings_pair(found, row, view));
            fputc('\n', stream);
        }
    return folder_end(folder, error);
}

static void write_marker(FILE *stream, const dataset_view *view, cluster_marker marker)
{
    fputc(',', stream);
    if (view->features)
        write_name(stream, view->features[marker.feature]);
    else
        fprintf(stream, "%" PRId64, marker.feature);
    write_number_cell(stream, marker.effect);
    write_number_cell(stream, marker.mean_inside);
    write_number_cell(stream, marker.mean_outside);
}

bool write_markers(output_folder *folder, const dataset *input, const findings *found,
                   int32_t clusters, GError **error)
{
    FILE *stream = folder_begin(folder, MARKERS_FILE, error);
    if (!stream)
        return false;
    fputs("cluster,view,feature,effect,mean_inside,mean_outside\n", stream);
    for (int32_t cluster = 0; cluster < clusters; cluster++)
        for (int32_t view = 0; view < found->views; view++)
            for (int64_t rank = 0; rank < found->markers.count; rank++) {
                cluster_marker marker = findings_marker(found, cluster, view, rank);
                if (marker.feature < 0)
                    break;
                fprintf(stream, "%d,%d", cluster, view);
                write_marker(stream, &input->views[view], marker);
                fputc('\n', stream);
            }
    return folder_end(folder, error);
}
