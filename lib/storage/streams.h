/* Where a file's bytes come from and go to: memory, the host's callbacks, and paths. */
#ifndef CG_STORAGE_STREAMS_H
#define CG_STORAGE_STREAMS_H

#include "storage/archive.h"

/* Grows as it is written to. Start it with an arena of its own, and free that. */
typedef struct cg_buffer {
    cg_arena arena;
    uint8_t *bytes;
    size_t count;
    size_t capacity;
} cg_buffer;

corregen_status cg_buffer_reserve(cg_buffer *buffer, size_t more);
corregen_writer cg_buffer_writer(cg_buffer *buffer);

static inline cg_bytes cg_buffer_bytes(const cg_buffer *buffer)
{
    return (cg_bytes){buffer->bytes, buffer->count};
}

/* Uses `unread` up. */
corregen_reader cg_bytes_reader(cg_bytes *unread);

/* One of the two. */
typedef struct cg_origin {
    const char *path;
    const corregen_reader *reader;
} cg_origin;

/* Stops early at a stream that does not begin with `magic`, which may be endless. */
corregen_status cg_read_origin(const cg_origin *origin, const char *magic, cg_buffer *buffer);

typedef corregen_status cg_save(const void *owner, const corregen_writer *writer);

corregen_status cg_save_to_stream(cg_save *save, const void *owner, const corregen_writer *hosts);

/* Writes beside `path`, flushes to the disk and renames, so that a crash or a full disk leaves the
 * earlier file whole. Follows links, keeps the permissions, and replaces only a regular file. */
corregen_status cg_save_to_path(cg_save *save, const void *owner, const char *path);

#endif
