/* Which bindings the twin takes over: NCCL's of the driver and of NVML. */
#include "file_identity.h"
#include "hooks.h"
#include "sensors/symbols.h"

#include <stdlib.h>
#include <string.h>

enum { OTHER, NCCL, LIBC };

const char binder_library[] = TWIN_LIBRARY;

/* For the worker: whether NCCL, which must be loaded by now, is being shown the twin. */
EXPORT bool twin_is_bound(void);

bool twin_is_bound(void)
{
    return binder_state.has_watched;
}

unsigned binder_watch(const struct link_map *library)
{
    const char *path = library->l_name;
    const char *wanted = getenv(TWIN_NCCL);
    /* The loader shows a call through the PLT only if both of its ends are watched. */
    if (!wanted && strcmp(basename(path), "libc.so.6") == 0)
        return LIBC;
    if (!wanted)
        return library_is_nccl(path) ? NCCL : OTHER;
    uint64_t nccl = file_identity(AT_FDCWD, wanted);
    return nccl && nccl == file_identity(AT_FDCWD, path) ? NCCL : OTHER;
}

bool binder_wants(unsigned user, const char *name)
{
    return user == NCCL &&
           (name_is_of_driver(name) || hook_named(nvml_hooks, name) || strcmp(name, "getenv") == 0);
}

/* Between nodes, NCCL's proxies wait for kernels that were left out, and so would its destroy. */
static int abort_instead(void *comm)
{
    int (*comm_abort)(void *comm) = NULL;
    symbol_bind(RTLD_DEFAULT, "ncclCommAbort", &comm_abort);
    return comm_abort(comm);
}

static const Hook *choose_hook(unsigned user, unsigned owner, const char *name)
{
    static const Hook teardown_hooks[] = {{"ncclCommDestroy", (Function)abort_instead, NULL}, {0}};
    if (owner == NCCL)
        return user != NCCL && setting(TWIN_ABORTS) ? hook_named(teardown_hooks, name) : NULL;
    if (user != NCCL)
        return NULL;
    static const Hook job_hooks[] = {{"getenv", (Function)getenv_for_nccl, NULL}, {0}};
    const Hook *hook = owner == LIBC ? hook_named(job_hooks, name) : NULL;
    hook = hook ? hook : hook_named(nvml_hooks, name);
    return hook ? hook : driver_hook(name);
}

Function binder_choose(unsigned user, unsigned owner, const char *name, Function real)
{
    return hook_take(choose_hook(user, owner, name), real);
}
