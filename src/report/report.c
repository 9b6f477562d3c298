#include "report/report.h"

#include "report/figures.h"

#include <string.h>

/* Made from report/page/ by the build. */
extern const unsigned char report_page[];

#define DATA_PLACE "{\"replaced by\": \"the data\"}"

static json_t *histograms_json(const findings *found)
{
    enum {
        BINS = 20
    };
    json_t *histograms = json_pack("[n]");
    for (int32_t view = 1; view < found->views; view++) {
        int64_t counts[BINS] = {0};
        for (int64_t row = 0; row < found->rows; row++) {
            double probability = findings_pair(found, row, view).match_probability;
            if (probability >= 0)
                counts[MIN((int)(probability * BINS), BINS - 1)]++;
        }
        json_array_append_new(histograms, counts_json(counts, BINS));
    }
    return histograms;
}

json_t *report_gather(const report_sources *sources, GError **error)
{
    g_auto(selection) chosen = select_samples(sources);
    json_t *map = chosen.mapped > 0 ? map_json(sources, &chosen, error) : json_null();
    if (!map)
        return NULL;
    json_t *figures = json_pack("{s:o, s:o, s:o, s:o}", "samples", samples_json(sources, &chosen),
                                "histograms", histograms_json(sources->found), "map", map,
                                "markers", markers_json(sources, &chosen));
    json_object_set_new(figures, "suspects", suspects_json(sources, &chosen));
    if (sources->clusters > 0 && sources->input->labels.of_row)
        json_object_set_new(figures, "labels", labels_json(sources, &chosen));
    if (sources->past)
        json_object_set_new(figures, "training", training_json(sources->past, sources->found));
    return figures;
}

/* In JSON a '<' can stand only inside a string. Escaped, it cannot end the script element. */
static int write_escaped(const char *text, size_t count, void *stream)
{
    for (size_t i = 0; i < count; i++)
        if (text[i] == '<')
            fputs("\\u003c", stream);
        else
            putc_unlocked(text[i], stream);
    return 0;
}

bool write_report(FILE *stream, json_t *summary, json_t *figures, GError **error)
{
    const char *page = (const char *)report_page;
    const char *place = strstr(page, DATA_PLACE);
    json_auto_t *data = json_pack("{s:O, s:O}", "summary", summary, "figures", figures);
    fwrite(page, 1, (size_t)(place - page), stream);
    bool dumped = json_dump_callback(data, write_escaped, stream, JSON_COMPACT | JSON_DIGITS) == 0;
    fputs(place + strlen(DATA_PLACE), stream);
    return dumped || FAIL(error, "out of memory for " REPORT_FILE);
}
