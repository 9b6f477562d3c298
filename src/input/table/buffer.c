#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for madvise */
#include "input/table/buffer.h"

#include <malloc.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A large table then fills several times as fast, and its rows are quicker to reach at random. */
static void ask_for_huge_pages(char *memory)
{
    /* All of the block's mapping, or realloc could no longer move it whole. */
    const size_t before = (uintptr_t)memory % (size_t)sysconf(_SC_PAGESIZE);
    if (malloc_usable_size(memory) >= 1 << 25)
        (void)madvise(memory - before, before + malloc_usable_size(memory), MADV_HUGEPAGE);
}

void *allocate(int64_t count, size_t item_size, GError **error)
{
    void *memory = g_try_malloc0_n((gsize)MAX(count, 1), item_size);
    if (!memory)
        error_set(error, TOOL_ERROR_FAILED, "out of memory: %.0f MB more are needed",
                  (double)count * (double)item_size / 1e6);
    else
        ask_for_huge_pages(memory);
    return memory;
}

bool buffer_reserve(buffer *bytes, size_t extra, GError **error)
{
    if (bytes->data && extra <= bytes->capacity - bytes->size)
        return true;
    size_t capacity = 0;
    char *data = NULL;
    if (g_size_checked_add(&capacity, bytes->size + bytes->size / 2 + 1, extra))
        data = g_try_realloc(bytes->data, capacity);
    if (!data)
        return FAIL(error, "out of memory: %.0f MB are needed",
                    ((double)bytes->size + (double)extra) / 1e6);
    ask_for_huge_pages(data);
    bytes->data = data;
    bytes->capacity = capacity;
    return true;
}

bool buffer_append(buffer *bytes, const void *data, size_t size, GError **error)
{
    if (!buffer_reserve(bytes, size, error))
        return false;
    memcpy(bytes->data + bytes->size, data, size);
    bytes->size += size;
    return true;
}

void buffer_clear(buffer *bytes)
{
    g_free(bytes->data);
    *bytes = (buffer){0};
}
