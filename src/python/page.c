/* The tool's report for the Python package, as a shared object of its own. _page.py calls it. */
#include "report/report.h"
#include "report/tallies.h"

#include <errno.h>

typedef struct page_request {
    size_t size;
    /* JSON: the `summary`'s keys that do not follow from the results, a list of one or two `piles`
     * with their `rows`, `ids` and `notes`, each view's `features`, the `batches`' names, and
     * `pictures`. */
    const char *description;
    const char *path;
    const corregen_results *results;
    int32_t *batch;
    const corregen_model *model; /* NULL after an audit, which has none of the rest */
    const corregen_markers *markers;
    const float *embedding;
} page_request;

/* Returns NULL, or a message that lasts until this thread's next call. */
CORREGEN_API const char *corregen_page_write(const page_request *request);

/* They point into the JSON, and `owned` keeps the array. */
static const char **texts_of(const json_t *list, GPtrArray *owned)
{
    const char **texts =
        json_is_array(list) ? g_new0(const char *, json_array_size(list) + 1) : NULL;
    for (size_t i = 0; texts && i < json_array_size(list); i++)
        texts[i] = json_string_value(json_array_get(list, i));
    g_ptr_array_add(owned, (void *)texts);
    return texts;
}

static dataset pile_of(const json_t *pile, GArray *notes, GPtrArray *owned)
{
    const json_t *columns = json_object_get(pile, "notes");
    for (size_t i = 0; i < json_array_size(columns); i++) {
        const json_t *column = json_array_get(columns, i);
        const dataset_note added = {json_string_value(json_object_get(column, "name")), -1,
                                    .cells = texts_of(json_object_get(column, "cells"), owned)};
        g_array_append_val(notes, added);
    }
    return (dataset){json_integer_value(json_object_get(pile, "rows")),
                     .ids = texts_of(json_object_get(pile, "ids"), owned), .notes = notes};
}

static bool add_model(const page_request *request, report_sources *sources, findings *found,
                      GPtrArray *owned, GError **error)
{
    const corregen_model_info info = model_info(request->model);
    sources->clusters = info.clusters;
    sources->level_count = info.level_count;
    memcpy(sources->levels, info.levels, (size_t)info.level_count * sizeof *info.levels);
    found->markers = request->markers ? *request->markers : found->markers;
    g_ptr_array_add(owned,
                    found->results.levels = g_new(int32_t, found->rows * CORREGEN_MAX_LEVELS));
    return library_ok(corregen_model_assign(request->model, request->embedding, found->rows,
                                            &(corregen_results){sizeof(corregen_results),
                                                                .levels = found->results.levels}),
                      error);
}

static bool save(const char *path, const report_sources *sources, json_t *summary, GError **error)
{
    json_auto_t *figures = report_gather(sources, error);
    if (!figures)
        return false;
    FILE *stream = fopen(path, "wbe");
    if (!stream)
        return FAIL(error, "cannot write %s: %s", path, g_strerror(errno));
    const bool written = write_report(stream, summary, figures, error);
    const bool failed = ferror(stream) != 0;
    const bool closed = fclose(stream) == 0;
    return written &&
           ((closed && !failed) || FAIL(error, "cannot write %s: %s", path, g_strerror(errno)));
}

static bool write_page(const page_request *request, const json_t *description, GError **error)
{
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) notes = g_array_new(false, false, sizeof(dataset_note));
    g_autoptr(GArray) partner_notes = g_array_new(false, false, sizeof(dataset_note));
    g_autoptr(GArray) slips = g_array_new(false, false, sizeof(corregen_slip));
    g_autoptr(GPtrArray) batch_names = g_ptr_array_new();
    const json_t *piles = json_object_get(description, "piles");
    const json_t *features = json_object_get(description, "features");
    const bool is_match = json_array_size(piles) > 1;
    dataset input = pile_of(json_array_get(piles, 0), notes, owned);
    const dataset second = pile_of(json_array_get(piles, 1), partner_notes, owned);
    for (size_t v = 0; v < json_array_size(features); v++)
        input.views[v].features = texts_of(json_array_get(features, v), owned);
    for (const char **name = texts_of(json_object_get(description, "batches"), owned);
         name && *name; name++)
        g_ptr_array_add(batch_names, (void *)*name);
    input.batches = (classes){request->batch, .names = batch_names};

    findings found = {input.rows, (int32_t)json_array_size(features), *request->results,
                      .slips = slips};
    const corregen_model_info info =
        request->model ? model_info(request->model) : (corregen_model_info){0};
    const stored_embedding embedding = {info.embedding_columns, .values = request->embedding};
    g_autofree char *folder = g_path_get_dirname(request->path);
    report_sources sources = {
        &input,           is_match ? &second : &input,
        &found,           .pictures = json_string_value(json_object_get(description, "pictures")),
        .folder = folder, .embedding = &embedding};
    if (request->model && !add_model(request, &sources, &found, owned, error))
        return false;
    json_auto_t *summary = json_object();
    if (is_match)
        tally_match(summary, &found, second.rows);
    else
        tally_findings(summary, &found, &input.batches, request->model ? &info : NULL);
    json_object_update(summary, json_object_get(description, "summary"));
    return save(request->path, &sources, summary, error);
}

const char *corregen_page_write(const page_request *request)
{
    static _Thread_local char message[1024];
    g_autoptr(GError) error = NULL;
    json_auto_t *description = json_loads(request->description, 0, NULL);
    if (description && write_page(request, description, &error))
        return NULL;
    g_strlcpy(message, error ? error->message : "a name is not valid text", sizeof message);
    return message;
}
