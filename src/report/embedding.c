#include "report/embedding.h"

#include <errno.h>
#include <unistd.h>

void stored_embedding_attach(stored_embedding *embedding, FILE *stream, int64_t columns)
{
    *embedding = (stored_embedding){columns, dup(fileno(stream)), ftello(stream), NULL};
}

void stored_embedding_clear(stored_embedding *embedding)
{
    if (embedding->columns > 0)
        close(embedding->descriptor);
}

float *stored_embedding_read(const stored_embedding *embedding, const int64_t *rows, int64_t count,
                             GError **error)
{
    const ssize_t row_bytes = embedding->columns * (ssize_t)sizeof(float);
    g_autofree float *values = g_new(float, MAX(count, 1) * embedding->columns);
    for (int64_t i = 0; embedding->values && i < count; i++)
        memcpy(values + i * embedding->columns, embedding->values + rows[i] * embedding->columns,
               (size_t)row_bytes);
    for (int64_t i = 0; !embedding->values && i < count; i++) {
        ssize_t got = pread(embedding->descriptor, values + i * embedding->columns,
                            (size_t)row_bytes, embedding->start + rows[i] * row_bytes);
        if (got != row_bytes) {
            FAIL(error, "cannot read the embedding back: %s", g_strerror(got < 0 ? errno : EIO));
            return NULL;
        }
    }
    return g_steal_pointer(&values);
}
