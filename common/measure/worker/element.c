#include "measure/worker/element.h"

#include <float.h>
#include <math.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "elements are copied from the low end");

uint64_t element_bits(DataType type, uint64_t value, uint64_t divisor)
{
    const TypeInfo *info = &types[type];
    if (!info->bias)
        return value / divisor;
    /* Scaled to the type's bias, a double has the type's exponent, and a longer fraction. */
    double scaled = ldexp((double)value / (double)divisor, info->bias - (DBL_MAX_EXP - 1));
    uint64_t bits = 0;
    memcpy(&bits, &scaled, sizeof bits);
    return bits >> (DBL_MANT_DIG - 1 - info->fraction_bits);
}
