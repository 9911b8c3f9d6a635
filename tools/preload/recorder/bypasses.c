/*
 * Finds the calls to NCCL that cannot be followed. Where a library takes a function's address, or
 * was built with -fno-plt, the loader binds it without asking an auditor.
 */
#include "recorder.h"

#include <link.h>
#include <string.h>

typedef struct {
    const ElfW(Rela) * relocations;
    size_t bytes, relative; /* the first so many have no symbol */
    const ElfW(Sym) * symbols;
    const char *names;
} Tables;

/* The loader has added the library's address to those in a section that it can write. */
static const void *table_at(const struct dl_phdr_info *library, const ElfW(Dyn) * entry)
{
    Word address = {entry->d_un.d_ptr};
    address.number += address.number < library->dlpi_addr ? library->dlpi_addr : 0;
    return address.pointer;
}

static Tables find_tables(const struct dl_phdr_info *library)
{
    Word section = {0};
    for (int i = 0; i < library->dlpi_phnum; i++) {
        if (library->dlpi_phdr[i].p_type == PT_DYNAMIC)
            section.number = library->dlpi_addr + library->dlpi_phdr[i].p_vaddr;
    }
    Tables tables = {0};
    for (const ElfW(Dyn) *entry = section.pointer; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_RELA)
            tables.relocations = table_at(library, entry);
        else if (entry->d_tag == DT_RELASZ)
            tables.bytes = entry->d_un.d_val;
        else if (entry->d_tag == DT_RELACOUNT)
            tables.relative = entry->d_un.d_val;
        else if (entry->d_tag == DT_SYMTAB)
            tables.symbols = table_at(library, entry);
        else if (entry->d_tag == DT_STRTAB)
            tables.names = table_at(library, entry);
    }
    return tables;
}

#define MOST_NAMES 64

typedef struct {
    unsigned long long
        loaded; /* the loader's count of libraries, when they were last gone through */
    bool is_current;
    int count;
    const char *names[MOST_NAMES]; /* our own, as a library may be unloaded */
} Search;

static int search_library(struct dl_phdr_info *library, size_t size, void *data)
{
    (void)size;
    Search *search = data;
    if (!search->is_current && search->loaded == library->dlpi_adds)
        return 1;
    search->is_current = true;
    search->loaded = library->dlpi_adds;
    Tables tables = find_tables(library);
    size_t count = tables.relocations && tables.symbols && tables.names
                       ? tables.bytes / sizeof *tables.relocations
                       : 0;
    for (size_t i = tables.relative; i < count && search->count < MOST_NAMES; i++) {
        const ElfW(Sym) *symbol = &tables.symbols[ELF64_R_SYM(tables.relocations[i].r_info)];
        const char *name = tables.names + symbol->st_name;
        const Hook *hook =
            symbol->st_shndx == SHN_UNDEF && strncmp(name, "nccl", strlen("nccl")) == 0
                ? nccl_hook_named(name)
                : NULL;
        if (hook && hook->ours && !strchr(hook->name, '*'))
            search->names[search->count++] = hook->name;
    }
    return 0;
}

void bypasses_note(void)
{
    static atomic_ullong loaded;
    Search search = {.loaded = loaded};
    dl_iterate_phdr(search_library, &search);
    loaded = search.loaded;
    for (int i = 0; i < search.count; i++)
        journal_note("bypassed", search.names[i]);
}
