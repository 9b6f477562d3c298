/* An input as its bytes, unpacked if it is gzipped. They are read and not mapped, so that rewriting
 * the file cannot harm a run. */
#ifndef INPUT_READER_FILE_H
#define INPUT_READER_FILE_H

#include "input/table/buffer.h"

#include <zlib.h>

/* The most bytes that one byte of a file can unpack to. */
#define MAX_DEFLATE_RATIO 1032

#define UTF8_MARK "\357\273\277"

/* Start from zeros. */
typedef struct input_file {
    const char *path;
    bool is_folder;
    size_t plain_size; /* of a regular file that is not gzipped; else 0 */
    buffer bytes;      /* the first of them, until the rest is read; a NUL follows */
    gzFile stream;
} input_file;

/* Reads enough to tell the format. */
bool file_open(input_file *self, const char *path, GError **error);
void file_close(input_file *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(input_file, file_close)

/* Letter case is ignored. */
bool file_starts_with(const input_file *self, const char *signature);

/* Each reads the rest, after which the caller may take the bytes or free them. */
bool file_read_text(input_file *self, GError **error);
bool file_read_binary(input_file *self, GError **error);

/* For the formats that a library opens by path. `kind` is, say, "a .mat file". */
bool file_check_plain(const input_file *self, const char *kind, GError **error);

#endif
