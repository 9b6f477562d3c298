/* Every allocation belongs to an arena, and is freed with it. A failure is remembered, so a create
 * makes all its requests and then checks cg_arena_status once, before it touches the memory. */
#ifndef CG_CORE_ARENA_H
#define CG_CORE_ARENA_H

#include "corregen.h"

#include <stdbool.h>

typedef struct cg_arena {
    corregen_allocator allocator;
    struct cg_block *newest;
    bool failed;
} cg_arena;

corregen_status cg_arena_init(cg_arena *arena, const corregen_allocator *allocator);

/* An empty arena with the same allocator, for memory of a shorter life. */
cg_arena cg_arena_like(const cg_arena *other);

/* Zeroed and aligned to a cache line. NULL after a failure, or if the size overflows. */
void *cg_allocate(cg_arena *arena, int64_t rows, int64_t columns, size_t item_size);

#define CG_NEW(arena, type, count) ((type *)cg_allocate((arena), (count), 1, sizeof(type)))
#define CG_NEW_TABLE(arena, type, rows, columns)                                                   \
    ((type *)cg_allocate((arena), (rows), (columns), sizeof(type)))

static inline corregen_status cg_arena_status(const cg_arena *arena)
{
    return arena->failed ? CORREGEN_ERROR_MEMORY : CORREGEN_OK;
}

/* Lets the system have a workspace's pages until they are next written. Its contents are lost. */
void cg_arena_vacate(const cg_arena *arena, void *memory, size_t bytes);

/* The arena may itself lie in memory that it owns. */
void cg_arena_free(cg_arena *arena);

/* Frees the arena and passes on the status of the work that used it. */
static inline corregen_status cg_arena_release(cg_arena *arena, corregen_status status)
{
    cg_arena_free(arena);
    return status;
}

/* Allocates a zeroed handle whose first member is the arena that owns it. On failure it returns
 * NULL and sets `status`. */
void *cg_handle_create(const corregen_allocator *allocator, size_t size, corregen_status *status);

/* Ends a create: returns the handle if its set-up succeeded, else frees it and returns NULL. */
void *cg_handle_keep(void *handle, corregen_status status);

#endif
