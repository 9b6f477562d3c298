/* Files of every format version keep opening and giving their answers. With STORE_FILES set, as by
 * `make abi-files`, each test first writes the newest version's files. */
#include "support/linked.h"
#include "support/owned.h"
#include "support/settings.h"
#include "support/training.h"
#include "support/vectors.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    NEWEST_VERSION = 3,
    FIRST_WITH_AUDITS = 2,
    AUDITED_ROWS = 200,
    VIEWS = 2,
    ROWS = 30,
    NEW_ROWS = 12
};

/* Other CPUs and kernels round differently. */
#define TOLERANCE 1e-3

static const char *const methods[] = {"paper", "graph"};
static const char *const variants[] = {
    "clustering=paper audit=off",
    "clustering=graph components=4 preprocess=tfidf,center smoothing_rounds=2"};

typedef struct answer {
    const char *name;
    const float *values;
    int64_t rows;
    int64_t columns;
} answer;

static bool is_storing(int version)
{
    return version == NEWEST_VERSION && getenv("STORE_FILES") != NULL;
}

static corregen_settings *stored_settings(const char *variant)
{
    corregen_settings *settings =
        tiny_settings(AUTO_KERNELS, "hidden=6,5 embedding=3 batch_size=10");
    assign(settings, variant);
    return settings;
}

static void store_answers(const char *name, const answer *answers, int count)
{
    char path[64];
    snprintf(path, sizeof path, "tests/vectors/%s.txt", name);
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    fputs("# What a file in tests/abi gave when `make abi-files` stored it.\n", file);
    for (const answer *a = answers; a < answers + count; a++) {
        fprintf(file, "%s %d %d\n", a->name, (int)a->rows, (int)a->columns);
        for (int64_t i = 0; i < a->rows * a->columns; i++)
            fprintf(file, "%.6g%c", a->values[i], (i + 1) % a->columns ? ' ' : '\n');
    }
    ck_assert_int_eq(fclose(file), 0);
}

static void assert_answers(int version, const char *kind, const answer *answers, int count)
{
    char name[32];
    snprintf(name, sizeof name, "version_%d_%s", version, kind);
    if (is_storing(version))
        store_answers(name, answers, count);
    const vector *file = vectors_load(name);
    for (const answer *a = answers; a < answers + count; a++) {
        ck_assert_int_eq(vector_named(file, a->name)->count, a->rows * a->columns);
        ASSERT_MATCHES(a->values, vector_named(file, a->name), TOLERANCE);
    }
}

/* Blurred, and every fourth wrongly paired, so that the answers are not all 0 or 1. */
static samples *stored_rows(int64_t first, int64_t count)
{
    samples *all = make_samples(VIEWS, ROWS + NEW_ROWS);
    const float *blur = random_floats(all->rows * all->columns[0], 9);
    for (int64_t i = 0; i < all->rows * all->columns[0]; i++)
        all->values[0][i] += 4 * blur[i];
    for (int64_t i = 0; i + 1 < all->rows; i += 4)
        memcpy(sample_row(all, 1, i), sample_row(all, 1, i + 1), all->columns[1] * sizeof(float));
    return select_samples(all, row_range(first, count), count);
}

START_TEST(a_stored_model_gives_its_answers)
{
    const int version = 1 + _i / COUNT_OF(methods);
    const int method = _i % COUNT_OF(methods);
    char path[64];
    snprintf(path, sizeof path, "tests/abi/version_%d_%s.model", version, methods[method]);
    if (is_storing(version))
        ASSERT_OK(corregen_model_save_file(
            fit(stored_rows(0, ROWS), stored_settings(variants[method]))->model, path));

    corregen_model *model;
    ASSERT_OK(corregen_model_load_file(path, NULL, NULL, &model));
    ck_assert_str_eq(setting_text(info_of(own_model(model)).settings, "clustering"),
                     methods[method]);
    const outcome *found = predict(model, stored_rows(ROWS, NEW_ROWS));
    float cluster[NEW_ROWS];
    float match_probability[NEW_ROWS];
    for (int i = 0; i < NEW_ROWS; i++) {
        cluster[i] = (float)found->results.cluster[i];
        match_probability[i] = found->results.match_probability[i * VIEWS + 1];
    }
    const answer answers[] = {{"cluster", cluster, 1, NEW_ROWS},
                              {"confidence", found->results.confidence, 1, NEW_ROWS},
                              {"embedding", found->embedding, NEW_ROWS, found->embedding_columns},
                              {"match_probability", match_probability, 1, NEW_ROWS}};
    const bool audited = strcmp(methods[method], "graph") == 0;
    /* An older audit is fitted anew, which moves the rows a little. */
    const bool migrated = audited && version < NEWEST_VERSION;
    assert_answers(version, methods[method], answers, migrated ? 1 : COUNT_OF(answers) - !audited);
}
END_TEST

DEFINE_RELEASE(audit)

static samples *audited_rows(uint64_t seed)
{
    samples *set = linked_samples(AUDITED_ROWS, SAMPLE_CLASSES, seed);
    mismatch_samples(set, 0.2);
    return set;
}

static void assert_verdicts_kept(int version, const int32_t *findings)
{
    float values[AUDITED_ROWS];
    char name[32];
    for (int64_t i = 0; i < AUDITED_ROWS; i++)
        values[i] = (float)findings[i * VIEWS + 1];
    snprintf(name, sizeof name, "version_%d_audit", version);
    if (is_storing(version))
        store_answers(name, &(answer){"finding", values, 1, AUDITED_ROWS}, 1);
    const vector *stored = vector_named(vectors_load(name), "finding");
    int kept = 0;
    for (int i = 0; i < AUDITED_ROWS; i++)
        kept += values[i] == stored->values[i];
    ck_assert_int_ge(kept, version == NEWEST_VERSION ? AUDITED_ROWS : AUDITED_ROWS * 9 / 10);
}

START_TEST(a_stored_audit_gives_its_verdicts)
{
    char path[64];
    snprintf(path, sizeof path, "tests/abi/version_%d.audit", _i);
    corregen_audit *audit = NULL;
    if (is_storing(_i)) {
        ASSERT_OK(corregen_audit_fit(data_of(audited_rows(1)), NULL, NULL, NULL, &audit));
        ASSERT_OK(corregen_audit_save_file(own(audit, release_audit), path));
    }
    ASSERT_OK(corregen_audit_load_file(path, NULL, &audit));
    const corregen_results results = {sizeof results,
                                      .finding = SCRATCH(int32_t, (int64_t)AUDITED_ROWS * VIEWS)};
    ASSERT_OK(
        corregen_audit_judge(own(audit, release_audit), data_of(audited_rows(2)), NULL, &results));
    assert_verdicts_kept(_i, results.finding);
}
END_TEST

static void store_checkpoint(const samples *set, const char *path)
{
    corregen_trainer *trainer = trainer_for(stored_settings(""), data_of(set), NULL);
    for (int epoch = 0; epoch < 4; epoch++)
        drive_epoch(trainer, set, whole_step);
    whole_step(trainer, next_batches(trainer, set));
    ASSERT_OK(corregen_trainer_save_file(trainer, path));
}

static void assert_resumes(int version, int kernels)
{
    char path[64];
    snprintf(path, sizeof path, "tests/abi/version_%d.checkpoint", version);
    const samples *set = make_samples(VIEWS, ROWS);
    if (is_storing(version) && kernels == 0)
        store_checkpoint(set, path);

    corregen_trainer *trainer;
    ASSERT_OK(corregen_trainer_load_file(path, settings_for(kernels, ""), data_of(set), NULL, NULL,
                                         &trainer));
    ck_assert_int_eq(progress_of(own_trainer(trainer)).step, 13);
    ASSERT_OK(corregen_trainer_run(trainer));
    float weights[ROWS];
    ASSERT_OK(corregen_trainer_get_weights(trainer, 1, weights));
    const corregen_tensor online = tensor_of(trainer, "online.view1.block0.weight");
    const corregen_tensor target = tensor_of(trainer, "target.view0.block1.weight");
    const answer answers[] = {{"weights", weights, 1, ROWS},
                              {online.name, online.values, online.rows, online.columns},
                              {target.name, target.values, target.rows, target.columns}};
    assert_answers(version, "checkpoint", answers, COUNT_OF(answers));
}

START_TEST(a_stored_checkpoint_trains_on_to_its_answers)
{
    for (int version = 1; version <= NEWEST_VERSION; version++)
        assert_resumes(version, _i);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("stored");
    TCase *all = add_case(suite, "all");
    tcase_add_loop_test(all, a_stored_model_gives_its_answers, 0,
                        NEWEST_VERSION * COUNT_OF(methods));
    tcase_add_loop_test(all, a_stored_audit_gives_its_verdicts, FIRST_WITH_AUDITS,
                        NEWEST_VERSION + 1);
    add_kernel_test(all, a_stored_checkpoint_trains_on_to_its_answers);
    return suite;
}
