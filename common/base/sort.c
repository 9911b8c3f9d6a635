#include "base/sort.h"

#include <glib.h>
#include <string.h>

#define FEW 32
#define BUCKETS 256

static void sort_by_insertion(int64_t *values, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        int64_t value = values[i];
        size_t place = i;
        for (; place && values[place - 1] > value; place--)
            values[place] = values[place - 1];
        values[place] = value;
    }
}

/* One stable pass, by one byte of each value's distance from the least. */
static void sort_by_byte(int64_t *values, size_t count, uint64_t least, int shift, int64_t *spare)
{
    size_t starts[BUCKETS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        starts[((values[i] - least) >> shift) % BUCKETS + 1]++;
    for (size_t bucket = 1; bucket < BUCKETS; bucket++)
        starts[bucket] += starts[bucket - 1];
    for (size_t i = 0; i < count; i++)
        spare[starts[((values[i] - least) >> shift) % BUCKETS]++] = values[i];
    memcpy(values, spare, count * sizeof *values);
}

void sort_values(int64_t *values, size_t count)
{
    if (count <= FEW) {
        sort_by_insertion(values, count);
        return;
    }
    int64_t least = values[0];
    for (size_t i = 1; i < count; i++)
        least = MIN(least, values[i]);
    uint64_t varying_bits = 0;
    for (size_t i = 0; i < count; i++)
        varying_bits |= values[i] - (uint64_t)least;
    g_autofree int64_t *spare = g_new(int64_t, count);
    for (int shift = 0; shift < 64; shift += 8) {
        if ((varying_bits >> shift) % BUCKETS)
            sort_by_byte(values, count, least, shift, spare);
    }
}
