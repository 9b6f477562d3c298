/* The names of a fit's views and columns, by which those of new data are found. */
#ifndef CG_TABLES_NAMES_H
#define CG_TABLES_NAMES_H

#include "storage/archive.h"
#include "tables/table.h"

/* All zero if there are none. */
typedef struct cg_name_list {
    cg_bytes text; /* the names in turn, each with its terminator */
    const char **names;
} cg_name_list;

/* Copies the names, which may be NULL. */
corregen_status cg_name_list_store(cg_name_list *list, const char *const *names, int64_t count,
                                   cg_arena *arena);
void cg_name_list_fields(cg_archive *archive, cg_name_list *list, int64_t count);

struct corregen_names {
    cg_arena *arena;   /* the owner's */
    const char *owner; /* "model" or "audit" */
    int views;
    int64_t columns[CORREGEN_MAX_VIEWS];
    cg_name_list features[CORREGEN_MAX_VIEWS];
    cg_name_list view_names[CORREGEN_MAX_VIEWS]; /* of one name each */
};

/* ---- names.c; the fields before `features` are set ---- */

corregen_status cg_names_check_view(const corregen_names *names, int32_t view);
corregen_status cg_names_set(corregen_names *names, const corregen_table *const *tables,
                             int32_t views);
corregen_status cg_names_set_features(corregen_names *names, int32_t view,
                                      const char *const *features);
corregen_status cg_names_copy(const corregen_names *original, corregen_names *copy);
void cg_names_fields(cg_archive *archive, corregen_names *names);

/* ---- match_columns.c ---- */

/* `places` has one for each column of the fit. `renamed` counts those taken by their position. */
corregen_status cg_match_columns(const corregen_names *names, int32_t view, const cg_table *table,
                                 int64_t *places, int64_t *renamed);

#endif
