/*
 * Tells what a driver call will move, once calls like it have shown that. A reading takes NVML the
 * longer the more allocations there are, so reading round each of thousands would take most of a
 * trace's time. A step's total is always read, and shows a wrong forecast as unattributed memory.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* So many in a row must move just their size. */
#define REPEATS_NEEDED 32

typedef enum {
    REPEAT_NONE,
    REPEAT_KERNEL_USE, /* only a step's first can load the kernel, or reserve its stack */
    REPEAT_NEW_LIMIT,  /* which may take that stack away again */
    REPEAT_NEW_STREAM, /* it takes nothing if one has ended in this step */
    REPEAT_STREAM_END,
    REPEAT_CREATION, /* of `bytes` on the GPU, by cuMemCreate */
    REPEAT_UNDOING,  /* one of the calls that free such memory; it unmaps `bytes` */
} RepeatKind;

typedef struct {
    RepeatKind kind;
    uint64_t key; /* calls are alike if they have the same */
    int64_t bytes;
} Repeat;

typedef struct {
    uint64_t key;
    int length;
    int64_t owed_bytes; /* what its calls should have moved by now, and have not */
} Streak;

typedef struct {
    Streak creations, undoings;
    void *kernel_uses; /* a tsearch() tree of this step's keys */
    int spare_streams;
} Repeats;

/* False when the call has to be measured. */
bool repeats_foresee(const Repeats *repeats, Repeat call, int64_t *gpu_bytes);

/* For every call that succeeded, whether it was measured or foreseen. */
void repeats_learn(Repeats *repeats, Repeat call, int64_t gpu_bytes);

/* A reading has shown that foreseen frees did not happen, so the next are measured. */
void repeats_doubt_frees(Repeats *repeats);

void repeats_end_step(Repeats *repeats);
