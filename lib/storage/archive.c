#include "storage/archive.h"

#include "core/error.h"
#include "core/settings_table.h"
#include "storage/streams.h"

#include <limits.h>
#include <math.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Files are little-endian, and numbers are copied into them as they lie in memory."
#endif

void cg_archive_note(cg_archive *archive, corregen_status status)
{
    if (cg_archive_ok(archive))
        archive->status = status;
}

void cg_archive_refuse(cg_archive *archive, const char *reason)
{
    if (cg_archive_ok(archive))
        archive->status = CG_FAIL(CORREGEN_ERROR_FORMAT, "the file is damaged: %s", reason);
}

static const uint8_t *take(cg_archive *archive, size_t count)
{
    if (count > archive->unread.count)
        cg_archive_refuse(archive, "a section is shorter than its contents");
    if (!cg_archive_ok(archive))
        return NULL;
    archive->unread.start += count;
    archive->unread.count -= count;
    return archive->unread.start - count;
}

void cg_archive_bytes(cg_archive *archive, void *bytes, size_t count)
{
    if (!cg_archive_ok(archive) || count == 0)
        return;
    if (archive->loading) {
        const uint8_t *stored = take(archive, count);
        if (stored)
            memcpy(bytes, stored, count);
        return;
    }
    archive->written += count;
    if (archive->writer)
        archive->status = archive->writer->write(archive->writer->user, bytes, count);
}

void cg_archive_real(cg_archive *archive, double *value)
{
    cg_archive_bytes(archive, value, sizeof *value);
    if (archive->loading && !isfinite(*value))
        cg_archive_refuse(archive, "a number is not finite");
}

void cg_archive_integer(cg_archive *archive, int64_t *value, int64_t least, int64_t most)
{
    cg_archive_bytes(archive, value, sizeof *value);
    if (archive->loading && (!cg_archive_ok(archive) || *value < least || *value > most)) {
        cg_archive_refuse(archive, "a size or a count is out of range");
        *value = least;
    }
}

void *cg_archive_array(cg_archive *archive, void *array, int64_t rows, int64_t columns,
                       size_t item_size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(rows, columns, &bytes) ||
        __builtin_mul_overflow(bytes, item_size, &bytes) ||
        (archive->loading && bytes > archive->unread.count))
        cg_archive_refuse(archive, "an array is larger than its section");
    if (archive->loading && !array && cg_archive_ok(archive)) {
        array = cg_allocate(archive->arena, rows, columns, item_size);
        archive->status = cg_arena_status(archive->arena);
    }
    if (array)
        cg_archive_bytes(archive, array, bytes);
    return array;
}

void cg_archive_points(cg_archive *archive, cg_points *points, int64_t most, int64_t columns)
{
    cg_archive_integer(archive, &points->rows, 0, most);
    const float *values =
        cg_archive_array(archive, (float *)points->values, points->rows, columns, sizeof *values);
    if (archive->loading)
        *points = (cg_points){values, points->rows, columns};
}

void cg_archive_blob(cg_archive *archive, cg_bytes *blob)
{
    int64_t count = (int64_t)blob->count;
    cg_archive_integer(archive, &count, 0, (int64_t)archive->unread.count);
    if (!archive->loading) {
        cg_archive_bytes(archive, (void *)blob->start, blob->count);
        return;
    }
    blob->start = take(archive, (size_t)count);
    blob->count = blob->start ? (size_t)count : 0;
}

/* `text` holds CORREGEN_SETTING_CAPACITY bytes. */
static void archive_text(cg_archive *archive, char *text)
{
    int64_t length = (int64_t)strlen(text);
    cg_archive_integer(archive, &length, 0, CORREGEN_SETTING_CAPACITY - 1);
    cg_archive_bytes(archive, text, (size_t)length);
    text[length] = '\0';
}

static void save_settings(cg_archive *archive, const corregen_settings *settings)
{
    int64_t count = 0;
    for (int i = 0; i < cg_setting_count; i++)
        count += !cg_setting_table[i].runtime;
    cg_archive_integer(archive, &count, 0, 0);
    for (const cg_setting_entry *entry = cg_setting_table;
         entry < cg_setting_table + cg_setting_count; entry++) {
        if (entry->runtime)
            continue;
        char text[CORREGEN_SETTING_CAPACITY];
        memcpy(text, entry->key, strlen(entry->key) + 1);
        archive_text(archive, text);
        cg_archive_note(archive, corregen_settings_get(settings, entry->key, text, sizeof text));
        archive_text(archive, text);
    }
}

static void load_settings(cg_archive *archive, corregen_settings *settings)
{
    corregen_settings stored = cg_settings_snapshot(NULL);
    *settings = stored;
    int64_t count = 0;
    cg_archive_integer(archive, &count, 0, INT32_MAX);
    for (int64_t i = 0; i < count && cg_archive_ok(archive); i++) {
        char key[CORREGEN_SETTING_CAPACITY] = "";
        char value[CORREGEN_SETTING_CAPACITY] = "";
        archive_text(archive, key);
        archive_text(archive, value);
        if (cg_archive_ok(archive) && corregen_settings_set(&stored, key, value) != CORREGEN_OK)
            archive->status =
                CG_FAIL(CORREGEN_ERROR_FORMAT, "the file is damaged or from a later release: %s",
                        corregen_last_error());
    }
    cg_settings_adopt_runtime(&stored.values, settings);
    cg_settings_adopt(settings, &stored.values);
}

void cg_archive_settings(cg_archive *archive, void *settings)
{
    if (archive->loading)
        load_settings(archive, settings);
    else
        save_settings(archive, settings);
    if (archive->version == 1)
        return;
    cg_placeholders *found = &((corregen_settings *)settings)->values.found_placeholders;
    cg_archive_integer(archive, &found->count, 0, CG_MAX_LIST);
    for (int64_t i = 0; i < found->count; i++) {
        cg_archive_integer(archive, &found->views[i], 0, CORREGEN_MAX_VIEWS - 1);
        cg_archive_bytes(archive, &found->hashes[i], sizeof found->hashes[i]);
    }
}

corregen_status cg_archive_clone(cg_fields *fields, const void *original, void *copy,
                                 cg_arena *arena)
{
    cg_buffer buffer = {.arena = cg_arena_like(arena)};
    cg_archive counted = {.version = INT_MAX};
    fields(&counted, (void *)original);
    const corregen_writer writer = cg_buffer_writer(&buffer);
    cg_archive saved = {.status = cg_buffer_reserve(&buffer, counted.written),
                        .version = INT_MAX,
                        .writer = &writer};
    fields(&saved, (void *)original);
    cg_archive loaded = {.status = saved.status,
                         .loading = true,
                         .version = INT_MAX,
                         .arena = arena,
                         .unread = cg_buffer_bytes(&buffer)};
    if (cg_archive_ok(&loaded))
        fields(&loaded, copy);
    cg_arena_free(&buffer.arena);
    return loaded.status;
}
