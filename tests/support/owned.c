#include "owned.h"

#include <check.h>
#include <stdlib.h>
#include <string.h>

typedef struct possession {
    struct possession *earlier;
    void *object;
    void (*release)(void *);
} possession;

static possession *latest;

static void release_all(void)
{
    while (latest) {
        possession *current = latest;
        latest = current->earlier;
        current->release(current->object);
        free(current);
    }
}

static void *allocate_zeroed(size_t count, size_t item_size)
{
    void *memory = calloc(count, item_size);
    if (!memory)
        ck_abort_msg("the test ran out of memory");
    return memory;
}

void *own(void *object, void (*release)(void *))
{
    if (!latest)
        atexit(release_all);
    possession *added = allocate_zeroed(1, sizeof *added);
    *added = (possession){latest, object, release};
    latest = added;
    return object;
}

void *scratch(size_t count, size_t item_size)
{
    return own(allocate_zeroed(count, item_size), free);
}

float *zeros(int64_t count)
{
    return SCRATCH(float, count);
}

void *scratch_copy(const void *values, size_t count, size_t item_size)
{
    return memcpy(scratch(count, item_size), values, count * item_size);
}
