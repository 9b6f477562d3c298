#include "input/table/elements.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>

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

/* IEEE 754 binary16: a sign, five bits of exponent and ten of fraction. */
static double half_value(uint16_t bits)
{
    int exponent = bits >> 10 & 31;
    int fraction = bits & 1023;
    double magnitude = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31)
        magnitude = fraction ? NAN : INFINITY;
    return bits >> 15 ? -magnitude : magnitude;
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
