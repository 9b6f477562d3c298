/* Saving and loading a model. */
#include "core/abi.h"
#include "core/error.h"
#include "core/numbers.h"
#include "model/model.h"
#include "storage/container.h"
#include "storage/streams.h"

static void settings_fields(cg_archive *archive, void *owner)
{
    cg_archive_settings(archive, &((cg_model_file *)owner)->model->settings);
}

static void stage_fields(cg_archive *archive, cg_model_file *file, int place)
{
    cg_model_chain(file->model)[place]->fields(archive, file);
}

static void describe_fields(cg_archive *archive, void *file)
{
    stage_fields(archive, file, CG_DESCRIBE);
}

static void audit_fields(cg_archive *archive, void *file)
{
    stage_fields(archive, file, CG_AUDIT);
}

static void fuse_fields(cg_archive *archive, void *file)
{
    stage_fields(archive, file, CG_FUSE);
}

static void embed_fields(cg_archive *archive, void *file)
{
    stage_fields(archive, file, CG_EMBED);
}

static void assign_fields(cg_archive *archive, void *file)
{
    stage_fields(archive, file, CG_ASSIGN);
}

static void name_fields(cg_archive *archive, void *file)
{
    corregen_model *model = ((cg_model_file *)file)->model;
    if (archive->loading)
        cg_model_open_names(model);
    cg_names_fields(archive, &model->names);
}

static const cg_section version_1_sections[] = {{"SETS", 1, settings_fields, CG_REQUIRED},
                                                {"PREP", 1, cg_preprocessing_fields, CG_REQUIRED},
                                                {"NETS", 1, cg_network_fields, CG_REQUIRED},
                                                {"AUDT", 1, audit_fields, CG_REQUIRED},
                                                {"REFS", 1, cg_version_1_references, CG_REQUIRED},
                                                {"CLUS", 1, cg_version_1_clusters, CG_REQUIRED}};

static const cg_section sections[] = {
    {"SETS", 2, settings_fields, CG_REQUIRED},       {"DESC", 3, describe_fields, CG_REQUIRED},
    {"AUDT", 3, audit_fields, CG_REQUIRED},          {"FUSE", 1, fuse_fields, CG_REQUIRED},
    {"EMBD", 2, embed_fields, CG_REQUIRED},          {"ASGN", 1, assign_fields, CG_REQUIRED},
    {"NAME", 2, name_fields, CG_OPTIONAL},           {"TREE", 1, cg_tree_fields, CG_OPTIONAL},
    {"FAML", 1, cg_familiarity_fields, CG_OPTIONAL}, {"LABL", 1, cg_label_fields, CG_OPTIONAL}};

static const cg_file_format version_1 = {"model", "CORREGNM", version_1_sections,
                                         CG_LENGTH(version_1_sections), NULL};
static const cg_file_format format = {"model", "CORREGNM", sections, CG_LENGTH(sections),
                                      &version_1};

static corregen_status save_with(const corregen_model *model, cg_arena *scratch,
                                 const corregen_writer *writer)
{
    cg_model_file file = {.model = (corregen_model *)model}; /* saving only reads */
    for (int view = 0; view < model->views; view++)
        if (model->description.networks[view].hosts)
            CG_TRY(cg_host_encoder_save(&model->description.networks[view].ops, scratch,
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

static corregen_status restore(cg_model_file *file, const cg_origin *origin,
                               const corregen_callbacks *callbacks, cg_buffer *bytes)
{
    const cg_network *networks = file->model->description.networks;
    if (callbacks)
        CG_TRY(CG_IMPORT(&file->callbacks, callbacks));
    CG_TRY(cg_read_origin(origin, format.magic, bytes));
    CG_TRY(cg_container_load(&format, cg_buffer_bytes(bytes), file, &file->model->arena));
    cg_model_open_names(file->model);
    for (int view = 0; view < file->model->views; view++)
        if (networks[view].hosts)
            CG_TRY(cg_host_encoder_load(&networks[view].ops, file->host_states[view]));
    return CORREGEN_OK;
}

static corregen_status load(cg_origin origin, const corregen_callbacks *callbacks,
                            const corregen_allocator *allocator, corregen_model **model)
{
    CG_CLEAR_OUTPUT(model);
    corregen_status status = CORREGEN_OK;
    cg_model_file file = {.model = cg_handle_create(allocator, sizeof *file.model, &status)};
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
