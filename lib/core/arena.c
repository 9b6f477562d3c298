#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for madvise */
#include "core/arena.h"

#include "core/abi.h"
#include "core/error.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    CACHE_LINE = 64
};

struct cg_block {
    struct cg_block *older;
};

corregen_status cg_arena_init(cg_arena *arena, const corregen_allocator *allocator)
{
    *arena = (cg_arena){.allocator.size = sizeof arena->allocator};
    if (!allocator)
        return CORREGEN_OK;
    CG_TRY(CG_IMPORT(&arena->allocator, allocator));
    if (!arena->allocator.allocate != !arena->allocator.release)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "an allocator needs both allocate and release");
    return CORREGEN_OK;
}

cg_arena cg_arena_like(const cg_arena *other)
{
    return (cg_arena){.allocator = other->allocator};
}

static void *allocate_zeroed(const corregen_allocator *allocator, size_t bytes)
{
    /* calloc leaves large blocks untouched, so workspace that goes unused costs no memory. */
    if (!allocator->allocate)
        return calloc(1, bytes);
    void *memory = allocator->allocate(allocator->user, bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}

void *cg_allocate(cg_arena *arena, int64_t rows, int64_t columns, size_t item_size)
{
    if (arena->failed)
        return NULL;
    size_t bytes = 0;
    const bool overflows = __builtin_mul_overflow(rows, columns, &bytes) ||
                           __builtin_mul_overflow(bytes, item_size, &bytes) ||
                           bytes > PTRDIFF_MAX / 2;
    struct cg_block *block =
        overflows ? NULL : allocate_zeroed(&arena->allocator, bytes + CACHE_LINE);
    if (!block) {
        arena->failed = true;
        cg_set_error("out of memory: could not allocate %.0f bytes",
                     (double)rows * (double)columns * (double)item_size);
        return NULL;
    }
    block->older = arena->newest;
    arena->newest = block;
    return (char *)block + (CACHE_LINE - (uintptr_t)block % CACHE_LINE);
}

void cg_arena_vacate(const cg_arena *arena, void *memory, size_t bytes)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t skipped = (page - (uintptr_t)memory % page) % page;
    /* A host's memory may be pinned or shared, so it is left alone. */
    if (!arena->allocator.allocate && bytes >= skipped + page)
        (void)madvise((char *)memory + skipped, (bytes - skipped) / page * page, MADV_DONTNEED);
}

void cg_arena_free(cg_arena *arena)
{
    const cg_arena owner = *arena;
    arena->newest = NULL;
    arena->failed = false;
    for (struct cg_block *block = owner.newest, *older = NULL; block; block = older) {
        older = block->older;
        if (owner.allocator.release)
            owner.allocator.release(owner.allocator.user, block);
        else
            free(block);
    }
}

void *cg_handle_create(const corregen_allocator *allocator, size_t size, corregen_status *status)
{
    cg_arena arena;
    *status = cg_arena_init(&arena, allocator);
    if (*status != CORREGEN_OK)
        return NULL;
    cg_arena *handle = cg_allocate(&arena, 1, 1, size);
    *status = cg_arena_status(&arena);
    if (handle)
        *handle = arena;
    return handle;
}

void *cg_handle_keep(void *handle, corregen_status status)
{
    if (status == CORREGEN_OK)
        return handle;
    cg_arena_free(handle);
    return NULL;
}
