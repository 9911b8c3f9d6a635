/*
 * Which functions the recorder takes over. One name can stand for several: the driver has versions
 * of each, and a process can hold two NCCLs. So each address gets a slot, and an entry point that
 * knows its slot.
 */
#include "hooks.h"
#include "journal.h"
#include "kernels.h"
#include "libraries.h"
#include "process.h"
#include "sensors/constants.h"
#include "topology.h"

#include <stdatomic.h>
#include <string.h>

enum { OTHER = 1, OURSELVES, LIBC, DRIVER, NCCL, TORCH };

const char binder_library[] = RECORDER_LIBRARY;

/* A function's name, less a suffix such as "_v2". */
typedef struct {
    char text[64];
} Stem;

typedef struct {
    _Atomic(Function) real;
    KernelUse use;
    unsigned owner;
    Handler *handler;
    Stem name;
} Slot;

#define SLOTS 512

static Slot slots[SLOTS];

static Word handle(const Slot *slot, Call *call)
{
    bool needs_recording = slot->owner >= DRIVER; /* the others' handlers take no lock */
    call->is_recorded = needs_recording && !thread_is_in_recorder;
    if (!call->is_recorded)
        return needs_recording ? call_real(call) : slot->handler(call);
    thread_is_in_recorder = true;
    if (call->is_of_nccl)
        topology_note_call(call);
    /* PyTorch alone is no sign of a GPU. */
    bool is_on = slot->owner == TORCH ? journal_is_open() : recorder_start();
    Word result = is_on ? slot->handler(call) : call_real(call);
    thread_is_in_recorder = false;
    return result;
}

static Result dispatch(const Slot *slot, Word first, va_list *rest)
{
    Result result = {0};
    Call call;
    va_list words;
    call.real = slot->real;
    call.name = slot->name.text;
    call.is_of_nccl = slot->owner == NCCL;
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

typedef Result Entry(Word first, ...);

/* They are variadic so that they only ever read the caller's stack. Their numbers are in octal. */
#define ENTRY(number)                                                                              \
    static Result entry_##number(Word first, ...)                                                  \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        Result result = dispatch(&slots[number], first, &rest);                                    \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

/*
 * Nearly all of a job's calls are of a kernel that is known, and a Call for each would slow some
 * jobs by over 1%. So they come here first. None has more words than cuLaunchKernel().
 */
#define TAKE(word) word = {va_arg(rest, uint64_t)}
#define SHORTCUT(at)                                                                               \
    static Result shortcut_##at(Word a, Word b, Word c, Word d, Word e, Word f, ...)               \
    {                                                                                              \
        KernelUse use = slots[at].use;                                                             \
        Word kernel = use.position == 1 ? a : use.position == 2 ? b : c;                           \
        Entry *next =                                                                              \
            kernel_may_pass(slots[at].real, use, kernel) ? (Entry *)slots[at].real : entry_##at;   \
        va_list rest;                                                                              \
        va_start(rest, f);                                                                         \
        Word TAKE(g), TAKE(h), TAKE(i), TAKE(j), TAKE(k);                                          \
        va_end(rest);                                                                              \
        return next(a, b, c, d, e, f, g, h, i, j, k);                                              \
    }
#define ADDRESSES(number) {(Function)entry_##number, (Function)shortcut_##number},
/* clang-format off */
#define EACH_8(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define EACH_64(X, n) EACH_8(X, n##0) EACH_8(X, n##1) EACH_8(X, n##2) EACH_8(X, n##3) \
                      EACH_8(X, n##4) EACH_8(X, n##5) EACH_8(X, n##6) EACH_8(X, n##7)
#define EACH_SLOT(X) EACH_64(X, 00) EACH_64(X, 01) EACH_64(X, 02) EACH_64(X, 03) \
                     EACH_64(X, 04) EACH_64(X, 05) EACH_64(X, 06) EACH_64(X, 07)
/* clang-format on */

EACH_SLOT(ENTRY)
EACH_SLOT(SHORTCUT)
static const Function entries[SLOTS][2] = {EACH_SLOT(ADDRESSES)};

/* It runs in either copy. Two threads that race for one address fill its slot alike. */
static Function take(const Hook *hook, Function real, Stem name, unsigned owner)
{
    if (!hook || !hook->ours)
        return NULL;
    if (hook->real) /* it has the function's own type */
        return hook_take(hook, real);
    for (int i = 0; i < SLOTS; i++) {
        Slot *slot = binder_shared(&slots[i]);
        Function there = NULL;
        if (!atomic_compare_exchange_strong(&slot->real, &there, real) && there != real)
            continue;
        uintptr_t handler = (uintptr_t)hook->ours + binder_state.distance;
        memcpy(&slot->handler, &handler, sizeof handler);
        slot->name = name;
        slot->owner = owner;
        slot->use = kernel_use_of(name.text);
        return entries[i][slot->use.position > 0];
    }
    *(bool *)binder_shared(&recorder_lacks_hooks) = true;
    return NULL;
}

static Stem stem_of(const char *name)
{
    Stem stem = {""};
    size_t length = strcspn(name, "_");
    memcpy(stem.text, name, length < sizeof stem.text ? length : sizeof stem.text - 1);
    return stem;
}

static Handler get_proc_address;

static Function take_from_driver(Stem name, Function real)
{
    static const Hook lookup = HOOK("cuGetProcAddress", get_proc_address);
    static const Hook *const tables[] = {context_hooks, module_hooks, memory_hooks,
                                         vmm_hooks,     pool_hooks,   graph_hooks};
    if (strcmp(name.text, lookup.name) == 0)
        return take(&lookup, real, name, OTHER);
    static const Hook of_kernel = HOOK("cu*", use_kernel);
    const Hook *hook = kernel_use_of(name.text).position ? &of_kernel : NULL;
    for (size_t i = 0; !hook && i < sizeof tables / sizeof(Hook *); i++)
        hook = hook_named(tables[i], name.text);
    return take(hook, real, name, DRIVER);
}

/* (name, &function, ...). A runtime gets every other function from here, and this one too. */
static Word get_proc_address(const Call *call)
{
    Word result = call_real(call);
    Function *function = call->args[1].pointer;
    Function ours = result.integer == ABI_CU_SUCCESS && *function
                        ? take_from_driver(stem_of(call->args[0].pointer), *function)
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
        {RECORDER_LIBRARY, OURSELVES}, {"libc.so", LIBC},    {"libpthread.so", LIBC},
        {"libcuda.so", DRIVER},        {"libc10.so", TORCH}, {"libtorch_cpu.so", TORCH},
    };
    const char *name = basename(path);
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++) {
        if (strncmp(name, libraries[i].prefix, strlen(libraries[i].prefix)) == 0)
            return libraries[i].kind;
    }
    return path_is_of_nccl(path) ? NCCL : OTHER;
}

unsigned binder_watch(const struct link_map *library)
{
    swap_check_imports(library);
    unsigned kind = kind_of(library->l_name);
    if (kind == DRIVER && binder_state.is_alone)
        folder_mark_lost("the job has replaced LD_PRELOAD; have it add to that");
    return kind;
}

static const Hook *libc_hook(unsigned user, const char *name)
{
    static const Hook of_nccl[] = {HOOK("getenv", topology_getenv), {0}};
    const Hook *hook = user == NCCL ? hook_named(of_nccl, name) : NULL;
    return hook ? hook : hook_named(libc_hooks, name);
}

bool binder_wants(unsigned user, const char *name)
{
    return user != OURSELVES &&
           (strncmp(name, "nccl", strlen("nccl")) == 0 || name_is_of_driver(name) ||
            libc_hook(user, name) || hook_named(torch_hooks, name));
}

/* A library's calls of its own functions are left alone. NCCL makes some through the PLT. */
Function binder_choose(unsigned user, unsigned owner, const char *name, Function real)
{
    if (user == owner || user == OURSELVES)
        return NULL;
    Stem stem = stem_of(name);
    if (owner == LIBC || owner == TORCH)
        return take(owner == LIBC ? libc_hook(user, name) : hook_named(torch_hooks, name), real,
                    stem, owner);
    if (owner == NCCL)
        return take(nccl_hook_named(stem.text), real, stem, NCCL);
    return owner == DRIVER ? take_from_driver(stem, real) : NULL;
}
