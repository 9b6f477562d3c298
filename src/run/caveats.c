#include "run/caveats.h"

bool warn_of_caveats(job *work, const corregen_settings *settings, const corregen_model *model,
                     const corregen_results *results, GError **error)
{
    dataset *input = work->input;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    bool done =
        dataset_count_gaps(input, work->data, settings, warnings, error) &&
        (!results || library_ok(corregen_review_results(input->tables, input->view_count, model,
                                                        results, WARNINGS_INTO(warnings)),
                                error)) &&
        (!results ||
         library_ok(corregen_review_batches(work->data, model, results, WARNINGS_INTO(warnings)),
                    error));
    console_warn_all(&work->out, warnings);
    return done;
}

bool warn_of_match(job *work, const corregen_settings *settings, const corregen_results *results,
                   GError **error)
{
    const corregen_table *const piles[] = {work->input->tables[0], work->second_pile->tables[0]};
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    corregen_status status = CORREGEN_OK;
    for (int32_t v = 0; v < 2 && status == CORREGEN_OK; v++)
        status = corregen_count_gaps(piles[v], v, settings, WARNINGS_INTO(warnings), NULL);
    if (status == CORREGEN_OK)
        status = corregen_review_match(piles, results, WARNINGS_INTO(warnings));
    console_warn_all(&work->out, warnings);
    return library_ok(status, error);
}
