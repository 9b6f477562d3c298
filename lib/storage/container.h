/* The frame around a model or a checkpoint: a magic number, a version, tagged sections and a
 * checksum. docs/model-format.md describes it. */
#ifndef CG_STORAGE_CONTAINER_H
#define CG_STORAGE_CONTAINER_H

#include "storage/archive.h"

typedef enum cg_need {
    CG_REQUIRED,
    CG_OPTIONAL /* a file may lack the section, and a release that does not know it skips it */
} cg_need;

typedef struct cg_section {
    char tag[4];
    int version; /* the newest; `fields` also loads every older one */
    cg_fields *fields;
    cg_need need;
} cg_section;

typedef struct cg_file_format {
    const char *noun;
    const char *magic; /* eight letters */
    const cg_section *sections;
    int section_count;
    /* NULL, or the layout of files of format version 1, where it has other sections. */
    const struct cg_file_format *version_1;
} cg_file_format;

corregen_status cg_container_save(const cg_file_format *format, const void *owner,
                                  const corregen_writer *writer);

/* Verifies the whole file before it reads any of it, then loads the format's sections in order. */
corregen_status cg_container_load(const cg_file_format *format, cg_bytes file, void *owner,
                                  cg_arena *arena);

#endif
