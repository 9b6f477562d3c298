#include "run/like.h"

static bool predict_with(const corregen_model *model, const job *work, int32_t *cluster,
                         GError **error)
{
    if (!dataset_hold_in_memory(work->input, error))
        return false;
    g_autoptr(dataset) input =
        dataset_borrow_views(work->input, corregen_model_names(model), error);
    g_autoptr(corregen_data) data = NULL;
    corregen_results results = {.size = sizeof results, .cluster = cluster};
    const classes *batches = &work->input->batches;
    return input &&
           library_ok(corregen_data_create(input->matrices, input->view_count, NULL, &data),
                      error) &&
           (!batches->of_row ||
            library_ok(corregen_data_set_batches(data, batches->of_row, classes_names(batches),
                                                 classes_count(batches)),
                       error)) &&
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

bool like_renumber(job *work, const int32_t *earlier, corregen_model *model, findings *found,
                   GError **error)
{
    int32_t *cluster = found->results.cluster;
    if (!library_ok(corregen_model_renumber(model, earlier, cluster, found->rows), error))
        return false;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    corregen_review_numbers(earlier, cluster, found->rows, WARNINGS_INTO(warnings),
                            &found->like_agreement);
    console_warn_all(&work->out, warnings);
    return true;
}
