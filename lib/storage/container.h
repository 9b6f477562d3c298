/* The frame around a model or a checkpoint: a magic number, a version, tagged sections and a
 * checksum. docs/model-format.md describes it. */
#ifndef CG_STORAGE_CONTAINER_H
#define CG_STORAGE_CONTAINER_H

#include "storage/archive.h"

typedef struct cg_section {
    const char *tag; /* four letters */
    cg_fields *fields;
} cg_section;

typedef struct cg_file_format {
    const char *noun;
    const char *magic; /* eight letters */
    const cg_section *sections;
    int section_count;
} cg_file_format;

corregen_status cg_container_save(const cg_file_format *format, const void *owner,
                                  const corregen_writer *writer);

/* Verifies the whole file before it reads any of it, then loads the format's sections in order. */
corregen_status cg_container_load(const cg_file_format *format, cg_bytes file, void *owner,
                                  cg_arena *arena);

#endif
