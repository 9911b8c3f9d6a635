#include "stacks.h"

#include "journal.h"
#include "map.h"
#include "python.h"
#include "threads.h"

#include <string.h>
#include <sys/prctl.h>

/* A recursive model has ever new stacks. With half of the frames taken, so many are kept. */
#define SHORT_DEPTH 6

/* Each slot has a stack's number in its low bits, and the rest of its hash above those. */
#define NUMBER_MASK (UINT64_C(0) + RECORDING_MAX_PYTHON_FRAMES)

static atomic_uint_least64_t cache[LEVELLED_SLOTS];
static Map numbers;

/* How many threads are in a backward pass, and the stack of that one if there is only one. */
static atomic_int lenders, lent_stack;

/* Locked. NO_STACK when there are too many. */
static int frame_number(int caller, const PythonPlace *place)
{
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

__attribute__((noinline)) static int spell_out(const PythonStack *stack, int root)
{
    static PythonPlace place;
    recorder_lock();
    bool is_short = numbers.count > RECORDING_MAX_PYTHON_FRAMES / 2 && stack->depth > SHORT_DEPTH;
    int number = is_short ? NO_STACK : root;
    for (int at = (is_short ? SHORT_DEPTH : stack->depth) - 1; at >= 0; at--) {
        python_read_place(stack->frames[at], &place);
        if (place.line && (number = frame_number(number, &place)) == NO_STACK)
            break;
    }
    recorder_unlock();
    return number;
}

static bool is_autograds_thread(void)
{
    static _Thread_local char name[16];
    if (!*name)
        prctl(PR_GET_NAME, name);
    return strncmp(name, "pt_autograd", strlen("pt_autograd")) == 0;
}

int stack_current(void)
{
    PythonStack stack;
    python_read_stack(&stack);
    int root = lent_stack && is_autograds_thread() ? lent_stack : NO_STACK;
    if (!stack.depth)
        return nccl_task.is_running && !root ? nccl_task.stack : root;
    uint64_t tag = hash_mix(stack.hash, root) & ~NUMBER_MASK;
    atomic_uint_least64_t *slot = levelled_find(cache, tag, ~NUMBER_MASK);
    uint64_t there = *slot;
    if ((there & ~NUMBER_MASK) == tag)
        return (int)(there & NUMBER_MASK);
    int number = spell_out(&stack, root);
    *slot = tag | (uint64_t)number;
    return number;
}

/* A checkpoint starts a pass on autograd's thread. After an exception it never gets back here. */
Word stack_lend_to_backward(const Call *call)
{
    static _Thread_local bool is_lending;
    if (is_autograds_thread())
        return call_real(call);
    int stack = stack_current();
    lenders += !is_lending;
    is_lending = true;
    lent_stack = lenders == 1 ? stack : NO_STACK;
    Word result = call_real(call);
    lent_stack = NO_STACK;
    lenders -= is_lending;
    is_lending = false;
    return result;
}
