/* The functions that a loaded library takes from others, read from its relocations. */
#pragma once

#include <link.h>
#include <stdbool.h>

typedef ElfW(Rela) Relocation;

typedef struct {
    const Relocation *relocation;
    const char *name;
    bool is_weak; /* the library can do without it */
} Import;

typedef void ImportVisitor(Import import, void *data);

/* `base` is what the loader adds to the library's addresses, and `dynamic` its dynamic section. */
void imports_visit(ElfW(Addr) base, const ElfW(Dyn) * dynamic, ImportVisitor *visit, void *data);

/*
 * The loader asks an auditor only about calls through the PLT. A library that was built with
 * -fno-plt has none, and one that takes a function's address goes round it. This gives such a
 * relocation the PLT's type, which stores the same address and is asked about. Call it before the
 * library is relocated. If the kernel refuses, the relocation stays as it was.
 */
void import_make_audited(const Relocation *relocation);
