/* A version 5 file is a header and tagged elements. An array is an element made of elements: its
 * flags, its dimensions, its name, and then its numbers or more arrays. */
#include "input/formats/mat/check.h"

#include "input/table/elements.h"

#include <matio.h>
#define ZLIB_CONST
#include <zlib.h>

enum {
    WORD_BYTES = 4,
    TAG_BYTES = 8,
    MAX_DEPTH = 32,
    INFLATE_BYTES = 1 << 16
};

/* Bytes that are still to be read. */
typedef struct span {
    const char *data;
    size_t size;
    bool swapped;
} span;

typedef struct element {
    uint32_t type;
    span body;
} element;

static uint32_t word_at(span bytes, size_t index)
{
    return (uint32_t)element_at((element_type){'u', WORD_BYTES, bytes.swapped}, bytes.data, index);
}

static bool take_element(span *rest, element *taken)
{
    if (rest->size < TAG_BYTES)
        return false;
    /* Up to four bytes of data may share the tag, whose first word then holds their number too. */
    uint32_t first = word_at(*rest, 0);
    bool is_small = first >> 16 != 0;
    size_t start = is_small ? WORD_BYTES : TAG_BYTES;
    size_t size = is_small ? first >> 16 : word_at(*rest, 1);
    if (size > (is_small ? WORD_BYTES : rest->size - start))
        return false;
    *taken = (element){first & 0xffff, {rest->data + start, size, rest->swapped}};
    size_t length = start + size;
    if (taken->type != MAT_T_COMPRESSED)
        length = MIN((length + TAG_BYTES - 1) / TAG_BYTES * TAG_BYTES, rest->size);
    rest->data += length;
    rest->size -= length;
    return true;
}

static bool take_typed(span *rest, uint32_t type, size_t least_bytes, span *body)
{
    element taken;
    if (!take_element(rest, &taken) || taken.type != type || taken.body.size < least_bytes)
        return false;
    *body = taken.body;
    return true;
}

static bool take_numbers(span *rest, size_t *count)
{
    element taken;
    if (!take_element(rest, &taken) || taken.type > MAT_T_UTF32)
        return false;
    size_t size = Mat_SizeOf((enum matio_types)taken.type);
    if (size == 0 || taken.body.size % size != 0)
        return false;
    *count = taken.body.size / size;
    return true;
}

static bool take_indices(span *rest)
{
    element taken;
    return take_element(rest, &taken) && taken.body.size % WORD_BYTES == 0 &&
           (taken.type == MAT_T_INT32 || taken.type == MAT_T_UINT32);
}

static bool take_dimensions(span *rest, size_t *cells)
{
    span sizes;
    if (!take_typed(rest, MAT_T_INT32, (size_t)2 * WORD_BYTES, &sizes) ||
        sizes.size % WORD_BYTES != 0 || sizes.size / WORD_BYTES > MAX_DEPTH)
        return false;
    *cells = 1;
    for (size_t i = 0; i < sizes.size / WORD_BYTES; i++)
        if (word_at(sizes, i) > INT32_MAX || !g_size_checked_mul(cells, *cells, word_at(sizes, i)))
            return false;
    return true;
}

/* Multiplies `*arrays` by the number of fields. */
static bool take_field_names(span *rest, size_t *arrays)
{
    span length;
    span names;
    if (!take_typed(rest, MAT_T_INT32, WORD_BYTES, &length) || length.size != WORD_BYTES ||
        !take_typed(rest, MAT_T_INT8, 0, &names))
        return false;
    size_t name_bytes = word_at(length, 0);
    if (name_bytes == 0 ? names.size != 0 : names.size % name_bytes != 0)
        return false;
    return g_size_checked_mul(arrays, *arrays, name_bytes ? names.size / name_bytes : 0);
}

/* The indices are checked as they are used. MATLAB tags logical entries, a byte each, as doubles.
 */
static bool check_sparse(span rest, uint32_t flags)
{
    for (int list = 0; list < 2; list++)
        if (!take_indices(&rest))
            return false;
    size_t count = 0;
    element logicals;
    if ((flags & MAT_F_LOGICAL) && !(flags & MAT_F_COMPLEX))
        return take_element(&rest, &logicals) &&
               (logicals.type == MAT_T_DOUBLE || logicals.type == MAT_T_UINT8);
    return take_numbers(&rest, &count) && (!(flags & MAT_F_COMPLEX) || take_numbers(&rest, &count));
}

static bool check_dense(span rest, uint32_t flags, size_t cells)
{
    bool is_text = (flags & 0xff) == MAT_C_CHAR;
    for (int part = 0; part < (flags & MAT_F_COMPLEX ? 2 : 1); part++) {
        size_t count = 0;
        if (!take_numbers(&rest, &count))
            return false;
        /* A character may take several bytes, and MATLAB may store a lone space as none. */
        if (is_text ? MAX(count, 1) < cells : count != cells)
            return false;
    }
    return true;
}

/* Checks an array but for the `*arrays` arrays inside it, at which it leaves `rest`. */
static bool check_array(span *rest, size_t *arrays)
{
    *arrays = 0;
    if (rest->size == 0)
        return true;
    span flags;
    if (!take_typed(rest, MAT_T_UINT32, TAG_BYTES, &flags) || flags.size != TAG_BYTES)
        return false;
    uint32_t class = word_at(flags, 0) & 0xff;
    span name;
    if (class == MAT_C_OPAQUE)
        return take_typed(rest, MAT_T_INT8, 0, &name);
    size_t cells = 0;
    if (!take_dimensions(rest, &cells) || !take_typed(rest, MAT_T_INT8, 0, &name))
        return false;
    if (class == MAT_C_OBJECT)
        return true;
    if (class == MAT_C_SPARSE)
        return check_sparse(*rest, word_at(flags, 0));
    if (class >= MAT_C_CHAR && class <= MAT_C_UINT64)
        return check_dense(*rest, word_at(flags, 0), cells);
    *arrays = cells;
    if (class == MAT_C_STRUCT)
        return take_field_names(rest, arrays);
    return class == MAT_C_CELL || class == MAT_C_FUNCTION;
}

static bool check_variable(span body)
{
    struct {
        span rest;
        size_t arrays;
    } open[MAX_DEPTH] = {{body, 0}};
    if (!check_array(&open[0].rest, &open[0].arrays))
        return false;
    for (int depth = 0; depth >= 0;) {
        if (open[depth].arrays == 0) {
            depth--;
            continue;
        }
        open[depth].arrays--;
        if (++depth == MAX_DEPTH ||
            !take_typed(&open[depth - 1].rest, MAT_T_MATRIX, 0, &open[depth].rest) ||
            !check_array(&open[depth].rest, &open[depth].arrays))
            return false;
    }
    return true;
}

static bool unpack(span packed, buffer *unpacked, bool *lacks_end, GError **error)
{
    z_stream stream = {.next_in = (const Bytef *)packed.data, .avail_in = (uInt)packed.size};
    int status = inflateInit(&stream);
    bool has_room = true;
    while (status == Z_OK && (has_room = buffer_reserve(unpacked, INFLATE_BYTES, error))) {
        stream.next_out = (Bytef *)unpacked->data + unpacked->size;
        stream.avail_out = INFLATE_BYTES;
        status = inflate(&stream, Z_NO_FLUSH);
        unpacked->size += INFLATE_BYTES - stream.avail_out;
        /* One element cannot be longer than its tag says. */
        span start = {unpacked->data, unpacked->size, packed.swapped};
        if (start.size >= TAG_BYTES && start.size > (size_t)word_at(start, 1) + INFLATE_BYTES)
            status = Z_DATA_ERROR;
    }
    inflateEnd(&stream);
    span whole = {unpacked->data, unpacked->size, packed.swapped};
    *lacks_end = status == Z_BUF_ERROR && whole.size >= TAG_BYTES &&
                 whole.size - TAG_BYTES == word_at(whole, 1);
    return has_room && (status == Z_STREAM_END || *lacks_end ||
                        FAIL(error, "the file is damaged: a variable cannot be unpacked"));
}

/* libmatio itself writes too large a size for packed text. */
static element unpacked_element(span bytes)
{
    if (bytes.size < TAG_BYTES)
        return (element){MAT_T_UNKNOWN, bytes};
    size_t size = MIN(word_at(bytes, 1), bytes.size - TAG_BYTES);
    return (element){word_at(bytes, 0), {bytes.data + TAG_BYTES, size, bytes.swapped}};
}

/* False if the faulty variable is a plain matrix, or has not even a name. */
static bool skip(element variable, GPtrArray *skipped)
{
    span flags;
    span name;
    size_t cells = 0;
    if (variable.type != MAT_T_MATRIX ||
        !take_typed(&variable.body, MAT_T_UINT32, TAG_BYTES, &flags) ||
        !take_dimensions(&variable.body, &cells) ||
        !take_typed(&variable.body, MAT_T_INT8, 1, &name))
        return false;
    uint32_t class = word_at(flags, 0) & 0xff;
    bool is_plain = class >= MAT_C_SPARSE && !(word_at(flags, 0) & MAT_F_LOGICAL);
    if (!is_plain)
        g_ptr_array_add(skipped, g_strndup(name.data, name.size));
    return !is_plain;
}

static bool refuse_variable(int number, GError **error)
{
    return FAIL(error, "the file is damaged: variable %d does not hold what it claims", number);
}

/* Puts `count` bytes in the place of the variable at `start`. */
static bool mend(const buffer *contents, const char *start, const char *bytes, size_t count,
                 buffer *mended, GError **error)
{
    size_t before = mended->size == 0 ? (size_t)(start - contents->data) : 0;
    return buffer_append(mended, contents->data, before, error) &&
           buffer_append(mended, bytes, count, error);
}

bool mat_check(const buffer *contents, buffer *mended, GPtrArray *skipped, GError **error)
{
    bool is_big = contents->data[MAT_HEADER_BYTES - 1] == 'I';
    span rest = {contents->data + MAT_HEADER_BYTES, contents->size - MAT_HEADER_BYTES,
                 is_big != (G_BYTE_ORDER == G_BIG_ENDIAN)};
    for (int number = 1; rest.size > 0; number++) {
        const char *start = rest.data;
        element variable;
        if (!take_element(&rest, &variable))
            return FAIL(error, "the file is truncated in variable %d", number);
        g_auto(buffer) unpacked = {0};
        bool lacks_end = false;
        if (variable.type == MAT_T_COMPRESSED) {
            if (!unpack(variable.body, &unpacked, &lacks_end, error))
                return false;
            variable = unpacked_element((span){unpacked.data, unpacked.size, rest.swapped});
        }
        bool is_sound = variable.type == MAT_T_MATRIX && check_variable(variable.body);
        span kept = {start, is_sound ? (size_t)(rest.data - start) : 0, rest.swapped};
        if (is_sound && lacks_end)
            kept = (span){unpacked.data, unpacked.size, rest.swapped};
        if (!is_sound && !skip(variable, skipped))
            return refuse_variable(number, error);
        if ((!is_sound || lacks_end || mended->size > 0) &&
            !mend(contents, start, kept.data, kept.size, mended, error))
            return false;
    }
    return mended->size != MAT_HEADER_BYTES || refuse_variable(1, error);
}
