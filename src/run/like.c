#include "run/like.h"

#include "run/columns.h"

static bool predict_with(const corregen_model *model, const job *work, int32_t *cluster,
                         GError **error)
{
    g_autoptr(dataset) input = dataset_borrow_views(work->input);
    g_autoptr(corregen_data) data = NULL;
    corregen_results results = {.size = sizeof results, .cluster = cluster};
    return columns_align(input, model, error) &&
           library_ok(corregen_data_create(input->matrices, input->view_count, NULL, &data),
                      error) &&
           library_ok(corregen_model_predict(model, data, work->asked.settings, &results), error);
}

int32_t *like_predict(const job *work, GError **error)
{
    const char *path = work->args->like;
    g_autoptr(corregen_model) model = model_load(path, error);
    if (!model)
        return NULL;
    g_autofree int32_t *cluster = g_new(int32_t, work->input->rows);
    if (predict_with(model, work, cluster, error))
        return g_steal_pointer(&cluster);
    g_prefix_error(error, "--like %s: ", path);
    return NULL;
}

bool like_renumber(const int32_t *earlier, corregen_model *model, findings *found, GError **error)
{
    int32_t *cluster = found->results.cluster;
    if (!library_ok(corregen_model_renumber(model, earlier, cluster, found->rows), error))
        return false;
    int64_t compared = 0;
    int64_t agreeing = 0;
    for (int64_t row = 0; row < found->rows; row++)
        if (cluster[row] >= 0 && earlier[row] >= 0) {
            compared++;
            agreeing += cluster[row] == earlier[row];
        }
    found->like_agreement = (double)agreeing / (double)MAX(compared, 1);
    return true;
}
