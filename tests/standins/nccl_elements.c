/* The stand-in NCCL's arithmetic, on numbers that are not negative. */
#include "nccl.h"

#include <math.h>
#include <string.h>

enum { SUM, PROD, MAX, MIN };

/* By ncclDataType_t. Integers have no bias. */
static const struct {
    size_t size;
    int fraction, bias;
} formats[] = {
    {1, 0, 0},   {1, 0, 0},    {4, 0, 0},     {4, 0, 0},   {8, 0, 0}, {8, 0, 0},
    {2, 10, 15}, {4, 23, 127}, {8, 52, 1023}, {2, 7, 127}, {1, 3, 7}, {1, 2, 15},
};

enum { FLOAT32 = 7 };

size_t element_size(int type)
{
    return formats[type].size;
}

static double load(int type, const char *element)
{
    int fraction = formats[type].fraction;
    uint64_t bits = 0;
    memcpy(&bits, element, formats[type].size);
    if (!formats[type].bias || !bits)
        return (double)bits;
    uint64_t one = (uint64_t)1 << fraction;
    return ldexp((double)((bits & (one - 1)) | one),
                 (int)(bits >> fraction) - formats[type].bias - fraction);
}

static void store(int type, char *element, double value)
{
    int fraction = formats[type].fraction;
    int exponent = 0;
    double mantissa = frexp(value, &exponent);
    uint64_t bits = (uint64_t)value;
    if (formats[type].bias && value != 0)
        bits = ((uint64_t)(exponent + formats[type].bias - 2) << fraction) +
               (uint64_t)round(ldexp(mantissa, fraction + 1));
    memcpy(element, &bits, formats[type].size);
}

void element_reduce(int type, int reduction, char *sum, const char *term)
{
    /* Nearly all that the tests reduce is this, and some of it is large. */
    if (type == FLOAT32 && reduction == SUM) {
        *(float *)(void *)sum += *(const float *)(const void *)term;
        return;
    }
    double a = load(type, sum);
    double b = load(type, term);
    const double results[] = {
        [SUM] = a + b, [PROD] = a * b, [MAX] = fmax(a, b), [MIN] = fmin(a, b)};
    store(type, sum, results[reduction > MIN ? SUM : reduction]);
}

void element_divide(int type, char *sum, int ranks)
{
    store(type, sum, load(type, sum) / ranks);
}
