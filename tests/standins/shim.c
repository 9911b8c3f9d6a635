/*
 * Shares a GPU as nvshare does: its dlsym() hands out its own cuMemAlloc, which takes managed
 * memory.
 */
#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

typedef void *LookUp(void *library, const char *name);
typedef int AllocateManaged(void **memory, size_t bytes, unsigned flags);

static void *look_up(void *library, const char *name)
{
    LookUp *real = NULL;
    void *address = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
    memcpy(&real, &address, sizeof address);
    return real(library, name);
}

static int allocate(void **memory, size_t bytes)
{
    AllocateManaged *managed = NULL;
    void *address = look_up(dlopen("libcuda.so.1", RTLD_NOW), "cuMemAllocManaged");
    memcpy(&managed, &address, sizeof address);
    return managed(memory, bytes, 1);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved. */
void *dlsym(void *library, const char *name)
{
    int (*own)(void **, size_t) = allocate;
    void *address = NULL;
    memcpy(&address, &own, sizeof address);
    return strcmp(name, "cuMemAlloc_v2") == 0 ? address : look_up(library, name);
}
