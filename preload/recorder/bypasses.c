/* Finds the functions of NCCL's that a library has bound past our hooks, as an old loader does. */
#include "hooks.h"

#include "imports.h"
#include "journal.h"
#include "libraries.h"

#include <stdatomic.h>
#include <string.h>

#define MOST_NAMES 64

typedef struct {
    HookFinder *find_hook;
    unsigned long long loaded; /* the loader's count of libraries, at the last search */
    bool is_current;
    uintptr_t base; /* of the library that is being searched */
    int count;
    const char *names[MOST_NAMES]; /* our own, as a library may be unloaded */
} Search;

static void check_import(Import import, void *data)
{
    Search *search = data;
    const Hook *hook =
        strncmp(import.name, "nccl", strlen("nccl")) == 0 ? search->find_hook(import.name) : NULL;
    if (!hook || !hook->ours || strchr(hook->name, '*') || search->count == MOST_NAMES)
        return;
    Word slot = {search->base + import.relocation->r_offset};
    uintptr_t target = 0;
    memcpy(&target, slot.pointer, sizeof target);
    if (library_at(target).owner == OWNER_NCCL)
        search->names[search->count++] = hook->name;
}

static int search_library(struct dl_phdr_info *library, size_t size, void *data)
{
    (void)size;
    Search *search = data;
    if (!search->is_current && search->loaded == library->dlpi_adds)
        return 1;
    search->is_current = true;
    search->loaded = library->dlpi_adds;
    search->base = library->dlpi_addr;
    for (int i = 0; i < library->dlpi_phnum; i++) {
        Word section = {library->dlpi_addr + library->dlpi_phdr[i].p_vaddr};
        if (library->dlpi_phdr[i].p_type == PT_DYNAMIC)
            imports_visit(library->dlpi_addr, section.pointer, check_import, search);
    }
    return 0;
}

void bypasses_note(HookFinder *find_hook)
{
    static atomic_ullong loaded;
    Search search = {.find_hook = find_hook, .loaded = loaded};
    dl_iterate_phdr(search_library, &search);
    loaded = search.loaded;
    for (int i = 0; i < search.count; i++)
        note_lack("bypassed", search.names[i]);
}
