#include "report/notes.h"

#include "report/budget.h"
#include "report/text.h"

#include <stdlib.h>

static bool is_pictures(const report_sources *sources, const dataset_note *column)
{
    return g_strcmp0(column->name, sources->pictures) == 0;
}

/* NULL for one that the page has no room for. */
static const dataset_note *note_at(const report_sources *sources, const dataset *data, guint place)
{
    const dataset_note *column = &g_array_index(data->notes, dataset_note, place);
    return place < MOST_NOTES || is_pictures(sources, column) ? column : NULL;
}

int64_t described_bytes(const report_sources *sources, const dataset *data, int64_t row)
{
    enum {
        BYTES_OF_A_BATCH = 5,
        BYTES_OF_A_LETTER = 6
    };
    dataset_id_buffer number;
    int64_t bytes =
        page_bytes(dataset_id(data, row, &number)) + (data->batches.of_row ? BYTES_OF_A_BATCH : 0);
    for (guint i = 0; i < data->notes->len; i++) {
        const dataset_note *column = note_at(sources, data, i);
        const int64_t whole = column ? page_bytes(dataset_note_text(column, row)) : 0;
        bytes += column && is_pictures(sources, column)
                     ? whole
                     : MIN(whole, (int64_t)LONGEST_NOTE * BYTES_OF_A_LETTER);
    }
    return bytes;
}

static GStrv split_real_path(const char *folder)
{
    g_autofree char *real = realpath(folder, NULL);
    g_autofree char *whole = g_canonicalize_filename(real ? real : folder, NULL);
    return g_strsplit(whole + 1, "/", -1);
}

/* A picture's path starts at its table's folder, unless the first is found only from here. The page
 * gets the way there. */
static json_t *picture_base_json(const report_sources *sources, const dataset_note *column)
{
    g_autofree char *beside = g_path_get_dirname(column->path ? column->path : "");
    g_autofree char *first = g_build_filename(beside, column->cells[0], NULL);
    const bool from_here = !g_file_test(first, G_FILE_TEST_EXISTS) &&
                           g_file_test(column->cells[0], G_FILE_TEST_EXISTS);
    g_auto(GStrv) from = split_real_path(sources->folder);
    g_auto(GStrv) to = split_real_path(from_here ? "." : beside);
    int shared = 0;
    while (from[shared] && g_strcmp0(from[shared], to[shared]) == 0)
        shared++;
    g_autoptr(GString) way = g_string_new(NULL);
    for (int i = shared; from[i]; i++)
        g_string_append(way, "../");
    for (int i = shared; to[i]; i++)
        g_string_append_printf(way, "%s/", to[i]);
    return text_json(way->str);
}

static json_t *note_json(const report_sources *sources, const dataset_note *column,
                         const int64_t *rows, int64_t count)
{
    const bool pictures = is_pictures(sources, column);
    json_t *cells = json_array();
    for (int64_t i = 0; i < count; i++)
        json_array_append_new(cells, clipped_json(dataset_note_text(column, rows[i]),
                                                  pictures ? G_MAXLONG : LONGEST_NOTE));
    return json_pack("{s:o, s:i, s:o, s:o?}", "name", short_name_json(column->name), "view",
                     column->view, "cells", cells, "base",
                     pictures ? picture_base_json(sources, column) : NULL);
}

json_t *described_json(const report_sources *sources, const dataset *data, const int64_t *rows,
                       int64_t count)
{
    json_t *ids = json_array();
    json_t *batches = json_array();
    json_t *notes = json_array();
    for (int64_t i = 0; i < count; i++) {
        dataset_id_buffer number;
        json_array_append_new(ids, text_json(dataset_id(data, rows[i], &number)));
        if (data->batches.of_row)
            json_array_append_new(batches, json_integer(data->batches.of_row[rows[i]]));
    }
    for (guint i = 0; i < data->notes->len; i++)
        if (note_at(sources, data, i))
            json_array_append_new(notes,
                                  note_json(sources, note_at(sources, data, i), rows, count));
    return json_pack("{s:o, s:o, s:o}", "id", ids, "batch", batches, "notes", notes);
}
