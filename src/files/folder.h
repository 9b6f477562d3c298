/* The --out folder. Each result is written under a hidden name, and they replace the earlier ones
 * only once all are safely on the disk. Links are followed, and permissions kept. */
#ifndef FILES_FOLDER_H
#define FILES_FOLDER_H

#include "files/results.h"

#include <stdio.h>

typedef struct output_folder output_folder;

/* Creates and locks the folder. `names`, which may have folders of their own, end in NULL and must
 * outlive the handle. */
output_folder *folder_open(const char *path, const char *const *names, GError **error);

/* Removes what was not committed, and the folder if it is new and empty. */
void folder_free(output_folder *folder);

/* Fails if a result would replace the file at `input`. */
bool folder_spares(const output_folder *folder, const char *input, GError **error);

/* One file at a time: begin, write to the stream without checking, and end, which reports any write
 * that failed. */
FILE *folder_begin(output_folder *folder, const char *name, GError **error);
bool folder_end(output_folder *folder, GError **error);

/* Every one of the names must have been written. */
bool folder_commit(output_folder *folder, GError **error);

#endif
