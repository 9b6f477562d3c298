#include "faults.h"

#include "support/owned.h"
#include "support/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    LONGEST_READ = 1000
};

void arm(fault *trap, int64_t nth)
{
    *trap = (fault){nth, false};
    ASSERT_FAILS(corregen_system_describe(NULL), CORREGEN_ERROR_ARGUMENT, "NULL");
}

bool strikes(fault *trap)
{
    if (trap->countdown == 0 || --trap->countdown > 0)
        return false;
    trap->struck = true;
    return true;
}

typedef union block_header {
    size_t bytes;
    max_align_t alignment;
} block_header;

static void *allocate(void *user, size_t bytes)
{
    meter *memory = user;
    memory->allocations++;
    if (strikes(&memory->trap) || (memory->cap > 0 && bytes > memory->cap - memory->bytes))
        return NULL;
    block_header *block = malloc(sizeof *block + bytes);
    if (!block)
        return NULL;
    block->bytes = bytes;
    memory->bytes += bytes;
    if (memory->bytes > memory->peak)
        memory->peak = memory->bytes;
    return block + 1;
}

static void release(void *user, void *allocated)
{
    block_header *block = (block_header *)allocated - 1;
    ((meter *)user)->bytes -= block->bytes;
    free(block);
}

meter *new_meter(size_t cap)
{
    meter *memory = SCRATCH(meter, 1);
    *memory = (meter){{sizeof memory->allocator, memory, allocate, release}, .cap = cap};
    return memory;
}

static corregen_status write_tape(void *user, const void *bytes, size_t count)
{
    tape *file = user;
    if (strikes(&file->trap))
        return CORREGEN_ERROR_IO;
    if (file->count + count > file->capacity) {
        file->capacity = 2 * (file->count + count);
        file->bytes = memcpy(SCRATCH(uint8_t, file->capacity), file->bytes, file->count);
    }
    memcpy(file->bytes + file->count, bytes, count);
    file->count += count;
    return CORREGEN_OK;
}

static corregen_status read_tape(void *user, void *bytes, size_t capacity, size_t *count)
{
    tape *file = user;
    if (strikes(&file->trap))
        return CORREGEN_ERROR_IO;
    const size_t most = capacity < LONGEST_READ ? capacity : LONGEST_READ;
    *count = file->count - file->position < most ? file->count - file->position : most;
    memcpy(bytes, file->bytes + file->position, *count);
    file->position += *count;
    return CORREGEN_OK;
}

tape *new_tape(void)
{
    tape *file = SCRATCH(tape, 1);
    *file = (tape){{sizeof file->writer, file, write_tape},
                   {sizeof file->reader, file, read_tape},
                   .bytes = SCRATCH(uint8_t, 1)};
    return file;
}

const corregen_writer *erased(tape *file)
{
    file->count = 0;
    return &file->writer;
}

const corregen_reader *rewound(tape *file)
{
    file->position = 0;
    return &file->reader;
}

tape *saved_model(const corregen_model *model)
{
    tape *file = new_tape();
    ASSERT_OK(corregen_model_save(model, &file->writer));
    return file;
}

tape *saved_trainer(const corregen_trainer *trainer)
{
    tape *file = new_tape();
    ASSERT_OK(corregen_trainer_save(trainer, &file->writer));
    return file;
}

void assert_same_tape(const tape *actual, const tape *expected)
{
    ck_assert_uint_eq(actual->count, expected->count);
    ASSERT_SAME_BITS(actual->bytes, expected->bytes, (int64_t)expected->count);
}

void cap_seconds(int seconds)
{
    ck_assert_int_eq(setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds}), 0);
}

/* OpenBLAS and the threads' stacks reserve much that they never touch, so the cap counts from what
 * is mapped now. */
void cap_further_memory(size_t bytes)
{
    char pages[32];
    FILE *status = fopen("/proc/self/statm", "r");
    ck_assert(status && fgets(pages, sizeof pages, status) && fclose(status) == 0);
    const rlim_t cap = strtoull(pages, NULL, 10) * sysconf(_SC_PAGESIZE) + bytes;
    ck_assert(UNDER_SANITIZERS || setrlimit(RLIMIT_AS, &(struct rlimit){cap, cap}) == 0);
}

corregen_settings *smallest_settings(const char *assignments)
{
    corregen_settings *settings = settings_for(
        AUTO_KERNELS, "clusters=3 hidden=4,4 embedding=2 batch_size=8 epochs=3 ramp_epochs=1 "
                      "warmup_epochs=1 guide_epoch=1 gmm_rounds=3 kmeans_starts=1");
    assign(settings, assignments);
    return settings;
}
