#include "imports.h"

#include <fcntl.h>
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

#ifdef __aarch64__
enum { IN_GOT = R_AARCH64_GLOB_DAT, IN_DATA = R_AARCH64_ABS64, IN_PLT = R_AARCH64_JUMP_SLOT };
#else
enum { IN_GOT = R_X86_64_GLOB_DAT, IN_DATA = R_X86_64_64, IN_PLT = R_X86_64_JUMP_SLOT };
#endif

/* 0 if the section has no such entry. */
static size_t number_of(const ElfW(Dyn) * dynamic, ElfW(Sxword) tag)
{
    while (dynamic->d_tag != DT_NULL && dynamic->d_tag != tag)
        dynamic++;
    return dynamic->d_tag == tag ? dynamic->d_un.d_val : 0;
}

/* The loader has added the base already, if it can write the section. */
static const void *table_of(ElfW(Addr) base, const ElfW(Dyn) * dynamic, ElfW(Sxword) tag)
{
    uintptr_t address = number_of(dynamic, tag);
    address += address && address < base ? base : 0;
    return (const void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

static bool is_imported_function(const ElfW(Sym) * symbol)
{
    int type = ELF64_ST_TYPE(symbol->st_info);
    return symbol->st_shndx == SHN_UNDEF && (type == STT_FUNC || type == STT_NOTYPE);
}

void imports_visit(ElfW(Addr) base, const ElfW(Dyn) * dynamic, ImportVisitor *visit, void *data)
{
    const ElfW(Sym) *symbols = table_of(base, dynamic, DT_SYMTAB);
    const char *names = table_of(base, dynamic, DT_STRTAB);
    const struct {
        const Relocation *all;
        size_t first, bytes; /* those before the first have no symbol, and are very many */
    } tables[] = {
        {table_of(base, dynamic, DT_RELA), number_of(dynamic, DT_RELACOUNT),
         number_of(dynamic, DT_RELASZ)},
        {table_of(base, dynamic, DT_JMPREL), 0, number_of(dynamic, DT_PLTRELSZ)},
    };
    for (size_t t = 0; symbols && names && t < sizeof tables / sizeof *tables; t++) {
        size_t count = tables[t].all ? tables[t].bytes / sizeof(Relocation) : 0;
        for (size_t i = tables[t].first; i < count; i++) {
            const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(tables[t].all[i].r_info)];
            bool is_weak = ELF64_ST_BIND(symbol->st_info) == STB_WEAK;
            if (is_imported_function(symbol))
                visit((Import){&tables[t].all[i], names + symbol->st_name, is_weak}, data);
        }
    }
}

/* The table is mapped read-only. The kernel writes to this process's own copy of the page. */
void import_make_audited(const Relocation *relocation)
{
    uint64_t type = ELF64_R_TYPE(relocation->r_info);
    if ((type != IN_GOT && type != IN_DATA) || relocation->r_addend)
        return;
    ElfW(Xword) info = ELF64_R_INFO(ELF64_R_SYM(relocation->r_info), IN_PLT);
    int fd = open("/proc/self/mem", O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    (void)!pwrite(fd, &info, sizeof info, (off_t)(uintptr_t)&relocation->r_info);
    close(fd);
}
