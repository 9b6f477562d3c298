#include "storage/streams.h"

#include "core/abi.h"
#include "core/error.h"
#include "core/text.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    READ_SIZE = 1 << 16,
    MOST_LINKS = 40 /* as in Linux */
};

corregen_status cg_buffer_reserve(cg_buffer *buffer, size_t more)
{
    CG_TRY(cg_arena_status(&buffer->arena));
    if (more <= buffer->capacity - buffer->count)
        return CORREGEN_OK;
    cg_buffer larger = {.arena = cg_arena_like(&buffer->arena), .count = buffer->count};
    const size_t growth = more > buffer->count ? more : buffer->count;
    larger.capacity = growth < PTRDIFF_MAX - buffer->count ? buffer->count + growth : PTRDIFF_MAX;
    larger.bytes = CG_NEW(&larger.arena, uint8_t, (int64_t)larger.capacity);
    buffer->arena.failed |= larger.arena.failed;
    CG_TRY(cg_arena_status(&buffer->arena));
    if (buffer->count > 0)
        memcpy(larger.bytes, buffer->bytes, buffer->count);
    cg_arena_free(&buffer->arena);
    *buffer = larger;
    return CORREGEN_OK;
}

static corregen_status append(void *user, const void *bytes, size_t count)
{
    cg_buffer *buffer = user;
    if (count == 0)
        return CORREGEN_OK;
    CG_TRY(cg_buffer_reserve(buffer, count));
    memcpy(buffer->bytes + buffer->count, bytes, count);
    buffer->count += count;
    return CORREGEN_OK;
}

corregen_writer cg_buffer_writer(cg_buffer *buffer)
{
    return (corregen_writer){sizeof(corregen_writer), buffer, append};
}

static corregen_status read_bytes(void *user, void *bytes, size_t capacity, size_t *count)
{
    cg_bytes *unread = user;
    *count = capacity < unread->count ? capacity : unread->count;
    if (*count > 0) {
        memcpy(bytes, unread->start, *count);
        *unread = (cg_bytes){unread->start + *count, unread->count - *count};
    }
    return CORREGEN_OK;
}

corregen_reader cg_bytes_reader(cg_bytes *unread)
{
    return (corregen_reader){sizeof(corregen_reader), unread, read_bytes};
}

static corregen_status read_all(const corregen_reader *reader, const char *magic, cg_buffer *buffer)
{
    const size_t magic_size = strlen(magic);
    size_t count = 0;
    do {
        CG_TRY(cg_buffer_reserve(buffer, READ_SIZE));
        count = 0;
        CG_TRY(cg_callback_result(
            reader->read(reader->user, buffer->bytes + buffer->count, READ_SIZE, &count), "read"));
        if (count > READ_SIZE)
            return CG_FAIL(CORREGEN_ERROR_ARGUMENT,
                           "the read callback reported more bytes than it had room for");
        buffer->count += count;
    } while (count > 0 &&
             (buffer->count < magic_size || memcmp(buffer->bytes, magic, magic_size) == 0));
    return CORREGEN_OK;
}

static corregen_status read_stream(const corregen_reader *hosts, const char *magic,
                                   cg_buffer *buffer)
{
    corregen_reader reader;
    CG_TRY(cg_import(&reader, sizeof reader, hosts, "the reader"));
    CG_REQUIRE(reader.read);
    return read_all(&reader, magic, buffer);
}

static corregen_status io_failure(const char *action, const char *path)
{
    char reason[128] = "";
    (void)strerror_r(errno, reason, sizeof reason);
    return CG_FAIL(CORREGEN_ERROR_IO, "cannot %s %.300s: %s", action, path, reason);
}

static corregen_status read_file(void *user, void *bytes, size_t capacity, size_t *count)
{
    *count = fread(bytes, 1, capacity, user);
    return CORREGEN_OK;
}

static corregen_status read_path(const char *path, const char *magic, cg_buffer *buffer)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return io_failure("open", path);
    const corregen_reader reader = {sizeof reader, file, read_file};
    corregen_status status = read_all(&reader, magic, buffer);
    if (status == CORREGEN_OK && ferror(file))
        status = io_failure("read", path);
    (void)fclose(file);
    return status;
}

corregen_status cg_read_origin(const cg_origin *origin, const char *magic, cg_buffer *buffer)
{
    if (origin->path)
        return read_path(origin->path, magic, buffer);
    return origin->reader ? read_stream(origin->reader, magic, buffer)
                          : CG_FAIL(CORREGEN_ERROR_ARGUMENT,
                                    "the path, reader or buffer to load from is NULL");
}

static corregen_status write_to_host(void *user, const void *bytes, size_t count)
{
    const corregen_writer *writer = user;
    return cg_callback_result(writer->write(writer->user, bytes, count), "write");
}

corregen_status cg_save_to_stream(cg_save *save, const void *owner, const corregen_writer *hosts)
{
    corregen_writer writer;
    CG_TRY(cg_import(&writer, sizeof writer, hosts, "the writer"));
    CG_REQUIRE(writer.write);
    return save(owner, &(corregen_writer){sizeof writer, &writer, write_to_host});
}

typedef struct open_file {
    FILE *file;
    const char *path;
} open_file;

static corregen_status write_file(void *user, const void *bytes, size_t count)
{
    const open_file *target = user;
    return fwrite(bytes, 1, count, target->file) == count ? CORREGEN_OK
                                                          : io_failure("write", target->path);
}

/* Not realpath, which fails on a link to a file that is yet to be written. */
static bool follow_links(const char *path, char place[PATH_MAX])
{
    cg_format(place, PATH_MAX, "%s", path);
    for (int i = 0; i < MOST_LINKS && strlen(place) < PATH_MAX - 1; i++) {
        char link[PATH_MAX] = "";
        if (readlink(place, link, sizeof link - 1) < 0)
            return true;
        const char *slash = strrchr(place, '/');
        const size_t kept = slash && link[0] != '/' ? (size_t)(slash + 1 - place) : 0;
        cg_format(place + kept, PATH_MAX - kept, "%s", link);
    }
    errno = ENAMETOOLONG;
    return false;
}

/* Not mkstemp, whose file only its owner could read. */
static int create_beside(const char *place, mode_t mode, char name[PATH_MAX])
{
    static atomic_uint serial;
    const char *slash = strrchr(place, '/');
    const char *base = slash ? slash + 1 : place;
    int kept = (int)(base - place) + (int)strnlen(base, NAME_MAX / 2); /* leaves room for the end */
    while ((place[kept] & 0xc0) == 0x80)
        kept++; /* some file systems refuse a part of a UTF-8 letter */
    int file = -1;
    do {
        cg_format(name, PATH_MAX, "%.*s.%ld-%u.tmp", kept, place, (long)getpid(),
                  atomic_fetch_add(&serial, 1));
        errno = ENAMETOOLONG;
        if (strlen(name) < PATH_MAX - 1)
            file = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    } while (file < 0 && errno == EEXIST);
    return file;
}

/* As far as this user and this file system allow. */
static void take_permissions(int file, const struct stat *earlier)
{
    if (fchown(file, earlier->st_uid, earlier->st_gid) != 0)
        (void)!fchown(file, (uid_t)-1, earlier->st_gid);
    (void)fchmod(file, earlier->st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
}

/* Closes `file`. */
static corregen_status fill(int file, cg_save *save, const void *owner, const char *path)
{
    open_file target = {fdopen(file, "wb"), path};
    corregen_status status =
        target.file ? save(owner, &(corregen_writer){sizeof(corregen_writer), &target, write_file})
                    : io_failure("write", path);
    if (status == CORREGEN_OK && (fflush(target.file) != 0 || fsync(file) != 0))
        status = io_failure("write", path);
    if ((target.file ? fclose(target.file) : close(file)) != 0 && status == CORREGEN_OK)
        status = io_failure("write", path);
    return status;
}

/* The file is in place whether or not this file system can sync a folder. */
static void sync_folder(const char *path)
{
    const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        (void)fsync(folder);
        (void)close(folder);
    }
}

corregen_status cg_save_to_path(cg_save *save, const void *owner, const char *path)
{
    CG_REQUIRE(path);
    struct stat earlier;
    char place[PATH_MAX];
    const bool exists = stat(path, &earlier) == 0;
    if ((!exists && errno != ENOENT) || !follow_links(path, place))
        return io_failure("write", path);
    if (exists && !S_ISREG(earlier.st_mode))
        return CG_FAIL(CORREGEN_ERROR_IO, "cannot replace %.300s: it is not a regular file", path);

    char temporary[PATH_MAX];
    const int file = create_beside(place, exists ? 0600 : 0666, temporary);
    if (file < 0)
        return io_failure("write", path);
    if (exists)
        take_permissions(file, &earlier);
    corregen_status status = fill(file, save, owner, path);
    if (status == CORREGEN_OK && rename(temporary, place) != 0)
        status = io_failure("replace", path);
    if (status == CORREGEN_OK)
        sync_folder(dirname(place));
    else
        (void)remove(temporary);
    return status;
}
