/* What a save to a path does to the file that was there. test_files.c has the full disk. */
#include "faults.h"
#include "support/owned.h"
#include "support/settings.h"
#include "support/training.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const corregen_model *model;
static ino_t last_synced;

/* The library is linked statically, so it calls this one. */
int fsync(int descriptor)
{
    struct stat status;
    last_synced = fstat(descriptor, &status) == 0 ? status.st_ino : 0;
    return fdatasync(descriptor);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void *path)
{
    (void)nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    free(path);
}

static void enter_new_folder(void)
{
    model = fit(make_samples(2, 24), smallest_settings("epochs=0"))->model;
    char folder[] = BUILD_FOLDER "/tests/reliability/saving-XXXXXX";
    ck_assert_ptr_nonnull(mkdtemp(folder));
    ck_assert_int_eq(chdir(own(realpath(folder, NULL), remove_folder)), 0);
    umask(022);
}

static struct stat status_of(const char *path)
{
    struct stat status;
    ck_assert_int_eq(lstat(path, &status), 0);
    return status;
}

START_TEST(the_mode_is_kept)
{
    static const mode_t modes[] = {0600, 0666, 0440};
    ASSERT_OK(corregen_model_save_file(model, "model"));
    ck_assert_uint_eq(status_of("model").st_mode, S_IFREG | 0644);
    for (int i = 0; i < COUNT_OF(modes); i++) {
        ck_assert_int_eq(chmod("model", modes[i]), 0);
        ASSERT_OK(corregen_model_save_file(model, "model"));
        ck_assert_uint_eq(status_of("model").st_mode, S_IFREG | modes[i]);
    }
}
END_TEST

/* The first save finds no file at the end of the links, and the second an empty one. */
START_TEST(links_are_followed_and_the_files_own_folder_is_synced)
{
    ck_assert(mkdir("links", 0777) == 0 && mkdir("files", 0777) == 0);
    ck_assert(symlink("links/next", "model") == 0 && symlink("../files/real", "links/next") == 0);
    for (int i = 0; i < 2; i++) {
        ASSERT_OK(corregen_model_save_file(model, "model"));
        ck_assert(S_ISLNK(status_of("model").st_mode) && S_ISLNK(status_of("links/next").st_mode));
        ck_assert_uint_eq(status_of("files/real").st_size, saved_model(model)->count);
        ck_assert_uint_eq(last_synced, status_of("files").st_ino);
        ck_assert_int_eq(truncate("files/real", 0), 0);
    }
}
END_TEST

START_TEST(a_fifo_and_a_circle_of_links_are_refused)
{
    ck_assert(mkfifo("fifo", 0666) == 0 && symlink("fifo", "link") == 0);
    ASSERT_FAILS(corregen_model_save_file(model, "fifo"), CORREGEN_ERROR_IO, "not a regular file");
    ASSERT_FAILS(corregen_model_save_file(model, "link"), CORREGEN_ERROR_IO, "not a regular file");
    ck_assert(S_ISFIFO(status_of("fifo").st_mode));
    ck_assert_int_eq(symlink("circle", "circle"), 0);
    ASSERT_FAILS(corregen_model_save_file(model, "circle"), CORREGEN_ERROR_IO, "symbolic links");
}
END_TEST

START_TEST(a_name_may_be_as_long_as_the_system_allows)
{
    char name[251] = "";
    memset(name, 'm', sizeof name - 1);
    ASSERT_OK(corregen_model_save_file(model, name));
    ck_assert_int_gt(status_of(name).st_size, 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("saving");
    TCase *all = add_case(suite, "all");
    tcase_add_checked_fixture(all, enter_new_folder, NULL);
    tcase_add_test(all, the_mode_is_kept);
    tcase_add_test(all, links_are_followed_and_the_files_own_folder_is_synced);
    tcase_add_test(all, a_fifo_and_a_circle_of_links_are_refused);
    tcase_add_test(all, a_name_may_be_as_long_as_the_system_allows);
    return suite;
}
