#include "repair/outputs.h"

#include "input/table/rearrange.h"

typedef struct arranger {
    const repair_plan *plan;
    bool *kept;
    bool by_place; /* some file has no ids, so every file keeps a line for each sample */
} arranger;

bool mended_is_order(const mended *file)
{
    return !file->input->layout.text && !can_write_shards(file->input);
}

static const table *table_of(const repair_plan *plan, int32_t view)
{
    return plan->partners != plan->samples && view == 1 ? plan->partners->views[0].source
                                                        : plan->samples->views[view].source;
}

/* `view` is -1 for rows that stay. */
static int64_t source_row(const repair_plan *plan, const table *input, int32_t view, int64_t sample)
{
    const int64_t source = view < 0 ? sample : plan->sources[sample * plan->views + view];
    return source < 0 ? -1 : table_source(input, source);
}

/* A table keeps the order of its own lines. */
static int by_own_row(const void *left, const void *right)
{
    const guint64 a = (guint64)((const mended_row *)left)->own;
    const guint64 b = (guint64)((const mended_row *)right)->own;
    return (a > b) - (a < b);
}

static mended arrange(const arranger *a, const table *input, int32_t view, bool keeps_gaps)
{
    const repair_plan *plan = a->plan;
    const bool is_second_pile = plan->partners != plan->samples && view == 1;
    mended file = {plan->samples, input, g_array_new(false, false, sizeof(mended_row)),
                   .names = g_ptr_array_new_with_free_func(g_free)};
    for (int64_t sample = 0; sample < plan->samples->rows; sample++) {
        const mended_row row = {sample, is_second_pile ? -1 : table_source(input, sample),
                                source_row(plan, input, view, sample)};
        if (!a->kept[sample])
            continue;
        file.moved += row.source >= 0 && row.source != row.own;
        file.emptied += row.source < 0 && (row.own >= 0 || is_second_pile);
        if (row.source >= 0 || (keeps_gaps && (row.own >= 0 || is_second_pile)))
            g_array_append_val(file.rows, row);
    }
    if (input->ids)
        g_array_sort(file.rows, by_own_row);
    return file;
}

static bool mark_moving(mended *file, char *const *names, GError **error)
{
    const table *about = file->input;
    if (!about->layout.text)
        return FAIL(error, "%s is no table of text, so its columns cannot move apart", about->name);
    file->moving = g_new0(bool, about->layout.width);
    for (; *names; names++) {
        const note *found = table_find_note(about, *names);
        if (!found)
            return FAIL_USAGE(error, "--samples-follow: %s has no column '%s'", about->name,
                              *names);
        file->moving[found->column] = true;
    }
    return true;
}

static char *base_name(const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    return g_path_get_basename(whole);
}

/* Whether two files of the repair would have one name. */
static bool names_clash(const repair_outputs *self)
{
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_insert(paths, g_strdup(REPAIR_FILE), (void *)"");
    for (const mended *file = self->files; file < self->files + self->count; file++)
        if (!mended_is_order(file) &&
            !g_hash_table_insert(paths, base_name(file->input->path), NULL))
            return true;
    return false;
}

static void name_files(mended *file, int32_t number, bool numbered)
{
    const shard_set *set = file->input->shards;
    g_autofree char *base = base_name(file->input->path);
    g_autofree char *name = numbered ? g_strdup_printf("%d/%s", number, base) : g_strdup(base);
    if (mended_is_order(file))
        g_ptr_array_add(file->names, g_strdup_printf("%s.order%d.csv", base, number));
    else if (!g_file_test(file->input->path, G_FILE_TEST_IS_DIR))
        g_ptr_array_add(file->names, g_steal_pointer(&name));
    else
        for (guint i = 0; i < set->shards->len; i++) {
            g_autofree char *own = g_path_get_basename(shard_at(set, i)->path);
            g_ptr_array_add(file->names, g_build_filename(name, own, NULL));
        }
}

static int64_t keep_samples(const arranger *a, bool drops)
{
    const repair_plan *plan = a->plan;
    int64_t dropped = 0;
    for (int64_t sample = 0; sample < plan->samples->rows; sample++) {
        a->kept[sample] = !(drops && plan->unpaired[sample]);
        for (int32_t view = 0; drops && view < plan->views; view++)
            a->kept[sample] &= source_row(plan, table_of(plan, view), view, sample) >= 0;
        dropped += !a->kept[sample];
    }
    return dropped;
}

bool repair_outputs_init(repair_outputs *self, const repair_plan *plan, bool drops,
                         following followed, GError **error)
{
    g_autofree bool *kept = g_new(bool, plan->samples->rows);
    const table *about = plan->samples->samples;
    arranger a = {plan, kept, about && !about->ids};
    for (int32_t view = 0; view < plan->views; view++)
        a.by_place |= !table_of(plan, view)->ids;
    self->dropped = keep_samples(&a, drops);
    if (self->dropped == plan->samples->rows)
        return FAIL(error, "no sample has a partner in every view, so --drop would leave nothing");
    for (int32_t view = 0; view < plan->views; view++)
        self->files[self->count++] = arrange(&a, table_of(plan, view), view, a.by_place);
    if (about)
        self->files[self->count++] =
            arrange(&a, about, followed.view, a.by_place || followed.columns);
    if (about && followed.columns &&
        !mark_moving(&self->files[plan->views], followed.columns, error))
        return false;
    const bool numbered = names_clash(self);
    self->names = g_ptr_array_new();
    for (int32_t i = 0; i < self->count; i++) {
        mended *file = &self->files[i];
        name_files(file, i, numbered);
        g_ptr_array_extend(self->names, file->names, NULL, NULL);
        if (can_write_shards(file->input) && !check_gaps_in_shards(file, error))
            return false;
    }
    g_ptr_array_add(self->names, (void *)REPAIR_FILE);
    g_ptr_array_add(self->names, NULL);
    return true;
}

bool repair_outputs_write(const repair_outputs *self, output_folder *folder, GError **error)
{
    for (const mended *file = self->files; file < self->files + self->count; file++)
        if (!(mended_is_order(file)      ? write_order
              : file->input->layout.text ? write_mended_text
                                         : write_mended_shards)(file, folder, error))
            return false;
    return true;
}

void repair_outputs_clear(repair_outputs *self)
{
    for (mended *file = self->files; file < self->files + self->count; file++) {
        g_array_unref(file->rows);
        g_free(file->moving);
        g_ptr_array_unref(file->names);
    }
    g_clear_pointer(&self->names, g_ptr_array_unref);
}
