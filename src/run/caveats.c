#include "run/caveats.h"

bool warn_of_caveats(job *work, const corregen_settings *settings, const corregen_model *model,
                     const corregen_results *results, GError **error)
{
    dataset *input = work->input;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    bool done =
        dataset_count_gaps(input, settings, warnings, error) &&
        (!results || library_ok(corregen_review_results(input->tables, input->view_count, model,
                                                        results, WARNINGS_INTO(warnings)),
                                error));
    console_warn_all(&work->out, warnings);
    return done;
}
