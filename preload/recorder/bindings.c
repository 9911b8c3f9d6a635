/*
 * Which functions the recorder takes over. One name can stand for several: the driver has versions
 * of each, and a process can hold two NCCLs. So each address gets a slot, and an entry point that
 * knows its slot.
 */
#include "recorder.h"

#include <string.h>

enum { OTHER = 1, OURSELVES, LIBC, DRIVER, NCCL };

const char binder_library[] = RECORDER_LIBRARY;

typedef struct {
    _Atomic(Function) real;
    Handler *handler;
    const char *name;
    bool needs_recording; /* the others' handlers take no lock, and always run */
} Slot;

#define SLOTS 512

static struct {
    Slot slots[SLOTS];
    bool has_overflowed;
} bound;

#define FOUR(X, at) X(at), X((at) + 1), X((at) + 2), X((at) + 3)
#define ALL_WORDS(X) FOUR(X, 0), FOUR(X, 4), FOUR(X, 8), FOUR(X, 12), FOUR(X, 16), X(20), X(21)
#define WORD_TYPE(at) Word
#define WORD_VALUE(at) call->args[at]

typedef struct {
    Word first, second;
} Result;

/* Whether this thread is in the recorder, and not in the real function of a recorded call. */
static _Thread_local volatile sig_atomic_t is_inside;

void bindings_ignore_thread(void)
{
    is_inside = true;
}

/* A function ignores the words that follow its own arguments. */
Word call_real(const Call *call)
{
    if (call->is_recorded)
        is_inside = false;
    Result result = ((Result(*)(ALL_WORDS(WORD_TYPE)))call->real)(ALL_WORDS(WORD_VALUE));
    if (call->is_recorded)
        is_inside = true;
    *call->second_result = result.second;
    return result.first;
}

static Word handle(const Slot *slot, Call *call)
{
    call->is_recorded = slot->needs_recording && !is_inside;
    if (!slot->needs_recording)
        return slot->handler(call);
    if (!call->is_recorded)
        return call_real(call);
    is_inside = true;
    Word result = recorder_start() ? slot->handler(call) : call_real(call);
    is_inside = false;
    return result;
}

static Result dispatch(const Slot *slot, Word first, va_list *rest)
{
    Result result = {0};
    Call call;
    va_list words;
    call.real = slot->real;
    call.name = slot->name;
    call.rest = rest;
    call.second_result = &result.second;
    call.args[0] = first;
    va_copy(words, *rest);
    for (int i = 1; i < CALL_WORDS; i++)
        call.args[i].number = va_arg(words, uint64_t);
    va_end(words);
    result.first = handle(slot, &call);
    return result;
}

/* They are variadic so that they only ever read the caller's stack. Their numbers are in octal. */
#define ENTRY(number)                                                                              \
    static Result entry_##number(Word first, ...)                                                  \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        Result result = dispatch(&bound.slots[number], first, &rest);                              \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }
#define ADDRESS(number) (Function) entry_##number,
/* clang-format off */
#define EACH_8(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define EACH_64(X, n) EACH_8(X, n##0) EACH_8(X, n##1) EACH_8(X, n##2) EACH_8(X, n##3) \
                      EACH_8(X, n##4) EACH_8(X, n##5) EACH_8(X, n##6) EACH_8(X, n##7)
#define EACH_SLOT(X) EACH_64(X, 00) EACH_64(X, 01) EACH_64(X, 02) EACH_64(X, 03) \
                     EACH_64(X, 04) EACH_64(X, 05) EACH_64(X, 06) EACH_64(X, 07)
/* clang-format on */

EACH_SLOT(ENTRY)
static const Function entries[SLOTS] = {EACH_SLOT(ADDRESS)};

bool bindings_have_overflowed(void)
{
    return bound.has_overflowed;
}

/* It runs in either copy. Two threads that race for one address fill its slot alike. */
static Function take(const Hook *hook, Function real, const char *name, bool needs_recording)
{
    __typeof__(bound) *shared = binder_shared(&bound);
    for (int i = 0; hook && hook->ours && i < SLOTS; i++) {
        Slot *slot = &shared->slots[i];
        Function there = NULL;
        if (!atomic_compare_exchange_strong(&slot->real, &there, real) && there != real)
            continue;
        void *handler = NULL;
        memcpy(&handler, &hook->ours, sizeof handler);
        handler = binder_shared(handler);
        memcpy(&slot->handler, &handler, sizeof handler);
        slot->name = name;
        slot->needs_recording = needs_recording;
        return entries[i];
    }
    shared->has_overflowed |= hook && hook->ours;
    return NULL;
}

static const Hook *find_hook(const Hook *const *tables, const char *name)
{
    char stem[64] = "";
    size_t length = strcspn(name, "_");
    memcpy(stem, name, length < sizeof stem ? length : sizeof stem - 1);
    const Hook *hook = NULL;
    for (; *tables && !hook; tables++)
        hook = hook_named(*tables, stem);
    return hook;
}

const Hook *nccl_hook_named(const char *name)
{
    static const Hook *const tables[] = {call_hooks, comm_hooks, NULL};
    return find_hook(tables, name);
}

static Handler get_proc_address;

static Function take_from_driver(const char *name, Function real)
{
    static const Hook lookup_hooks[] = {HOOK("cuGetProcAddress", get_proc_address), {0}};
    static const Hook *const tables[] = {lookup_hooks, context_hooks, kernel_hooks, memory_hooks,
                                         vmm_hooks,    pool_hooks,    graph_hooks,  NULL};
    const Hook *hook = find_hook(tables, name);
    return take(hook, real, NULL, hook != lookup_hooks);
}

/* (name, &function, ...). A runtime gets every other function from here, and this one too. */
static Word get_proc_address(const Call *call)
{
    Word result = call_real(call);
    Function *function = call->args[1].pointer;
    Function ours = result.integer == ABI_CU_SUCCESS && *function
                        ? take_from_driver(call->args[0].pointer, *function)
                        : NULL;
    if (ours)
        *function = ours;
    return result;
}

static unsigned kind_of(const char *path)
{
    static const struct {
        const char *prefix;
        unsigned kind;
    } libraries[] = {
        {RECORDER_LIBRARY, OURSELVES},
        {"libc.so", LIBC},
        {"libpthread.so", LIBC},
        {"libcuda.so", DRIVER},
    };
    const char *name = basename(path);
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++) {
        if (strncmp(name, libraries[i].prefix, strlen(libraries[i].prefix)) == 0)
            return libraries[i].kind;
    }
    return library_is_nccl(path) ? NCCL : OTHER;
}

unsigned binder_watch(const char *path)
{
    unsigned kind = kind_of(path);
    if (kind == DRIVER && binder_is_alone())
        folder_mark_lost("the job has replaced LD_PRELOAD; have it add to that");
    return kind;
}

bool binder_wants(unsigned user, const char *name)
{
    return user != OURSELVES && (strncmp(name, "nccl", strlen("nccl")) == 0 ||
                                 name_is_of_driver(name) || hook_named(libc_hooks, name));
}

/* A library's calls of its own functions are left alone. NCCL makes some through the PLT. */
Function binder_choose(unsigned user, unsigned owner, const char *name, Function real)
{
    if (user == owner || user == OURSELVES)
        return NULL;
    if (owner == LIBC)
        return take(hook_named(libc_hooks, name), real, NULL, false);
    if (owner == NCCL)
        return take(nccl_hook_named(name), real, name, true);
    return owner == DRIVER ? take_from_driver(name, real) : NULL;
}
