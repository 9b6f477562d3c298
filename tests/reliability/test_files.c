/* Damaged, forged and future files, and saves that fail. Each test runs on a model and on a
 * checkpoint. */
#include "faults.h"
#include "fuzz/exercise.h"
#include "support/owned.h"
#include "support/settings.h"
#include "support/training.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

DEFINE_RELEASE(data)

enum {
    MODEL,
    CHECKPOINT,
    KINDS
};

enum {
    VERSION_AT = 8,
    SECTION_COUNT_AT = 12,
    SECTION_VERSION_AT = 6,
    HEADER_BYTES = 16,
    CHECKSUM_BYTES = 4,
    MOST_SECONDS = 100
};

typedef struct subject {
    int kind;
    corregen_data *data;
    corregen_trainer *trainer;
    corregen_model *model;
    meter *memory;
    tape *file;
} subject;

static subject *make_subject(int kind, const char *assignments)
{
    subject *s = SCRATCH(subject, 1);
    *s = (subject){kind, own(exercise_data(), release_data), .memory = new_meter(0)};
    corregen_settings *settings = smallest_settings("hidden=2 components=1 clustering=graph");
    assign(settings, assignments);
    s->trainer = trainer_for(settings, s->data, NULL);
    ASSERT_OK(corregen_trainer_run(s->trainer));
    ASSERT_OK(corregen_trainer_finish(s->trainer, NULL, &s->model));
    own_model(s->model);
    s->file = kind == MODEL ? saved_model(s->model) : saved_trainer(s->trainer);
    return s;
}

/* Loads from `path`, or from the subject's tape if it is NULL. `again` gets what was loaded. */
static corregen_status load(const subject *s, const char *path, tape **again)
{
    const corregen_allocator *memory = &s->memory->allocator;
    corregen_model *model = NULL;
    corregen_trainer *trainer = NULL;
    corregen_status status;
    if (s->kind == MODEL)
        status = path ? corregen_model_load_file(path, NULL, memory, &model)
                      : corregen_model_load(rewound(s->file), NULL, memory, &model);
    else
        status =
            path ? corregen_trainer_load_file(path, NULL, s->data, NULL, memory, &trainer)
                 : corregen_trainer_load(rewound(s->file), NULL, s->data, NULL, memory, &trainer);
    if (status == CORREGEN_OK && again)
        *again = model ? saved_model(model) : saved_trainer(trainer);
    corregen_model_free(model);
    corregen_trainer_free(trainer);
    if (s->memory->bytes > 0)
        ck_abort_msg("the load leaked");
    return status;
}

#define ASSERT_REFUSED(s, words) ASSERT_FAILS(load(s, NULL, NULL), CORREGEN_ERROR_FORMAT, words)

START_TEST(every_cut_is_refused)
{
    const subject *s = make_subject(_i, "audit=off");
    while (s->file->count-- > 0)
        ASSERT_REFUSED(s, "");
}
END_TEST

/* The default allocator, because a meter's blocks are zeroed byte by byte. */
START_TEST(every_flipped_bit_is_refused)
{
    const subject *s = make_subject(_i, "audit=off");
    s->memory->allocator = (corregen_allocator){.size = sizeof(corregen_allocator)};
    for (size_t bit = 0; bit < 8 * s->file->count; bit++) {
        s->file->bytes[bit / 8] ^= 1 << bit % 8;
        ASSERT_REFUSED(s, "");
        s->file->bytes[bit / 8] ^= 1 << bit % 8;
    }
    ASSERT_OK(load(s, NULL, NULL));
}
END_TEST

START_TEST(trailing_bytes_and_the_other_kind_of_file_are_refused)
{
    subject *s = make_subject(_i, "audit=off");
    s->file->writer.write(s->file, "\n", 1);
    ASSERT_REFUSED(s, "damaged");
    s->file = _i == MODEL ? saved_trainer(s->trainer) : saved_model(s->model);
    ASSERT_REFUSED(s, "not a corregen");
}
END_TEST

/* Replaces `removed` bytes at `at`, and mends the checksum. */
static tape *spliced(const tape *file, size_t at, size_t removed, const void *added, size_t count)
{
    tape *copy = new_tape();
    copy->writer.write(copy, file->bytes, at);
    copy->writer.write(copy, added, count);
    copy->writer.write(copy, file->bytes + at + removed, file->count - at - removed);
    mend_checksum(copy->bytes, copy->count);
    return copy;
}

static tape *with_new_section(const tape *file, size_t at, uint32_t flags)
{
    const struct {
        char tag[4];
        uint32_t flags;
        uint64_t length;
        char body[8];
    } section = {{'N', 'E', 'W', 'S'}, flags, sizeof section.body, "future"};
    const uint8_t count = file->bytes[SECTION_COUNT_AT] + 1;
    return spliced(spliced(file, SECTION_COUNT_AT, 1, &count, 1), at, 0, &section, sizeof section);
}

START_TEST(an_unknown_section_is_skipped_unless_it_is_required)
{
    subject *s = make_subject(_i, "audit=off");
    const tape *original = s->file;
    const size_t places[] = {HEADER_BYTES, original->count - CHECKSUM_BYTES};
    for (int i = 0; i < COUNT_OF(places); i++) {
        tape *again = new_tape();
        s->file = with_new_section(original, places[i], 0);
        ASSERT_OK(load(s, NULL, &again));
        assert_same_tape(again, original);
        s->file = with_new_section(original, places[i], 1);
        ASSERT_REFUSED(s, "later release");
    }
}
END_TEST

static size_t offset_of(const tape *file, const char *text)
{
    size_t at = 0;
    while (memcmp(file->bytes + at, text, strlen(text)) != 0)
        ck_assert_uint_le(++at + strlen(text), file->count);
    return at;
}

/* The first section after the settings that holds numbers. */
static const char *const preprocessing_tags[] = {[MODEL] = "DESC", [CHECKPOINT] = "PREP"};

START_TEST(a_later_version_a_new_key_and_a_lost_section_are_named)
{
    subject *s = make_subject(_i, "audit=off");
    const tape *original = s->file;
    s->file = spliced(original, VERSION_AT, 1, "\4", 1);
    ASSERT_REFUSED(s, "version 4");
    s->file = spliced(original, offset_of(original, preprocessing_tags[_i]) + SECTION_VERSION_AT, 1,
                      "\77", 1);
    ASSERT_REFUSED(s, "later release");
    s->file = spliced(original, offset_of(original, "dropout"), 4, "fade", 4);
    ASSERT_REFUSED(s, "fadeout");
    s->file = spliced(original, offset_of(original, preprocessing_tags[_i]), 5, "GONE", 5);
    ASSERT_REFUSED(s, preprocessing_tags[_i]);
}
END_TEST

/* Whatever eight bytes claim, the load is refused or takes no more memory than the honest one. */
START_TEST(a_small_file_cannot_claim_much_memory)
{
    static const int64_t claims[] = {-1, 4096, CORREGEN_MAX_COLUMNS, INT64_MAX};
    const subject *s = make_subject(_i, "audit=off");
    tape *file = s->file;
    const uint8_t *original = COPY_OF(file->bytes, file->count);
    ASSERT_OK(load(s, NULL, NULL));
    s->memory->cap = s->memory->peak + file->count;
    cap_seconds(MOST_SECONDS);
    for (size_t at = 0; at + sizeof *claims <= file->count; at++) {
        for (int i = 0; i < COUNT_OF(claims); i++) {
            memcpy(file->bytes + at, &claims[i], sizeof *claims);
            mend_checksum(file->bytes, file->count);
            if (load(s, NULL, NULL) == CORREGEN_ERROR_MEMORY)
                ck_abort_msg("%lld at byte %zu: %s", (long long)claims[i], at,
                             corregen_last_error());
        }
        memcpy(file->bytes + at, original + at, sizeof *claims);
    }
}
END_TEST

/* A setting is its key and its value, each after an 8-byte length. All are in the first section. */
static tape *with_setting(const tape *file, const char *key, const char *value)
{
    const size_t at = offset_of(file, key) + strlen(key);
    uint64_t old_length = 0;
    uint64_t section_length = 0;
    const uint64_t length = strlen(value);
    memcpy(&old_length, file->bytes + at, 8);
    memcpy(&section_length, file->bytes + HEADER_BYTES + 8, 8);
    section_length += length - old_length;
    file = spliced(spliced(file, HEADER_BYTES + 8, 8, &section_length, 8), at, 8, &length, 8);
    return spliced(file, at + 8, old_length, value, length);
}

START_TEST(a_small_file_cannot_claim_large_networks)
{
    static const char *const claims[][2] = {{"hidden", "16384,16384,16384"},
                                            {"hidden", "16384,16384,16384,16384,16384,16384"},
                                            {"embedding", "4096"}};
    subject *s = make_subject(_i, "audit=off");
    const tape *original = s->file;
    s->file = with_setting(original, "dropout", "0.125");
    ASSERT_OK(load(s, NULL, NULL));
    s->memory->cap = s->memory->peak + original->count;
    cap_seconds(MOST_SECONDS);
    for (int i = 0; i < COUNT_OF(claims); i++) {
        s->file = with_setting(original, claims[i][0], claims[i][1]);
        ASSERT_REFUSED(s, "damaged");
    }
}
END_TEST

/* A fixed sample of what `make fuzz-loaders` tries: NaN, infinity and huge numbers anywhere. */
START_TEST(a_forged_file_that_loads_is_safe_to_use)
{
    static const uint8_t fillings[] = {0xff, 0x7f, 0};
    const subject *s = make_subject(_i, "audit=on");
    tape *file = s->file;
    const uint8_t *original = COPY_OF(file->bytes, file->count);
    int loaded = 0;
    for (size_t at = offset_of(file, preprocessing_tags[_i]), i = 0; at + 8 < file->count;
         at += 5 + at / 100) {
        memset(file->bytes + at, fillings[i++ % sizeof fillings], 8);
        mend_checksum(file->bytes, file->count);
        loaded += (_i == MODEL ? exercise_model : exercise_checkpoint)(file->bytes, file->count) ==
                  CORREGEN_OK;
        memcpy(file->bytes + at, original + at, 8);
    }
    ck_assert_int_gt(loaded, 10);
}
END_TEST

static corregen_status save(const subject *s, const char *path)
{
    return s->kind == MODEL ? corregen_model_save_file(s->model, path)
                            : corregen_trainer_save_file(s->trainer, path);
}

/* A limit on the size of files stands in for the full disk. It binds Check's own files too. */
static corregen_status save_with_room_for(const subject *s, const char *path, size_t bytes)
{
    struct rlimit before;
    ck_assert(signal(SIGXFSZ, SIG_IGN) != SIG_ERR && getrlimit(RLIMIT_FSIZE, &before) == 0);
    const int limited = setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, before.rlim_max});
    const corregen_status status = save(s, path);
    const int lifted = setrlimit(RLIMIT_FSIZE, &before);
    ck_assert(limited == 0 && lifted == 0);
    return status;
}

START_TEST(a_full_disk_leaves_the_previous_file_and_no_other)
{
    char folder[] = BUILD_FOLDER "/tests/reliability/disk-XXXXXX";
    char path[sizeof folder + 8];
    ck_assert_ptr_nonnull(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/saved", folder);
    const subject *previous = make_subject(_i, "audit=off");
    const subject *next = make_subject(_i, "hidden=64");
    ASSERT_OK(save(previous, path));
    for (size_t room = next->file->count - 1; room > 0; room /= 2) {
        tape *found = new_tape();
        ASSERT_FAILS(save_with_room_for(next, path, room), CORREGEN_ERROR_IO, path);
        ASSERT_OK(load(previous, path, &found));
        assert_same_tape(found, previous->file);
    }
    ASSERT_FAILS(save(next, folder), CORREGEN_ERROR_IO, "replace");
    ASSERT_FAILS(load(next, folder, NULL), CORREGEN_ERROR_IO, "directory");
    ck_assert(remove(path) == 0 && rmdir(folder) == 0);
    ASSERT_FAILS(save(next, path), CORREGEN_ERROR_IO, path);
    ASSERT_FAILS(load(next, path, NULL), CORREGEN_ERROR_IO, path);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("files");
    TCase *all = add_case(suite, "all");
    const TTest *const tests[] = {every_cut_is_refused,
                                  every_flipped_bit_is_refused,
                                  trailing_bytes_and_the_other_kind_of_file_are_refused,
                                  an_unknown_section_is_skipped_unless_it_is_required,
                                  a_later_version_a_new_key_and_a_lost_section_are_named,
                                  a_small_file_cannot_claim_much_memory,
                                  a_small_file_cannot_claim_large_networks,
                                  a_forged_file_that_loads_is_safe_to_use,
                                  a_full_disk_leaves_the_previous_file_and_no_other};
    for (int i = 0; i < COUNT_OF(tests); i++)
        tcase_add_loop_test(all, tests[i], 0, KINDS);
    return suite;
}
