#include "input/table/elements.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef union element {
    unsigned char bytes[sizeof(long double)];
    int8_t i1;
    int16_t i2;
    int32_t i4;
    int64_t i8;
    uint8_t u1;
    uint16_t u2;
    uint32_t u4;
    uint64_t u8;
    float f4;
    double f8;
    long double extended;
} element;

bool element_is_real(element_type type)
{
    bool is_wide = type.size == 2 || type.size == 4 || type.size == 8;
    if (type.kind == 'f')
        return is_wide || type.size == sizeof(long double);
    if (type.kind == 'i' || type.kind == 'u')
        return is_wide || type.size == 1;
    return type.kind == 'b' && type.size == 1;
}

bool element_fits_float(element_type type)
{
    return type.size <= (type.kind == 'f' ? sizeof(float) : sizeof(int16_t));
}

static inline float float_of_bits(uint32_t bits)
{
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* IEEE 754 binary16: a sign, five bits of exponent and ten of fraction. A subnormal is made as a
 * normal number less its implied one. */
static inline float half_value(uint16_t half)
{
    const uint32_t sign = (uint32_t)(half >> 15) << 31;
    const uint32_t exponent = half & 0x7c00U;
    const uint32_t rebias = (127U - 15) << 23;
    const uint32_t bits = ((half & 0x7fffU) << 13) + rebias + (exponent == 0x7c00) * rebias +
                          ((uint32_t)(exponent == 0) << 23);
    return copysignf(float_of_bits(bits) - (float)(exponent == 0) * 0x1p-14F, float_of_bits(sign));
}

static element load(element_type type, const void *elements, size_t index)
{
    const unsigned char *bytes = (const unsigned char *)elements + index * type.size;
    element value = {{0}};
    for (size_t i = 0; i < type.size; i++)
        value.bytes[i] = bytes[type.swapped ? type.size - 1 - i : i];
    return value;
}

double element_at(element_type type, const void *elements, size_t index)
{
    element value = load(type, elements, index);
    bool is_signed = type.kind == 'i';
    bool is_float = type.kind == 'f';
    if (type.kind == BFLOAT)
        return float_of_bits((uint32_t)value.u2 << 16);
    switch (type.size) {
    case 1:
        return is_signed ? (double)value.i1 : (double)value.u1;
    case 2:
        return is_float ? half_value(value.u2) : is_signed ? (double)value.i2 : (double)value.u2;
    case 4:
        return is_float ? (double)value.f4 : is_signed ? (double)value.i4 : (double)value.u4;
    case 8:
        return is_float ? value.f8 : is_signed ? (double)value.i8 : (double)value.u8;
    default:
        return (double)value.extended;
    }
}

void elements_to_floats(element_type type, const void *elements, size_t count, float *floats)
{
    if (type.swapped || (type.kind != 'f' && type.kind != BFLOAT)) {
        for (size_t i = 0; i < count; i++)
            floats[i] = (float)element_at(type, elements, i);
    } else if (type.size == sizeof *floats) {
        memcpy(floats, elements, count * sizeof *floats);
    } else {
        enum {
            RUN = 64
        };
        for (size_t first = 0; first < count; first += RUN) {
            uint16_t halves[RUN] = {0};
            float run[RUN];
            const size_t length = MIN(RUN, count - first);
            memcpy(halves, (const char *)elements + first * sizeof *halves,
                   length * sizeof *halves);
            for (int i = 0; type.kind == BFLOAT && i < RUN; i++)
                run[i] = float_of_bits((uint32_t)halves[i] << 16);
            for (int i = 0; type.kind != BFLOAT && i < RUN; i++)
                run[i] = half_value(halves[i]);
            memcpy(floats + first, run, length * sizeof *run);
        }
    }
}

/* With every bit set, a float of any size and byte order is a NaN. */
bool element_set_nan(element_type type, void *bytes)
{
    memset(bytes, UINT8_MAX, type.size);
    return type.kind == 'f' || type.kind == BFLOAT;
}

char *element_text(element_type type, const void *elements, size_t index,
                   char text[ELEMENT_TEXT_BYTES])
{
    element whole = load(type, elements, index);
    double value = element_at(type, elements, index);
    if (type.kind == 'i' && type.size == sizeof whole.i8)
        g_snprintf(text, ELEMENT_TEXT_BYTES, "%" PRId64, whole.i8);
    else if (type.kind == 'u' && type.size == sizeof whole.u8)
        g_snprintf(text, ELEMENT_TEXT_BYTES, "%" PRIu64, whole.u8);
    else if (isnan(value))
        text[0] = '\0';
    else
        g_ascii_dtostr(text, ELEMENT_TEXT_BYTES, value);
    return text;
}
