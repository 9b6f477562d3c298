#include "input/reader/file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define CHUNK_BYTES  ((size_t)1 << 16)
#define MAX_LINE_MIB 64

static bool read_chunk(gzFile file, buffer *contents, GError **error)
{
    if (!buffer_reserve(contents, CHUNK_BYTES + 1, error))
        return false;
    int count = gzread(file, contents->data + contents->size, CHUNK_BYTES);
    int cause = errno;
    int status = Z_OK;
    gzerror(file, &status);
    if (status == Z_ERRNO)
        return FAIL(error, "%s", g_strerror(cause));
    if (status != Z_OK || count < 0)
        return FAIL(error, "the gzip data is %s", status == Z_BUF_ERROR ? "truncated" : "damaged");
    contents->size += (size_t)count;
    contents->data[contents->size] = '\0';
    return true;
}

/* Checked while reading, so that an endless line is refused before it fills the memory. */
static bool check_lines(const buffer *contents, size_t from, size_t *line_start, GError **error)
{
    for (size_t at = from; at < contents->size; at++) {
        if (contents->data[at] == '\n' || contents->data[at] == '\r')
            *line_start = at + 1;
        else if (at - *line_start >= (size_t)MAX_LINE_MIB << 20)
            return FAIL(error, "a line is longer than the limit of %d MiB", MAX_LINE_MIB);
    }
    return true;
}

bool file_open(input_file *self, const char *path, GError **error)
{
    self->path = path;
    struct stat status;
    if (stat(path, &status) != 0)
        return FAIL(error, "%s", g_strerror(errno));
    self->is_folder = S_ISDIR(status.st_mode);
    if (self->is_folder)
        return true;
    self->stream = gzopen(path, "rbe");
    if (!self->stream)
        return FAIL(error, "%s", g_strerror(errno));
    if (!read_chunk(self->stream, &self->bytes, error))
        return false;
    if (gzdirect(self->stream) && S_ISREG(status.st_mode))
        self->plain_size = (size_t)status.st_size;
    return self->bytes.size > 0 || FAIL(error, "the file is empty");
}

void file_close(input_file *self)
{
    if (self->stream)
        gzclose(self->stream);
    buffer_clear(&self->bytes);
    *self = (input_file){0};
}

bool file_starts_with(const input_file *self, const char *signature)
{
    return self->bytes.data &&
           g_ascii_strncasecmp(self->bytes.data, signature, strlen(signature)) == 0;
}

bool file_read_text(input_file *self, GError **error)
{
    if (self->is_folder)
        return FAIL(error, "%s", g_strerror(EISDIR));
    size_t line_start = 0;
    size_t checked = 0;
    while (!gzeof(self->stream)) {
        if (!read_chunk(self->stream, &self->bytes, error) ||
            !check_lines(&self->bytes, checked, &line_start, error))
            return false;
        checked = self->bytes.size;
    }
    return true;
}

bool file_read_binary(input_file *self, GError **error)
{
    /* An array is used where it is read, so it gets just the room that it needs. */
    if (!gzeof(self->stream) &&
        !buffer_reserve(&self->bytes, self->plain_size + CHUNK_BYTES, error))
        return false;
    while (!gzeof(self->stream))
        if (!read_chunk(self->stream, &self->bytes, error))
            return false;
    return true;
}

bool file_check_plain(const input_file *self, const char *kind, GError **error)
{
    return self->plain_size > 0 || FAIL(error, "%s cannot be gzipped or come through a pipe", kind);
}
