/* Saving and loading a model. */
#include "core/abi.h"
#include "core/error.h"
#include "core/numbers.h"
#include "encoder/predictor.h"
#include "model/model.h"
#include "storage/container.h"
#include "storage/streams.h"

typedef struct model_file {
    corregen_model *model;
    cg_bytes host_states[CORREGEN_MAX_VIEWS];
    corregen_callbacks callbacks; /* for loading */
} model_file;

static corregen_model *model_of(void *owner)
{
    return ((model_file *)owner)->model;
}

static void settings_fields(cg_archive *archive, void *owner)
{
    cg_archive_settings(archive, &model_of(owner)->learned.settings);
}

static void transform_fields(cg_archive *archive, void *owner)
{
    corregen_model *model = model_of(owner);
    int64_t views = model->learned.views;
    cg_archive_integer(archive, &views, 2, CORREGEN_MAX_VIEWS);
    for (int view = 0; view < views; view++)
        cg_transform_fields(archive, &model->learned.transforms[view]);
    if (!archive->loading)
        return;
    model->learned.views = (int)views;
    for (int view = 0; view < views; view++)
        model->columns[view] = model->learned.transforms[view].inputs;
}

static void lay_out_network(cg_archive *archive, const model_file *file, int view,
                            bool saved_by_host)
{
    const cg_settings *settings = cg_model_values(file->model);
    cg_network *network = &file->model->learned.networks[view];
    network->inputs = cg_transform_outputs(&file->model->learned.transforms[view]);
    network->dimensions = settings->embedding;
    network->max_host_rows = settings->batch_size;
    archive->status =
        cg_import_host_encoder(&file->callbacks, view, &network->ops, &network->hosts);
    if (cg_archive_ok(archive))
        archive->status = cg_check_encoder_owner(view, saved_by_host, network->hosts);
    if (cg_archive_ok(archive) && !network->hosts &&
        cg_mlp_lay_out(&network->mlp, settings, network->inputs) != CORREGEN_OK)
        cg_archive_refuse(archive, "a network is past the limit of parameters");
}

static void network_fields(cg_archive *archive, void *owner)
{
    model_file *file = owner;
    for (int view = 0; view < file->model->learned.views; view++) {
        cg_network *network = &file->model->learned.networks[view];
        int64_t hosts = network->hosts;
        cg_archive_integer(archive, &hosts, 0, 1);
        if (archive->loading && cg_archive_ok(archive))
            lay_out_network(archive, file, view, hosts);
        cg_archive_blob(archive, &file->host_states[view]);
        CG_ARCHIVE_TABLE(archive, network->parameters, 1, network->mlp.parameter_count);
        CG_ARCHIVE_TABLE(archive, network->statistics, 1, network->mlp.statistic_count);
        CG_ARCHIVE_TABLE(archive, network->predictor, 1,
                         cg_predictor_parameter_count(network->dimensions));
    }
}

static void audit_fields(cg_archive *archive, void *owner)
{
    corregen_model *model = model_of(owner);
    cg_audit *audit = &model->audit;
    cg_archive_integer(archive, &audit->references, 1, cg_model_values(model)->reference_rows);
    CG_ARCHIVE_TABLE(archive, audit->presence, 1, audit->references);
    if (archive->loading)
        audit->views = model->learned.views;
    if (cg_has_sketches(model))
        cg_audit_fields(archive, audit, model->learned.transforms);
    if (archive->loading)
        model->reference = (cg_described){
            .rows = audit->references, .presence = audit->presence, .trust = audit->trust};
}

static void reference_fields(cg_archive *archive, void *owner)
{
    corregen_model *model = model_of(owner);
    cg_described *reference = &model->reference;
    for (int view = 0; view < model->learned.views; view++) {
        CG_ARCHIVE_TABLE(archive, reference->features[view], reference->rows,
                         cg_feature_columns(model, view));
        if (!cg_uses_graph(model))
            CG_ARCHIVE_TABLE(archive, reference->predictions[view], reference->rows,
                             cg_feature_columns(model, view));
    }
    if (cg_uses_graph(model))
        CG_ARCHIVE_TABLE(archive, model->joined, reference->rows, cg_joined_columns(model));
}

static void cluster_fields(cg_archive *archive, void *owner)
{
    corregen_model *model = model_of(owner);
    const int64_t joined = cg_joined_columns(model);
    cg_archive_integer(archive, &model->embedding_columns, cg_uses_graph(model) ? 1 : joined,
                       joined);
    cg_archive_integer(archive, &model->clusters, 1, CORREGEN_MAX_CLUSTERS);
    cg_archive_integer(archive, &model->clusters_found, 1, model->clusters);
    CG_ARCHIVE_TABLE(archive, model->centers, model->clusters, model->embedding_columns);
    cg_archive_integer(archive, &model->candidate_count, 0, CG_MAX_CANDIDATES);
    cg_archive_bytes(archive, model->candidates,
                     (size_t)model->candidate_count * sizeof *model->candidates);
    cg_archive_bytes(archive, model->candidate_scores,
                     (size_t)model->candidate_count * sizeof *model->candidate_scores);
    if (cg_uses_graph(model)) {
        cg_archive_integer(archive, &model->neighbors, 1, CG_MAX_NEIGHBORS);
        CG_ARCHIVE_TABLE(archive, model->anchors, model->reference.rows, model->embedding_columns);
    }
}

static const cg_section sections[] = {
    {"SETS", 1, settings_fields, CG_REQUIRED},  {"PREP", 2, transform_fields, CG_REQUIRED},
    {"NETS", 1, network_fields, CG_REQUIRED},   {"AUDT", 2, audit_fields, CG_REQUIRED},
    {"REFS", 1, reference_fields, CG_REQUIRED}, {"CLUS", 1, cluster_fields, CG_REQUIRED}};

static const cg_file_format format = {"model", "CORREGNM", sections, CG_LENGTH(sections), NULL};

static corregen_status save_with(const corregen_model *model, cg_arena *scratch,
                                 const corregen_writer *writer)
{
    model_file file = {.model = (corregen_model *)model}; /* saving only reads */
    for (int view = 0; view < model->learned.views; view++)
        if (model->learned.networks[view].hosts)
            CG_TRY(cg_host_encoder_save(&model->learned.networks[view].ops, scratch,
                                        &file.host_states[view]));
    return cg_container_save(&format, &file, writer);
}

static corregen_status save(const void *owner, const corregen_writer *writer)
{
    const corregen_model *model = owner;
    cg_arena scratch = cg_arena_like(&model->arena);
    return cg_arena_release(&scratch, save_with(model, &scratch, writer));
}

corregen_status corregen_model_save(const corregen_model *model, const corregen_writer *writer)
{
    CG_REQUIRE(model);
    return cg_save_to_stream(save, model, writer);
}

corregen_status corregen_model_save_file(const corregen_model *model, const char *path)
{
    CG_REQUIRE(model);
    return cg_save_to_path(save, model, path);
}

typedef struct host_buffer {
    uint8_t *bytes;
    size_t capacity;
    size_t needed;
} host_buffer;

static corregen_status write_while_it_fits(void *user, const void *bytes, size_t count)
{
    host_buffer *buffer = user;
    if (buffer->bytes && buffer->needed + count <= buffer->capacity)
        memcpy(buffer->bytes + buffer->needed, bytes, count);
    buffer->needed += count;
    return CORREGEN_OK;
}

corregen_status corregen_model_save_memory(const corregen_model *model, void *buffer,
                                           size_t capacity, size_t *bytes)
{
    CG_REQUIRE(model);
    CG_REQUIRE(bytes);
    host_buffer target = {buffer, capacity, 0};
    CG_TRY(save(model, &(corregen_writer){sizeof(corregen_writer), &target, write_while_it_fits}));
    *bytes = target.needed;
    if (buffer && target.needed > capacity)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "the model needs %zu bytes, not %zu", target.needed,
                       capacity);
    return CORREGEN_OK;
}

static corregen_status restore(model_file *file, const cg_origin *origin,
                               const corregen_callbacks *callbacks, cg_buffer *bytes)
{
    const cg_learned *learned = &file->model->learned;
    if (callbacks)
        CG_TRY(CG_IMPORT(&file->callbacks, callbacks));
    CG_TRY(cg_read_origin(origin, format.magic, bytes));
    CG_TRY(cg_container_load(&format, cg_buffer_bytes(bytes), file, &file->model->arena));
    for (int view = 0; view < learned->views; view++)
        if (learned->networks[view].hosts)
            CG_TRY(cg_host_encoder_load(&learned->networks[view].ops, file->host_states[view]));
    return CORREGEN_OK;
}

static corregen_status load(cg_origin origin, const corregen_callbacks *callbacks,
                            const corregen_allocator *allocator, corregen_model **model)
{
    CG_CLEAR_OUTPUT(model);
    corregen_status status = CORREGEN_OK;
    model_file file = {.model = cg_handle_create(allocator, sizeof *file.model, &status)};
    if (!file.model)
        return status;
    cg_buffer bytes = {.arena = cg_arena_like(&file.model->arena)};
    status = cg_arena_release(&bytes.arena, restore(&file, &origin, callbacks, &bytes));
    *model = cg_handle_keep(file.model, status);
    return status;
}

corregen_status corregen_model_load(const corregen_reader *reader,
                                    const corregen_callbacks *callbacks,
                                    const corregen_allocator *allocator, corregen_model **model)
{
    return load((cg_origin){.reader = reader}, callbacks, allocator, model);
}

corregen_status corregen_model_load_file(const char *path, const corregen_callbacks *callbacks,
                                         const corregen_allocator *allocator,
                                         corregen_model **model)
{
    return load((cg_origin){.path = path}, callbacks, allocator, model);
}

corregen_status corregen_model_load_memory(const void *buffer, size_t bytes,
                                           const corregen_callbacks *callbacks,
                                           const corregen_allocator *allocator,
                                           corregen_model **model)
{
    cg_bytes unread = {buffer, bytes};
    const corregen_reader reader = cg_bytes_reader(&unread);
    return load((cg_origin){.reader = buffer ? &reader : NULL}, callbacks, allocator, model);
}
