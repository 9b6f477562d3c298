#include "run/columns.h"

#include <inttypes.h>

/* A view's columns against the model's. */
typedef struct alignment {
    const dataset_view *view;
    const char *const *model_names; /* or NULL */
    int64_t model_columns;
    int64_t *places; /* of each of the model's columns in the view */
    corregen_feature_match match;
} alignment;

bool columns_store_names(corregen_model *model, const dataset *input, GError **error)
{
    for (int32_t v = 0; v < input->view_count; v++)
        if (!library_ok(corregen_model_set_feature_names(model, v, input->views[v].features),
                        error))
            return false;
    return true;
}

static char *renamed_warning(const alignment *columns)
{
    const char **names = columns->view->features;
    int64_t first = 0;
    while (g_str_equal(names[columns->places[first]], columns->model_names[first]))
        first++;
    g_autoptr(GString) line = g_string_new(columns->view->name);
    g_string_append_printf(line,
                           ": the column \"%s\" is taken as the model's \"%s\", by its position",
                           names[columns->places[first]], columns->model_names[first]);
    if (columns->match.renamed > 1)
        g_string_append_printf(line, "; %" PRId64 " of the %" PRId64 " columns have new names",
                               columns->match.renamed, columns->model_columns);
    return one_line(line->str);
}

static char *unused_warning(const alignment *columns)
{
    g_autofree bool *used = g_new0(bool, columns->view->matrix.columns);
    for (int64_t j = 0; j < columns->model_columns; j++)
        used[columns->places[j]] = true;
    int64_t first = 0;
    while (used[first])
        first++;
    g_autoptr(GString) line = g_string_new(columns->view->name);
    g_string_append_printf(line, ": the model does not know the column \"%s\"",
                           columns->view->features[first]);
    if (columns->match.unused > 1)
        g_string_append_printf(line, " and %" PRId64 " more, and leaves them out",
                               columns->match.unused - 1);
    else
        g_string_append(line, ", and leaves it out");
    return one_line(line->str);
}

static bool align_view(dataset *input, int32_t v, const corregen_model *model,
                       int64_t model_columns, GError **error)
{
    const dataset_view *view = &input->views[v];
    if (!view->features || !corregen_model_feature_names(model, v))
        return view->matrix.columns == model_columns ||
               FAIL(error, "%s has %" PRId64 " columns, but the model's view %d has %" PRId64,
                    view->name, view->matrix.columns, v, model_columns);

    g_autofree int64_t *places = g_new(int64_t, model_columns);
    alignment columns = {view, corregen_model_feature_names(model, v), model_columns, places,
                         CORREGEN_INIT(columns.match)};
    if (corregen_model_match_features(model, v, view->features, view->matrix.columns, places,
                                      &columns.match) != CORREGEN_OK)
        return FAIL(error, "%s: %s", view->name, corregen_last_error());
    if (columns.match.renamed > 0)
        g_ptr_array_add(input->warnings, renamed_warning(&columns));
    if (columns.match.unused > 0)
        g_ptr_array_add(input->warnings, unused_warning(&columns));
    return dataset_select_columns(input, v, places, model_columns, error);
}

bool columns_align(dataset *input, const corregen_model *model, GError **error)
{
    corregen_model_info info = model_info(model);
    if (input->view_count != info.views)
        return FAIL(error, "the model was trained on %d views, but %d were given", info.views,
                    input->view_count);
    for (int32_t v = 0; v < info.views; v++)
        if (!align_view(input, v, model, info.columns[v], error))
            return false;
    return true;
}
