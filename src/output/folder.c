#include "output/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct output_folder {
    char *path;
    const char *const *names;
    int descriptor;
    bool created;
    bool locked;
    const char *open_name;
    FILE *stream;
};

/* A fixed name, so that a run clears away what a killed one left. The lock makes that safe. */
static char *draft_name(const char *name)
{
    return g_strdup_printf(".%s.partial", name);
}

static void remove_drafts(const output_folder *folder)
{
    for (const char *const *name = folder->names; *name; name++) {
        g_autofree char *draft = draft_name(*name);
        unlinkat(folder->descriptor, draft, 0);
    }
}

static bool fail_to_write(const output_folder *folder, const char *name, int cause, GError **error)
{
    g_autofree char *path = g_build_filename(folder->path, name, NULL);
    return FAIL(error, "cannot write %s: %s", path, g_strerror(cause));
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
        struct stat status;
        if (fstatat(folder->descriptor, *name, &status, 0) == 0 && S_ISDIR(status.st_mode))
            return fail_to_write(folder, *name, EISDIR, error);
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
    if (folder->locked)
        remove_drafts(folder);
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
        if (fstatat(folder->descriptor, *name, &target, AT_SYMLINK_NOFOLLOW) == 0 &&
            target.st_dev == source.st_dev && target.st_ino == source.st_ino)
            return FAIL(error, "the results would replace the input %s; choose another --out",
                        input);
    }
    return true;
}

FILE *folder_begin(output_folder *folder, const char *name, GError **error)
{
    g_autofree char *draft = draft_name(name);
    g_autofree char *path = g_build_filename(folder->path, draft, NULL);
    folder->open_name = name;
    folder->stream = fopen(path, "w+bx");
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

bool folder_commit(output_folder *folder, GError **error)
{
    for (const char *const *name = folder->names; *name; name++) {
        g_autofree char *draft = draft_name(*name);
        if (renameat(folder->descriptor, draft, folder->descriptor, *name) != 0)
            return fail_to_write(folder, *name, errno, error);
    }
    /* The results are in place whether or not this file system can sync a folder. */
    fsync(folder->descriptor);
    return true;
}
