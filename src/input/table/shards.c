#include "input/table/shards.h"

#include "input/table/cells.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

enum {
    MOST_READ_BYTES = 1 << 22
};

static void shard_clear(void *part)
{
    g_free(((shard *)part)->path);
    g_free(((shard *)part)->tensor);
}

shard_set *shards_new(void)
{
    shard_set *self = g_new0(shard_set, 1);
    self->shards = g_array_new(false, false, sizeof(shard));
    g_array_set_clear_func(self->shards, shard_clear);
    self->bytes = g_byte_array_new();
    return self;
}

void shards_free(shard_set *self)
{
    if (!self)
        return;
    for (int i = 0; i < OPEN_SHARDS; i++)
        if (self->open[i].shard)
            close(self->open[i].descriptor);
    g_array_unref(self->shards);
    g_byte_array_unref(self->bytes);
    g_free(self);
}

bool shards_add(shard_set *self, shard added, GError **error)
{
    if (self->rows > 0 && added.rows > 0 && added.columns != self->columns)
        return FAIL(error, "it has %" PRId64 " columns, and the shards before it have %" PRId64,
                    added.columns, self->columns);
    if (added.rows > CORREGEN_MAX_ROWS - self->rows)
        return FAIL(error, "the shards have more rows than the limit of %d", CORREGEN_MAX_ROWS);
    added.path = g_strdup(added.path);
    added.tensor = g_strdup(added.tensor);
    added.first_row = self->rows;
    g_array_append_val(self->shards, added);
    self->rows += added.rows;
    self->columns = added.rows > 0 ? added.columns : self->columns;
    self->type = element_fits_float(added.type) ? self->type : CORREGEN_FLOAT64;
    return true;
}

const shard *shard_of_row(const shard_set *self, int64_t row)
{
    guint low = 0;
    for (guint high = self->shards->len; high - low > 1;) {
        const guint middle = (low + high) / 2;
        *(shard_at(self, middle)->first_row <= row ? &low : &high) = middle;
    }
    return shard_at(self, low);
}

static bool read_bytes(shard_set *self, const shard *part, int64_t element, int64_t count,
                       void *bytes, GError **error)
{
    const guint number = (guint)(part - shard_at(self, 0));
    const guint slot = number % OPEN_SHARDS;
    if (self->open[slot].shard != number + 1) {
        const int descriptor = open(part->path, O_RDONLY | O_CLOEXEC);
        if (descriptor < 0)
            return FAIL(error, "%s: %s", part->path, g_strerror(errno));
        if (self->open[slot].shard)
            close(self->open[slot].descriptor);
        self->open[slot].shard = number + 1;
        self->open[slot].descriptor = descriptor;
    }
    const int64_t size = (int64_t)part->type.size;
    const ssize_t got = pread(self->open[slot].descriptor, bytes, (size_t)(count * size),
                              part->offset + element * size);
    return got == count * size || FAIL(error, "%s: %s", part->path,
                                       got < 0 ? g_strerror(errno) : "the file has become shorter");
}

static bool holds_plain_floats(const shard_set *self, const shard *part)
{
    return self->type == CORREGEN_FLOAT32 && part->type.kind == 'f' &&
           part->type.size == sizeof(float) && !part->type.swapped && !part->column_major;
}

const void *shards_read_elements(shard_set *self, int64_t first, int64_t count, GError **error)
{
    const shard *part = shard_of_row(self, first);
    const int64_t row = first - part->first_row;
    const size_t size = part->type.size;
    const size_t total = (size_t)(count * self->columns) * size;
    g_byte_array_set_size(self->bytes, (guint)(total + (size_t)count * size));
    guint8 *bytes = self->bytes->data;
    if (!part->column_major)
        return read_bytes(self, part, row * self->columns, count * self->columns, bytes, error)
                   ? bytes
                   : NULL;
    for (int64_t column = 0; column < self->columns; column++) {
        if (!read_bytes(self, part, column * part->rows + row, count, bytes + total, error))
            return NULL;
        for (int64_t i = 0; i < count; i++)
            memcpy(bytes + (size_t)(i * self->columns + column) * size,
                   bytes + total + (size_t)i * size, size);
    }
    return bytes;
}

bool shards_read(shard_set *self, const int64_t *rows, int64_t count, void *values, GError **error)
{
    for (int64_t i = 0, length = 0; i < count; i += length) {
        const int64_t first = rows ? rows[i] : i;
        const shard *part = shard_of_row(self, first);
        const int64_t most = MIN(MIN(count - i, part->first_row + part->rows - first),
                                 1 + MOST_READ_BYTES / (self->columns * (int64_t)part->type.size));
        for (length = 1; length < most && (!rows || rows[i + length] == first + length);)
            length++;
        if (holds_plain_floats(self, part)) {
            if (!read_bytes(self, part, (first - part->first_row) * self->columns,
                            length * self->columns, (float *)values + i * self->columns, error))
                return false;
            continue;
        }
        const void *elements = shards_read_elements(self, first, length, error);
        if (!elements)
            return false;
        const int64_t cells = length * self->columns;
        if (self->type == CORREGEN_FLOAT32)
            elements_to_floats(part->type, elements, (size_t)cells,
                               (float *)values + i * self->columns);
        for (int64_t k = 0; self->type != CORREGEN_FLOAT32 && k < cells; k++)
            set_value(self->type, values, i * self->columns + k,
                      element_at(part->type, elements, (size_t)k));
    }
    return true;
}
