/* The dynamic loader's auditing interface: see rtld-audit(7). */
#include "binder.h"
#include "imports.h"
#include "restart.h"

#include <stdint.h>
#include <string.h>

static char **arguments;

/*
 * glibc gives a constructor what it gives main(). Link-time optimization joins the constructors of
 * one priority and calls them with nothing, so this one has a priority of its own.
 */
__attribute__((constructor(101))) static void keep_arguments(int argc, char **argv)
{
    (void)argc;
    arguments = argv;
}

EXPORT unsigned la_version(unsigned version)
{
    binder_state.is_alone = !is_preloaded(binder_library);
    if (binder_state.is_alone)
        restart_with_preload(binder_library, arguments);
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

static void audit_if_wanted(Import import, void *user)
{
    if (binder_wants((unsigned)*(uintptr_t *)user, import.name))
        import_make_audited(import.relocation);
}

/* The program itself is loaded before the preloaded copy, but binds nothing until after. */
EXPORT unsigned la_objopen(struct link_map *map, Lmid_t lmid, uintptr_t *cookie)
{
    if (!map->l_prev && lmid == LM_ID_BASE)
        restart_hide_preload();
    const char *slash = strrchr(map->l_name, '/');
    if (lmid == LM_ID_BASE && !binder_state.distance && slash &&
        strcmp(slash + 1, binder_library) == 0)
        binder_state.distance = (char *)map->l_ld - (char *)_DYNAMIC;
    *cookie = lmid == LM_ID_BASE ? binder_watch(map) : 0;
    if (!*cookie)
        return 0;
    *(bool *)binder_shared(&binder_state.has_watched) = true;
    if (map->l_ld)
        imports_visit(map->l_addr, map->l_ld, audit_if_wanted, cookie);
    return LA_FLG_BINDFROM | LA_FLG_BINDTO;
}

/* NOLINTBEGIN(readability-non-const-parameter): <link.h> declares it. */
EXPORT uintptr_t la_symbind64(Elf64_Sym *sym, unsigned ndx, uintptr_t *refcook, uintptr_t *defcook,
                              unsigned *flags, const char *symname)
/* NOLINTEND(readability-non-const-parameter) */
{
    (void)ndx;
    *flags |= LA_SYMB_NOPLTENTER | LA_SYMB_NOPLTEXIT;
    if (!binder_state.distance || ELF64_ST_TYPE(sym->st_info) == STT_OBJECT)
        return sym->st_value;
    Function real = NULL;
    memcpy(&real, &sym->st_value, sizeof real);
    Function ours = binder_choose((unsigned)*refcook, (unsigned)*defcook, symname, real);
    return ours ? (uintptr_t)ours + binder_state.distance : sym->st_value;
}
