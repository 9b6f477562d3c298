/* The batches of a data set's rows. */
#include "core/error.h"
#include "core/random.h"
#include "core/text.h"
#include "data/data.h"

#include <inttypes.h>

static uint64_t hash_of(const char *name)
{
    uint64_t hash = 0;
    while (*name)
        hash = cg_mix(hash + (unsigned char)*name++);
    return hash;
}

static corregen_status name_batch(cg_batches *batches, int32_t batch, const char *name,
                                  cg_arena *arena)
{
    if (!name)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "the name of batch %d is NULL", batch);
    const size_t bytes = strlen(name) + 1;
    char *copy = CG_NEW(arena, char, (int64_t)bytes);
    CG_TRY(cg_arena_status(arena));
    batches->names[batch] = memcpy(copy, name, bytes);
    batches->keys[batch] = hash_of(name);
    for (int32_t earlier = 0; earlier < batch; earlier++)
        if (batches->keys[earlier] == batches->keys[batch])
            return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "two batches are named \"%.200s\"", name);
    return CORREGEN_OK;
}

corregen_status cg_check_codes(const int32_t *codes, int64_t rows, int32_t count, const char *what)
{
    for (int64_t row = 0; row < rows; row++)
        if (codes[row] < -1 || codes[row] >= count)
            return CG_FAIL(CORREGEN_ERROR_ARGUMENT,
                           "row %" PRId64 " has %s %d, which is not from -1 to %d", row, what,
                           codes[row], count - 1);
    return CORREGEN_OK;
}

corregen_status corregen_data_set_batches(corregen_data *data, const int32_t *batch,
                                          const char *const *names, int32_t count)
{
    CG_TRY(cg_data_check_readable(data));
    CG_REQUIRE(batch);
    if (data->group.ranks > 1 || data->batches.count > 0)
        return CG_FAIL(CORREGEN_ERROR_STATE, "batches are set once, and before a group is joined");
    CG_TRY(cg_check_count(count, 1, CORREGEN_MAX_BATCHES, "the number of batches"));
    CG_TRY(cg_check_codes(batch, data->rows, count, "batch"));
    data->arena.failed = false; /* the host may try again after a lack of memory */
    int32_t *of_row = CG_NEW(&data->arena, int32_t, data->rows);
    cg_batches batches = {count, of_row, CG_NEW(&data->arena, const char *, count),
                          CG_NEW(&data->arena, uint64_t, count)};
    CG_TRY(cg_arena_status(&data->arena));
    for (int32_t b = 0; b < count; b++) {
        char number[16];
        cg_format(number, sizeof number, "%d", b);
        CG_TRY(name_batch(&batches, b, names ? names[b] : number, &data->arena));
    }
    for (int64_t row = 0; row < data->rows; row++) {
        of_row[row] = batch[row];
        data->fingerprint =
            cg_mix(data->fingerprint + (batch[row] < 0 ? 0 : batches.keys[batch[row]]));
    }
    data->batches = batches;
    return CORREGEN_OK;
}

corregen_status cg_list_by_code(const int32_t *codes, int64_t rows, int32_t count, cg_arena *arena,
                                cg_listing *listing)
{
    int64_t *starts = CG_NEW(arena, int64_t, count + 3);
    int64_t *listed = CG_NEW(arena, int64_t, rows);
    CG_TRY(cg_arena_status(arena));
    for (int64_t row = 0; row < rows; row++)
        starts[2 + (codes && codes[row] >= 0 ? codes[row] : count)]++;
    for (int32_t code = 0; code < count; code++)
        starts[code + 2] += starts[code + 1];
    for (int64_t row = 0; row < rows; row++)
        listed[starts[1 + (codes && codes[row] >= 0 ? codes[row] : count)]++] = row;
    *listing = (cg_listing){listed, starts};
    return CORREGEN_OK;
}
