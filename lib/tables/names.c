#include "tables/names.h"

#include "core/error.h"

#include <inttypes.h>

corregen_status cg_names_check_view(const corregen_names *names, int32_t view)
{
    CG_REQUIRE(names);
    if (view < 0 || view >= names->views)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "there is no view %d in a %s of %d views", view,
                       names->owner, names->views);
    return CORREGEN_OK;
}

const char *corregen_names_view(const corregen_names *names, int32_t view)
{
    if (!names || view < 0 || view >= names->views)
        return NULL;
    return (const char *)names->view_names[view].text.start;
}

int64_t corregen_names_columns(const corregen_names *names, int32_t view)
{
    return names && view >= 0 && view < names->views ? names->columns[view] : 0;
}

/* `text` lives as long as the arena, and holds `count` names. */
static corregen_status adopt(cg_name_list *list, cg_bytes text, int64_t count, cg_arena *arena)
{
    const char **names = CG_NEW(arena, const char *, count);
    CG_TRY(cg_arena_status(arena));
    const char *next = (const char *)text.start;
    for (int64_t i = 0; i < count; i++, next += strlen(next) + 1)
        names[i] = next;
    *list = (cg_name_list){text, names};
    return CORREGEN_OK;
}

corregen_status cg_name_list_store(cg_name_list *list, const char *const *names, int64_t count,
                                   cg_arena *arena)
{
    if (!names) {
        *list = (cg_name_list){0};
        return CORREGEN_OK;
    }
    size_t bytes = 0;
    for (int64_t i = 0; i < count; i++)
        bytes += strlen(names[i]) + 1;
    arena->failed = false; /* the host may try again after a lack of memory */
    char *text = CG_NEW(arena, char, (int64_t)bytes);
    CG_TRY(cg_arena_status(arena));
    char *next = text;
    for (int64_t i = 0; i < count; i++)
        next = stpcpy(next, names[i]) + 1;
    return adopt(list, (cg_bytes){(const uint8_t *)text, bytes}, count, arena);
}

corregen_status cg_names_set_features(corregen_names *names, int32_t view,
                                      const char *const *features)
{
    CG_TRY(cg_names_check_view(names, view));
    CG_TRY(cg_check_names(features, names->columns[view], "column"));
    return cg_name_list_store(&names->features[view], features, names->columns[view], names->arena);
}

corregen_status cg_names_set(corregen_names *names, const corregen_table *const *tables,
                             int32_t views)
{
    cg_table given[CORREGEN_MAX_VIEWS];
    CG_TRY(cg_tables_import(given, tables, views, CORREGEN_MAX_VIEWS));
    if (views != names->views)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "the %s has %d views, not %d", names->owner,
                       names->views, views);
    for (int view = 0; view < views; view++)
        if (given[view].matrix.columns != names->columns[view])
            return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "%s has %" PRId64 " columns, not %" PRId64,
                           given[view].given.label, given[view].matrix.columns,
                           names->columns[view]);
    for (int view = 0; view < views; view++) {
        const corregen_table *table = &given[view].given;
        CG_TRY(cg_names_set_features(names, view, table->features));
        CG_TRY(cg_name_list_store(&names->view_names[view], table->name ? &table->name : NULL, 1,
                                  names->arena));
    }
    return CORREGEN_OK;
}

corregen_status cg_names_copy(const corregen_names *original, corregen_names *copy)
{
    for (int view = 0; view < original->views; view++) {
        CG_TRY(cg_names_set_features(copy, view, original->features[view].names));
        CG_TRY(cg_name_list_store(&copy->view_names[view], original->view_names[view].names, 1,
                                  copy->arena));
    }
    return CORREGEN_OK;
}

static void load_list(cg_archive *archive, cg_name_list *list, int64_t count, int64_t bytes)
{
    const uint8_t *text = cg_archive_array(archive, NULL, 1, bytes, 1);
    if (!cg_archive_ok(archive))
        return;
    int64_t found = 0;
    for (int64_t i = 0; i < bytes; i++)
        found += text[i] == '\0';
    if (found != count || text[bytes - 1] != '\0')
        cg_archive_refuse(archive, "a list has the wrong number of names");
    else
        cg_archive_note(archive,
                        adopt(list, (cg_bytes){text, (size_t)bytes}, count, archive->arena));
}

void cg_name_list_fields(cg_archive *archive, cg_name_list *list, int64_t count)
{
    int64_t bytes = (int64_t)list->text.count;
    cg_archive_integer(archive, &bytes, 0, INT64_MAX);
    if (!archive->loading)
        cg_archive_bytes(archive, (void *)list->text.start, list->text.count);
    else if (bytes > 0)
        load_list(archive, list, count, bytes);
}

void cg_names_fields(cg_archive *archive, corregen_names *names)
{
    for (int view = 0; view < names->views; view++)
        cg_name_list_fields(archive, &names->features[view], names->columns[view]);
    for (int view = 0; archive->version > 1 && view < names->views; view++)
        cg_name_list_fields(archive, &names->view_names[view], 1);
}
