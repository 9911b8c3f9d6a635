#include "sensors/repeats.h"

#include <string.h>

static int64_t due_bytes(Repeat call)
{
    return call.kind == REPEAT_UNDOING ? -call.bytes : call.bytes;
}

bool repeats_foresee(const Repeats *repeats, Repeat call, int64_t *gpu_bytes)
{
    const Streak *streak = call.kind == REPEAT_CREATION ? &repeats->creations : &repeats->undoings;
    *gpu_bytes = due_bytes(call);
    if (call.kind == REPEAT_KERNEL_USE)
        return repeats->kernel_uses[call.key % REPEATS_KERNEL_SLOTS] == call.key;
    return call.kind != REPEAT_NONE && streak->key == call.key && streak->length >= REPEATS_NEEDED;
}

void repeats_learn(Repeats *repeats, Repeat call, int64_t gpu_bytes)
{
    if (call.kind == REPEAT_KERNEL_USE)
        repeats->kernel_uses[call.key % REPEATS_KERNEL_SLOTS] = call.key;
    if (call.kind != REPEAT_CREATION && call.kind != REPEAT_UNDOING)
        return;
    Streak *streak = call.kind == REPEAT_CREATION ? &repeats->creations : &repeats->undoings;
    if (streak->key != call.key)
        *streak = (Streak){.key = call.key};
    /* Memory goes at its unmapping or at its last release, whichever is later. */
    streak->owed_bytes += due_bytes(call) - gpu_bytes;
    if (gpu_bytes)
        streak->length = streak->owed_bytes ? 0 : streak->length + 1;
}

/* Another step may free by other code, which may forget a release. */
void repeats_end_step(Repeats *repeats)
{
    repeats->undoings = (Streak){0};
    memset(repeats->kernel_uses, 0, sizeof repeats->kernel_uses);
}
