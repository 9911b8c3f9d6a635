#include "binder.h"

#include <fnmatch.h>
#include <string.h>

BinderState binder_state;

void *binder_shared(void *address)
{
    return (char *)address + binder_state.distance;
}

Function hook_take(const Hook *hook, Function real)
{
    if (hook && hook->real)
        memcpy(binder_shared(hook->real), &real, sizeof real);
    return hook ? hook->ours : NULL;
}

const Hook *hook_named(const Hook *table, const char *name)
{
    for (const Hook *hook = table; hook->name; hook++) {
        size_t length = strcspn(hook->name, "*");
        if (strncmp(hook->name, name, length) == 0 && (hook->name[length] || !name[length]))
            return hook;
    }
    return NULL;
}

bool library_is_nccl(const char *path)
{
    return fnmatch("libnccl.*", basename(path), 0) == 0 ||
           fnmatch("libnccl-[0-9]*", basename(path), 0) == 0;
}

/* The runtime's names start with "cuda", and those of cuBLAS and its kin likewise. */
bool name_is_of_driver(const char *name)
{
    return name[0] == 'c' && name[1] == 'u' && name[2] >= 'A' && name[2] <= 'Z';
}
