#include "files/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio_ext.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40 /* as in Linux */
};

struct output_folder {
    char *path;
    const char *const *names;
    int descriptor;
    bool created;
    bool locked;
    const char *open_name;
    FILE *stream;
};

/* Where a result goes, past any symbolic links. The file need not exist yet. */
static char *place_of(const output_folder *folder, const char *name)
{
    char *place = g_build_filename(folder->path, name, NULL);
    for (int i = 0; i < MOST_LINKS && g_file_test(place, G_FILE_TEST_IS_SYMLINK); i++) {
        g_autofree char *link = place;
        g_autofree char *parent = g_path_get_dirname(link);
        g_autofree char *target = g_file_read_link(link, NULL);
        place = g_build_filename(target && g_path_is_absolute(target) ? "" : parent, target, NULL);
    }
    return place;
}

/* A fixed name, so that a run clears away what a killed one left. The lock makes that safe. */
static char *draft_beside(const char *place)
{
    g_autofree char *parent = g_path_get_dirname(place);
    g_autofree char *name = g_path_get_basename(place);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, name, -1);
    return g_strdup_printf("%s/.%s.partial", parent, strlen(name) > NAME_MAX / 2 ? digest : name);
}

static void remove_drafts(const output_folder *folder)
{
    for (const char *const *name = folder->names; *name; name++) {
        g_autofree char *place = place_of(folder, *name);
        g_autofree char *draft = draft_beside(place);
        unlink(draft);
    }
}

static bool fail_to_write(const output_folder *folder, const char *name, int cause, GError **error)
{
    g_autofree char *path = g_build_filename(folder->path, name, NULL);
    return FAIL(error, "cannot write %s: %s", path, g_strerror(cause));
}

static bool check_replaceable(const output_folder *folder, const char *name, GError **error)
{
    struct stat earlier;
    bool exists = fstatat(folder->descriptor, name, &earlier, 0) == 0;
    if (!exists && errno != ENOENT)
        return fail_to_write(folder, name, errno, error);
    g_autofree char *place = place_of(folder, name);
    if (exists && S_ISDIR(earlier.st_mode))
        return fail_to_write(folder, name, EISDIR, error);
    if (exists && !S_ISREG(earlier.st_mode))
        return FAIL(error, "cannot replace %s: it is not a regular file", place);
    g_autofree char *parent = g_path_get_dirname(place);
    return access(parent, W_OK | X_OK) == 0 || fail_to_write(folder, name, errno, error);
}

static char *parent_of(const output_folder *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder->path, name, NULL);
    return g_path_get_dirname(path);
}

/* A name's own folders, from the innermost out, as far as they are empty. */
static void remove_empty_folders(const output_folder *folder)
{
    for (const char *const *name = folder->names; *name; name++) {
        g_autofree char *inner = g_strdup(*name);
        for (char *slash; (slash = strrchr(inner, '/'));) {
            *slash = '\0';
            unlinkat(folder->descriptor, inner, AT_REMOVEDIR);
        }
    }
}

static bool claim(output_folder *folder, GError **error)
{
    folder->created = !g_file_test(folder->path, G_FILE_TEST_EXISTS);
    if (g_mkdir_with_parents(folder->path, 0777) == 0 && access(folder->path, W_OK | X_OK) == 0)
        folder->descriptor = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->descriptor < 0)
        return FAIL(error, "cannot write to the folder %s: %s", folder->path, g_strerror(errno));
    /* Some network file systems cannot lock a folder; go on without the lock there. */
    if (flock(folder->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return FAIL(error, "another run is writing to %s", folder->path);
    folder->locked = true;
    remove_drafts(folder);

    for (const char *const *name = folder->names; *name; name++) {
        g_autofree char *parent = parent_of(folder, *name);
        g_mkdir_with_parents(parent, 0777);
        if (!check_replaceable(folder, *name, error))
            return false;
    }
    return true;
}

output_folder *folder_open(const char *path, const char *const *names, GError **error)
{
    output_folder *folder = g_new(output_folder, 1);
    *folder = (output_folder){.path = g_strdup(path), .names = names, .descriptor = -1};
    if (claim(folder, error))
        return folder;
    folder_free(folder);
    return NULL;
}

void folder_free(output_folder *folder)
{
    if (!folder)
        return;
    if (folder->stream)
        fclose(folder->stream);
    if (folder->locked) {
        remove_drafts(folder);
        remove_empty_folders(folder);
    }
    if (folder->locked && folder->created)
        rmdir(folder->path);
    if (folder->descriptor >= 0)
        close(folder->descriptor);
    g_free(folder->path);
    g_free(folder);
}

bool folder_spares(const output_folder *folder, const char *input, GError **error)
{
    struct stat source;
    if (stat(input, &source) != 0)
        return true;
    for (const char *const *name = folder->names; *name; name++) {
        struct stat target;
        if (fstatat(folder->descriptor, *name, &target, 0) == 0 && target.st_dev == source.st_dev &&
            target.st_ino == source.st_ino)
            return FAIL(error, "the results would replace the input %s; choose another --out",
                        input);
    }
    return true;
}

/* With the permissions of the file that it will replace, as far as this user may give them. */
static FILE *create_draft(const char *place)
{
    struct stat earlier;
    bool exists = stat(place, &earlier) == 0;
    g_autofree char *draft = draft_beside(place);
    int file = open(draft, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666);
    if (file >= 0 && exists) {
        if (fchown(file, earlier.st_uid, earlier.st_gid) != 0)
            (void)!fchown(file, (uid_t)-1, earlier.st_gid);
        fchmod(file, earlier.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
    }
    FILE *stream = file >= 0 ? fdopen(file, "w+b") : NULL;
    if (stream) /* one thread writes it, in very many small pieces */
        __fsetlocking(stream, FSETLOCKING_BYCALLER);
    return stream;
}

FILE *folder_begin(output_folder *folder, const char *name, GError **error)
{
    g_autofree char *place = place_of(folder, name);
    folder->open_name = name;
    folder->stream = create_draft(place);
    if (!folder->stream)
        fail_to_write(folder, name, errno, error);
    return folder->stream;
}

bool folder_end(output_folder *folder, GError **error)
{
    FILE *stream = g_steal_pointer(&folder->stream);
    bool stored = !ferror(stream) && fflush(stream) == 0 && fsync(fileno(stream)) == 0;
    int cause = errno;
    bool closed = fclose(stream) == 0;
    return (stored && closed) ||
           fail_to_write(folder, folder->open_name, stored ? errno : cause, error);
}

/* The result is in place whether or not this file system can sync a folder. */
static void sync_parent(const output_folder *folder, const char *name)
{
    g_autofree char *place = place_of(folder, name);
    g_autofree char *parent = g_path_get_dirname(place);
    int descriptor = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0) {
        fsync(descriptor);
        close(descriptor);
    }
}

bool folder_commit(output_folder *folder, GError **error)
{
    for (const char *const *name = folder->names; *name; name++) {
        g_autofree char *place = place_of(folder, *name);
        g_autofree char *draft = draft_beside(place);
        if (rename(draft, place) != 0)
            return fail_to_write(folder, *name, errno, error);
    }
    for (const char *const *name = folder->names; *name; name++)
        sync_parent(folder, *name);
    return true;
}
