/* Memory whose size a file decides, so that running out of it is an error and no abort. */
#ifndef INPUT_TABLE_BUFFER_H
#define INPUT_TABLE_BUFFER_H

#include "support/error.h"

#include <stdint.h>

/* `count` zeroed items, or NULL and an error. Free with g_free. */
void *allocate(int64_t count, size_t item_size, GError **error);

/* Start from zeros. */
typedef struct buffer {
    char *data;
    size_t size;
    size_t capacity;
} buffer;

/* Makes room for `extra` more bytes after `size`. */
bool buffer_reserve(buffer *bytes, size_t extra, GError **error);
bool buffer_append(buffer *bytes, const void *data, size_t size, GError **error);

void buffer_clear(buffer *bytes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(buffer, buffer_clear)

#endif
