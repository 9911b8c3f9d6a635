#include "sites.h"

#include "environment.h"
#include "journal.h"
#include "libraries.h"
#include "map.h"
#include "stacks.h"

#include <execinfo.h>
#include <string.h>

#define STACK_DEPTH 64

/* Frames outside NCCL and NVSHMEM. More would be an interpreter's, and only split accounts. */
#define MOST_OTHER_FRAMES 8

/* The frames that are kept, innermost first. */
typedef struct {
    int depth, others;
    uintptr_t addresses[RECORDING_MAX_FRAMES];
    Library libraries[RECORDING_MAX_FRAMES];
} Stack;

static void keep_frame(Stack *stack, uintptr_t address)
{
    if (stack->depth == RECORDING_MAX_FRAMES || stack->others == MOST_OTHER_FRAMES)
        return;
    Library library = library_at(address);
    if (library.owner == OWNERS)
        return;
    stack->others += !owner_has_causes(library.owner);
    stack->addresses[stack->depth] = address;
    stack->libraries[stack->depth++] = library;
}

static bool is_preload(const Library *library)
{
    return library->owner == OWNER_OTHER && *library->path &&
           strstr(environment()->preloads, library->name);
}

/* A preload between a known library and the driver, such as a quota, only passes calls on. */
static const Library *find_caller(const Stack *stack)
{
    int at = 0;
    while (at < stack->depth && is_preload(&stack->libraries[at]))
        at++;
    if (at < stack->depth && stack->libraries[at].owner != OWNER_OTHER)
        return &stack->libraries[at];
    return stack->depth ? &stack->libraries[0] : NULL;
}

Site site_of(const Call *call)
{
    Stack stack = {0};
    /* NCCL's function is not on the stack yet. A frame is an address after its function's first. */
    if (call->is_of_nccl)
        keep_frame(&stack, (uintptr_t)call->real + 1);
    void *addresses[STACK_DEPTH];
    int depth = backtrace(addresses, STACK_DEPTH);
    for (int i = 0; i < depth; i++)
        keep_frame(&stack, (uintptr_t)addresses[i]);

    const Library *caller = find_caller(&stack);
    Site site = {.call = call->name,
                 .stack = stack_current(),
                 .owner = caller ? caller->owner : OWNER_OTHER,
                 .name = caller ? caller->name : "unknown"};
    recorder_lock();
    for (int i = 0; i < stack.depth; i++) {
        const Library *library = &stack.libraries[i];
        Frame frame = {library_number(library), (uint32_t)(stack.addresses[i] - library->base)};
        site.allocator = library->owner == OWNER_ALLOCATOR ? library->name : site.allocator;
        if (frame.library)
            site.frames[site.depth++] = frame;
    }
    recorder_unlock();
    return site;
}

uint64_t site_hash(const Site *site)
{
    const int64_t sizes[] = {site->each_bytes, site->stack_bytes};
    uint64_t hash = hash_bytes(HASH_START, site->call, strlen(site->call) + 1);
    hash = hash_bytes(hash, sizes, sizeof sizes);
    return hash_bytes(hash, site->frames, site->depth * sizeof *site->frames);
}

int site_number(const Site *site)
{
    static Map numbers;
    Numbered *entry = map_add(&numbers, site_hash(site), sizeof *entry);
    if (entry && !entry->number) {
        entry->number = (int)numbers.count;
        journal_add("site %d", entry->number);
        journal_add_text(site->call);
        journal_add(" %lld %lld", (long long)site->each_bytes, (long long)site->stack_bytes);
        for (int i = 0; i < site->depth; i++)
            journal_add(" %d %u", site->frames[i].library, site->frames[i].offset);
        journal_end();
    }
    return entry ? entry->number : 0;
}
