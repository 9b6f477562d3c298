/* The host's tables, and the warnings about them. */
#ifndef CG_TABLES_TABLE_H
#define CG_TABLES_TABLE_H

#include "corregen.h"

/* The views, and as many tables about the samples. */
#define CG_MAX_TABLES (4 * CORREGEN_MAX_VIEWS)

/* It has a label, and points into itself. */
typedef struct cg_table {
    corregen_table given;
    corregen_matrix matrix; /* only its shape is checked; zeros if the host gave none */
    char default_label[16];
} cg_table;

corregen_status cg_table_import(cg_table *table, const corregen_table *hosts, int view);
corregen_status cg_tables_import(cg_table *tables, const corregen_table *const *hosts,
                                 int32_t count, int32_t most);

/* `names` may be NULL, but none of them. */
corregen_status cg_check_names(const char *const *names, int64_t count, const char *what);

__attribute__((format(printf, 4, 5))) corregen_status cg_warn(const corregen_listener *listener,
                                                              corregen_warning_code code, int view,
                                                              const char *format, ...);

#endif
