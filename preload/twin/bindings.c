/* Which bindings the twin takes over: NCCL's of the driver and of NVML. */
#include "twin.h"

#include "file_identity.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OTHER, NCCL, LIBC };

const char binder_library[] = TWIN_LIBRARY;

bool twin_is_bound(void)
{
    return binder_has_watched();
}

long long setting(const char *name)
{
    const char *value = getenv(name);
    return value ? strtoll(value, NULL, 10) : 0;
}

unsigned binder_watch(const char *path)
{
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

const Hook *driver_hook(const char *name)
{
    const Hook *hook = hook_named(device_hooks, name);
    if (hook)
        return hook;
    if (!setting(TWIN_SKIPS_KERNELS))
        return hook_named(no_multicast_hooks, name);
    hook = hook_named(launch_hooks, name);
    return hook ? hook : hook_named(multicast_hooks, name);
}

static atomic_bool has_read_settings;

bool settings_have_arrived(void)
{
    return has_read_settings || getenv(TWIN_NCCL);
}

/* A job that starts its own ranks may give each a host of its own. */
static char *get_setting(const char *name)
{
    has_read_settings = true;
    char imposed[128];
    snprintf(imposed, sizeof imposed, TWIN_IMPOSES "%s", name);
    return getenv(getenv(imposed) ? imposed : name);
}

static const Hook *choose_hook(unsigned user, unsigned owner, const char *name)
{
    if (owner == NCCL)
        return user != NCCL && setting(TWIN_ABORTS) ? hook_named(teardown_hooks, name) : NULL;
    if (user != NCCL)
        return NULL;
    static const Hook job_hooks[] = {{"getenv", (Function)get_setting, NULL}, {0}};
    const Hook *hook = owner == LIBC ? hook_named(job_hooks, name) : NULL;
    hook = hook ? hook : hook_named(nvml_hooks, name);
    return hook ? hook : driver_hook(name);
}

Function binder_choose(unsigned user, unsigned owner, const char *name, Function real)
{
    return hook_take(choose_hook(user, owner, name), real);
}
