/* The fields of a model or a checkpoint. One function lists a structure's fields, and serves for
 * both saving and loading, so the two cannot drift apart. A failure is remembered and turns the
 * later calls into no-ops; while loading, arrays are then NULL. */
#ifndef CG_STORAGE_ARCHIVE_H
#define CG_STORAGE_ARCHIVE_H

#include "core/points.h"
#include "core/settings.h"

typedef struct cg_bytes {
    const uint8_t *start;
    size_t count;
} cg_bytes;

typedef struct cg_archive {
    corregen_status status;
    bool loading;
    int version;     /* of the section in hand; saving writes the newest */
    cg_arena *arena; /* for the arrays that are loaded */
    cg_bytes unread;
    const corregen_writer *writer; /* NULL only counts */
    uint64_t written;
} cg_archive;

typedef void cg_fields(cg_archive *archive, void *owner);

static inline bool cg_archive_ok(const cg_archive *archive)
{
    return archive->status == CORREGEN_OK;
}

/* Remembers a failure, unless there already is one. */
void cg_archive_note(cg_archive *archive, corregen_status status);
void cg_archive_refuse(cg_archive *archive, const char *reason);

void cg_archive_bytes(cg_archive *archive, void *bytes, size_t count);
void cg_archive_real(cg_archive *archive, double *value);

/* Loading refuses a number outside the bounds, and leaves `least` in its place. */
void cg_archive_integer(cg_archive *archive, int64_t *value, int64_t least, int64_t most);

/* Returns the array. Loading allocates it if it is NULL, but only once its bytes are known to be
 * in the file, so a small file cannot claim much memory. */
void *cg_archive_array(cg_archive *archive, void *array, int64_t rows, int64_t columns,
                       size_t item_size);

/* Saving only reads, so threads may save one const handle together. */
#define CG_ARCHIVE_TABLE(archive, array, rows, columns)                                            \
    do {                                                                                           \
        void *archived = cg_archive_array((archive), (array), (rows), (columns), sizeof *(array)); \
        if ((archive)->loading)                                                                    \
            (array) = archived;                                                                    \
    } while (0)

/* The number of rows, at most `most`, and their values. */
void cg_archive_points(cg_archive *archive, cg_points *points, int64_t most, int64_t columns);

/* A length and that many bytes. Loading points `blob` into the file. */
void cg_archive_blob(cg_archive *archive, cg_bytes *blob);

/* Every key but those that only say how to compute, and then the placeholders. */
void cg_archive_settings(cg_archive *archive, void *settings);

/* Fills `copy` with what saving `original` and loading it into `arena` would give. */
corregen_status cg_archive_clone(cg_fields *fields, const void *original, void *copy,
                                 cg_arena *arena);

#endif
