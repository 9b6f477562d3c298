/* Writes small models and checkpoints of each kind, and an audit, into the current folder. */
#include "exercise.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const variants[] = {
    "audit=off clustering=paper preprocess=none clusters=2",
    "audit=off clustering=graph preprocess=tfidf,root,center components=2 clusters=0",
    "audit=on clustering=graph components=2,2,0 input_noise=0.1 clusters=2",
    "audit=on clustering=paper posterior=divide softmax=row clusters=3 epoch_rows=10"};

static void check(corregen_status status)
{
    if (status != CORREGEN_OK) {
        fprintf(stderr, "error: %s\n", corregen_last_error());
        exit(EXIT_FAILURE);
    }
}

static corregen_settings *settings_with(const char *variant)
{
    char line[512];
    snprintf(line, sizeof line,
             "threads=1 hidden=3 embedding=2 batch_size=7 epochs=2 warmup_epochs=0 guide_epoch=0 "
             "kmeans_starts=1 gmm_rounds=2 %s",
             variant);
    corregen_settings *settings;
    check(corregen_settings_create(NULL, &settings));
    for (char *key = strtok(line, "= "); key; key = strtok(NULL, "= "))
        check(corregen_settings_set(settings, key, strtok(NULL, " ")));
    return settings;
}

static void write_seeds(const corregen_data *data, size_t variant)
{
    corregen_settings *settings = settings_with(variants[variant]);
    corregen_trainer *trainer;
    corregen_model *model;
    char name[32];
    check(corregen_trainer_create(settings, data, NULL, NULL, &trainer));
    snprintf(name, sizeof name, "%zu.checkpoint", variant);
    check(corregen_trainer_save_file(trainer, name));
    check(corregen_trainer_run(trainer));
    check(corregen_trainer_finish(trainer, NULL, &model));
    snprintf(name, sizeof name, "%zu.model", variant);
    check(corregen_model_save_file(model, name));
    corregen_model_free(model);
    corregen_trainer_free(trainer);
    corregen_settings_free(settings);
}

int main(void)
{
    corregen_data *data = exercise_data();
    for (size_t variant = 0; variant < sizeof variants / sizeof *variants; variant++)
        write_seeds(data, variant);
    corregen_audit *audit;
    check(corregen_audit_fit(data, NULL, NULL, NULL, &audit));
    check(corregen_audit_save_file(audit, "0.audit"));
    corregen_audit_free(audit);
    corregen_data_free(data);
    return 0;
}
