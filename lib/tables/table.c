#include "tables/table.h"

#include "core/abi.h"
#include "core/error.h"
#include "core/numbers.h"
#include "core/text.h"

#include <inttypes.h>

enum {
    WARNING_BYTES = 2048
};

corregen_status cg_check_names(const char *const *names, int64_t count, const char *what)
{
    for (int64_t i = 0; names && i < count; i++)
        if (!names[i])
            return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "the name of %s %" PRId64 " is NULL", what, i);
    return CORREGEN_OK;
}

corregen_status cg_table_import(cg_table *table, const corregen_table *hosts, int view)
{
    *table = (cg_table){.default_label = ""};
    CG_TRY(cg_import(&table->given, sizeof table->given, hosts, "a table"));
    cg_format(table->default_label, sizeof table->default_label, "view %d", view);
    if (!table->given.label)
        table->given.label = table->default_label;
    if (table->given.matrix)
        CG_TRY(CG_IMPORT(&table->matrix, table->given.matrix));
    CG_TRY(cg_check_count(table->matrix.rows, 0, CORREGEN_MAX_ROWS, "the number of rows"));
    CG_TRY(cg_check_count(table->matrix.columns, 0, CORREGEN_MAX_COLUMNS, "the number of columns"));
    return cg_check_names(table->given.features, table->matrix.columns, "column");
}

corregen_status cg_tables_import(cg_table *tables, const corregen_table *const *hosts,
                                 int32_t count, int32_t most)
{
    CG_REQUIRE(hosts);
    CG_TRY(cg_check_count(count, 1, most, "the number of tables"));
    for (int t = 0; t < count; t++)
        CG_TRY(cg_table_import(&tables[t], hosts[t], t));
    return CORREGEN_OK;
}

corregen_status cg_warn(const corregen_listener *listener, corregen_warning_code code, int view,
                        const char *format, ...)
{
    corregen_listener ours = {0};
    if (listener)
        CG_TRY(CG_IMPORT(&ours, listener));
    if (!ours.warn)
        return CORREGEN_OK;
    char text[WARNING_BYTES];
    va_list arguments;
    va_start(arguments, format);
    cg_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    const corregen_warning warning = {sizeof warning, text, (int32_t)code, view};
    return cg_callback_result(ours.warn(ours.user, &warning), "listener's");
}

const char *corregen_warning_name(int32_t code)
{
    static const char *const names[] = {"no_ids",
                                        "lacking_ids",
                                        "renamed_columns",
                                        "unused_columns",
                                        "missing_cells",
                                        "missing_value",
                                        "empty_rows",
                                        "placeholders",
                                        "unaudited",
                                        "no_link",
                                        "unreliable_rate",
                                        "fewer_clusters",
                                        "unsupported_clusters",
                                        "unclustered",
                                        "other_clusters",
                                        "slow_blas",
                                        "groups_only",
                                        "unverified_link",
                                        "lacking_view",
                                        "lacking_columns",
                                        "no_batch",
                                        "lone_batch",
                                        "unfamiliar_rows"};
    return code >= 0 && code < CG_LENGTH(names) ? names[code] : NULL;
}
