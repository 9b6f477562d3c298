/* Saving and resuming a trainer. */
#include "core/error.h"
#include "core/numbers.h"
#include "data/mask.h"
#include "encoder/predictor.h"
#include "storage/container.h"
#include "storage/streams.h"
#include "trainer/trainer.h"
#include "trainer/trust.h"

#define LARGEST_COUNT ((int64_t)1 << 52)

typedef struct checkpoint {
    corregen_trainer *trainer;
    cg_bytes host_states[CORREGEN_MAX_VIEWS];
    /* For loading. */
    const corregen_settings *runtime;
    const corregen_data *data;
    const corregen_callbacks *callbacks;
} checkpoint;

static void settings_fields(cg_archive *archive, void *owner)
{
    const checkpoint *c = owner;
    cg_archive_settings(archive, &c->trainer->settings);
    if (archive->loading)
        cg_settings_adopt_runtime(&c->trainer->settings.values, c->runtime);
}

static void data_fields(cg_archive *archive, void *owner)
{
    const checkpoint *c = owner;
    const corregen_data *data = archive->loading ? c->data : c->trainer->data;
    int64_t identity[5 + CORREGEN_MAX_VIEWS] = {(int64_t)data->fingerprint, data->rows,
                                                data->group.rank, data->group.ranks, data->views};
    memcpy(identity + 5, data->columns, sizeof data->columns);
    int64_t stored[CG_LENGTH(identity)];
    memcpy(stored, identity, sizeof stored);
    cg_archive_bytes(archive, stored, sizeof stored);
    if (!archive->loading || !cg_archive_ok(archive))
        return;
    if (memcmp(stored, identity, sizeof stored) != 0)
        archive->status = CG_FAIL(CORREGEN_ERROR_DATA, "the checkpoint was made on other data");
    else
        archive->status = cg_mask_data(data, cg_trainer_values(c->trainer), &c->trainer->arena,
                                       &c->trainer->survey.data);
    if (cg_archive_ok(archive))
        archive->status = cg_trainer_begin(c->trainer, c->callbacks);
}

static void position_fields(cg_archive *archive, void *owner)
{
    cg_position *position = &((checkpoint *)owner)->trainer->position;
    cg_archive_integer(archive, &position->epoch, 0, LARGEST_COUNT);
    cg_archive_integer(archive, &position->step_in_epoch, 0, LARGEST_COUNT);
    cg_archive_integer(archive, &position->step, 0, LARGEST_COUNT);
    cg_archive_integer(archive, &position->warmup_override, -1, 1);
    cg_archive_integer(archive, &position->warming_up, 0, 1);
    cg_archive_real(archive, &position->rate_override);
    cg_archive_real(archive, &position->rate);
    cg_archive_real(archive, &position->loss);
    cg_archive_real(archive, &position->epoch_loss_sum);
    cg_archive_real(archive, &position->epoch_loss);
}

static void transform_fields(cg_archive *archive, void *owner)
{
    corregen_trainer *trainer = ((checkpoint *)owner)->trainer;
    if (archive->loading)
        trainer->survey.preprocessed = true;
    for (int view = 0; view < trainer->data->views; view++) {
        cg_view_state *v = &trainer->views[view];
        cg_transform_fields(archive, v->transform);
        if (v->transform->inputs != trainer->data->columns[view])
            cg_archive_refuse(archive, "a view's preprocessing has the wrong width");
        int64_t hosts = v->hosts_encoder;
        cg_archive_integer(archive, &hosts, 0, 1);
        if (cg_archive_ok(archive))
            archive->status = cg_check_encoder_owner(view, hosts, v->hosts_encoder);
    }
}

/* The networks are allocated from the settings, so first see that the file could fill them. */
static void allocate_networks(cg_archive *archive, corregen_trainer *trainer)
{
    const cg_settings *settings = cg_trainer_values(trainer);
    int64_t parameters = 0;
    for (const cg_view_state *v = trainer->views; v < trainer->views + trainer->data->views; v++) {
        cg_mlp mlp = {0};
        if (!v->hosts_encoder)
            (void)cg_mlp_lay_out(&mlp, settings, cg_transform_outputs(v->transform));
        parameters += mlp.parameter_count + cg_predictor_parameter_count(settings->embedding);
    }
    if ((size_t)parameters > archive->unread.count / (3 * sizeof(float)))
        cg_archive_refuse(archive, "it is too short for its networks");
    else
        archive->status = cg_trainer_allocate(trainer);
}

static void float_fields(cg_archive *archive, float *values, int64_t count)
{
    cg_archive_bytes(archive, values, (size_t)count * sizeof *values);
}

static void parameter_fields(cg_archive *archive, cg_parameters *parameters)
{
    cg_archive_integer(archive, &parameters->steps, 0, LARGEST_COUNT);
    float_fields(archive, parameters->values, parameters->count);
    float_fields(archive, parameters->first_moment, parameters->count);
    float_fields(archive, parameters->second_moment, parameters->count);
}

static void view_fields(cg_archive *archive, void *owner)
{
    checkpoint *c = owner;
    const corregen_data *data = c->trainer->data;
    if (archive->loading)
        allocate_networks(archive, c->trainer);
    for (int view = 0; view < data->views && cg_archive_ok(archive); view++) {
        cg_view_state *v = &c->trainer->views[view];
        float_fields(archive, v->weights, data->rows);
        cg_trust_fields(archive, v, data->rows);
        parameter_fields(archive, &v->predictor);
        if (v->hosts_encoder) {
            cg_archive_blob(archive, &c->host_states[view]);
            continue;
        }
        parameter_fields(archive, &v->encoder.online);
        float_fields(archive, v->encoder.target, v->encoder.online.count);
        for (int role = 0; role < CG_ROLES; role++)
            float_fields(archive, v->encoder.running[role], v->encoder.mlp.statistic_count);
    }
}

static const cg_section sections[] = {{"SETS", 2, settings_fields, CG_REQUIRED},
                                      {"DATA", 1, data_fields, CG_REQUIRED},
                                      {"STEP", 1, position_fields, CG_REQUIRED},
                                      {"PREP", 3, transform_fields, CG_REQUIRED},
                                      {"NETS", 2, view_fields, CG_REQUIRED}};

static const cg_file_format format = {"checkpoint", "CORREGNC", sections, CG_LENGTH(sections),
                                      NULL};

static corregen_status save_with(const corregen_trainer *trainer, cg_arena *scratch,
                                 const corregen_writer *writer)
{
    checkpoint c = {.trainer = (corregen_trainer *)trainer}; /* saving only reads */
    for (int view = 0; view < trainer->data->views; view++)
        if (trainer->views[view].hosts_encoder)
            CG_TRY(cg_host_encoder_save(&trainer->views[view].ops, scratch, &c.host_states[view]));
    return cg_container_save(&format, &c, writer);
}

static corregen_status save(const void *owner, const corregen_writer *writer)
{
    const corregen_trainer *trainer = owner;
    cg_arena scratch = cg_arena_like(&trainer->arena);
    return cg_arena_release(&scratch, save_with(trainer, &scratch, writer));
}

corregen_status corregen_trainer_save(const corregen_trainer *trainer,
                                      const corregen_writer *writer)
{
    CG_TRY(cg_trainer_check_between_steps(trainer, "save a checkpoint"));
    return cg_save_to_stream(save, trainer, writer);
}

corregen_status corregen_trainer_save_file(const corregen_trainer *trainer, const char *path)
{
    CG_TRY(cg_trainer_check_between_steps(trainer, "save a checkpoint"));
    return cg_save_to_path(save, trainer, path);
}

static corregen_status restore(checkpoint *c, const cg_origin *origin, cg_buffer *file)
{
    CG_REQUIRE(c->data);
    CG_TRY(cg_read_origin(origin, format.magic, file));
    CG_TRY(cg_container_load(&format, cg_buffer_bytes(file), c, &c->trainer->arena));
    for (int view = 0; view < c->data->views; view++)
        if (c->trainer->views[view].hosts_encoder)
            CG_TRY(cg_host_encoder_load(&c->trainer->views[view].ops, c->host_states[view]));
    return CORREGEN_OK;
}

static corregen_status load(cg_origin origin, checkpoint c, const corregen_allocator *allocator,
                            corregen_trainer **trainer)
{
    CG_CLEAR_OUTPUT(trainer);
    corregen_status status = CORREGEN_OK;
    c.trainer = cg_handle_create(allocator, sizeof *c.trainer, &status);
    if (!c.trainer)
        return status;
    cg_buffer file = {.arena = cg_arena_like(&c.trainer->arena)};
    status = cg_arena_release(&file.arena, restore(&c, &origin, &file));
    *trainer = cg_handle_keep(c.trainer, status);
    return status;
}

corregen_status corregen_trainer_load(const corregen_reader *reader,
                                      const corregen_settings *settings, const corregen_data *data,
                                      const corregen_callbacks *callbacks,
                                      const corregen_allocator *allocator,
                                      corregen_trainer **trainer)
{
    return load((cg_origin){.reader = reader},
                (checkpoint){.runtime = settings, .data = data, .callbacks = callbacks}, allocator,
                trainer);
}

corregen_status corregen_trainer_load_file(const char *path, const corregen_settings *settings,
                                           const corregen_data *data,
                                           const corregen_callbacks *callbacks,
                                           const corregen_allocator *allocator,
                                           corregen_trainer **trainer)
{
    return load((cg_origin){.path = path},
                (checkpoint){.runtime = settings, .data = data, .callbacks = callbacks}, allocator,
                trainer);
}
