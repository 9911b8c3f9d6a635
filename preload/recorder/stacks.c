#include "stacks.h"

#include "journal.h"
#include "map.h"
#include "notes.h"
#include "python.h"
#include "threads.h"

#include <stdatomic.h>
#include <string.h>

#define CACHE_SLOTS 65536
#define CACHE_WAYS 4

/* Each slot has a stack's number in its low bits, and the rest of its hash above those. */
#define NUMBER_MASK (UINT64_C(0) + RECORDING_MAX_PYTHON_FRAMES)

static atomic_uint_least64_t cache[CACHE_SLOTS];
static atomic_int backward_stack;

/* Locked. NO_STACK when there are too many. */
static int frame_number(int caller, const PythonPlace *place)
{
    static Map numbers;
    uint64_t key = hash_mix(caller, (uint64_t)place->line << 32);
    key = hash_bytes(key, place->file, strlen(place->file) + 1);
    key = hash_bytes(key, place->function, strlen(place->function));
    if (numbers.count == RECORDING_MAX_PYTHON_FRAMES && !map_find(&numbers, key)) {
        note_lack_locked("limit", "Python frames");
        return NO_STACK;
    }
    Numbered *entry = map_add(&numbers, key, sizeof *entry);
    if (entry && !entry->number) {
        entry->number = (int)numbers.count;
        journal_add("frame %d %d %d", entry->number, caller, place->line);
        journal_add_text(place->file);
        journal_add_text(place->function);
        journal_end();
    }
    return entry ? entry->number : NO_STACK;
}

static int spell_out(const PythonStack *stack)
{
    static PythonPlace place;
    int number = NO_STACK;
    recorder_lock();
    for (int at = stack->depth - 1; at >= 0; at--) {
        python_read_place(stack->frames[at], &place);
        if (place.line && (number = frame_number(number, &place)) == NO_STACK)
            break;
    }
    recorder_unlock();
    return number;
}

int stack_current(void)
{
    PythonStack stack;
    python_read_stack(&stack);
    if (!stack.depth)
        return nccl_task.is_running ? nccl_task.stack : backward_stack;
    atomic_uint_least64_t *ways = &cache[stack.hash % CACHE_SLOTS / CACHE_WAYS * CACHE_WAYS];
    uint64_t tag = stack.hash & ~NUMBER_MASK;
    uint64_t to_fill = stack.hash % CACHE_WAYS;
    for (int way = 0; way < CACHE_WAYS; way++) {
        uint64_t there = atomic_load_explicit(&ways[way], memory_order_relaxed);
        if ((there & ~NUMBER_MASK) == tag)
            return (int)(there & NUMBER_MASK);
        to_fill = there ? to_fill : (uint64_t)way;
    }
    int number = spell_out(&stack);
    ways[to_fill] = tag | (uint64_t)number;
    return number;
}

/* One pass may start another, as a checkpoint does. */
Word stack_lend_to_backward(const Call *call)
{
    int outer = atomic_exchange(&backward_stack, stack_current());
    Word result = call_real(call);
    backward_stack = outer;
    return result;
}
