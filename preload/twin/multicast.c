/*
 * Multicast objects, as bookkeeping. The memory that NCCL binds to one is its own, and real. The
 * object's addresses are reserved, and nothing is ever mapped there.
 */
#include "hooks.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <unistd.h>

/* The driver's handles are addresses, and no address has these top bits. */
#define HANDLE_MARK UINT64_C(0x7717000000000000)
#define HANDLE_MASK UINT64_C(0xffff000000000000)

/* Other ranks get an object as a file, which they know by this name. */
#define FILE_NAME "ncclmem-multicast"

typedef struct Mapping {
    uint64_t address;
    size_t bytes;
    LIST_ENTRY(Mapping) link;
} Mapping;

static struct {
    pthread_mutex_t lock;
    LIST_HEAD(, Mapping) all;
} mappings = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct {
    int (*Export)(void *shareable, uint64_t handle, int type, uint64_t flags);
    int (*Import)(uint64_t *handle, void *shareable, int type);
    int (*Map)(uint64_t address, size_t bytes, size_t offset, uint64_t handle, uint64_t flags);
    int (*SetAccess)(uint64_t address, size_t bytes, const void *access, size_t count);
    int (*Unmap)(uint64_t address, size_t bytes);
    int (*Release)(uint64_t handle);
} real;

static bool is_ours(uint64_t handle)
{
    return (handle & HANDLE_MASK) == HANDLE_MARK;
}

static int create(uint64_t *handle, const void *properties)
{
    static atomic_uint made;
    (void)properties;
    *handle = HANDLE_MARK | ++made;
    return ABI_CU_SUCCESS;
}

static int succeed(void)
{
    return ABI_CU_SUCCESS;
}

static int export(void *shareable, uint64_t handle, int type, uint64_t flags)
{
    if (!is_ours(handle))
        return real.Export(shareable, handle, type, flags);
    if (type != ABI_CU_HANDLE_IS_FILE)
        return ABI_CU_ERROR_NOT_SUPPORTED;
    int fd = *(int *)shareable = memfd_create(FILE_NAME, MFD_CLOEXEC);
    return fd < 0 ? ABI_CU_ERROR_OUT_OF_MEMORY : ABI_CU_SUCCESS;
}

static int import(uint64_t *handle, void *shareable, int type)
{
    char link[32];
    char target[64] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", (int)(intptr_t)shareable);
    bool is_object = type == ABI_CU_HANDLE_IS_FILE &&
                     readlink(link, target, sizeof target - 1) > 0 && strstr(target, FILE_NAME);
    return is_object ? create(handle, NULL) : real.Import(handle, shareable, type);
}

static int map(uint64_t address, size_t bytes, size_t offset, uint64_t handle, uint64_t flags)
{
    if (!is_ours(handle))
        return real.Map(address, bytes, offset, handle, flags);
    Mapping *mapping = malloc(sizeof *mapping);
    if (!mapping)
        return ABI_CU_ERROR_OUT_OF_MEMORY;
    *mapping = (Mapping){.address = address, .bytes = bytes};
    pthread_mutex_lock(&mappings.lock);
    LIST_INSERT_HEAD(&mappings.all, mapping, link);
    pthread_mutex_unlock(&mappings.lock);
    return ABI_CU_SUCCESS;
}

/* Whether the address is in an object's mapping. If so, `ends` removes that. */
static bool find_mapping(uint64_t address, bool ends)
{
    pthread_mutex_lock(&mappings.lock);
    Mapping *mapping = LIST_FIRST(&mappings.all);
    while (mapping && address - mapping->address >= mapping->bytes)
        mapping = LIST_NEXT(mapping, link);
    bool found = mapping != NULL;
    if (found && ends) {
        LIST_REMOVE(mapping, link);
        free(mapping);
    }
    pthread_mutex_unlock(&mappings.lock);
    return found;
}

static int set_access(uint64_t address, size_t bytes, const void *access, size_t count)
{
    return find_mapping(address, false) ? ABI_CU_SUCCESS
                                        : real.SetAccess(address, bytes, access, count);
}

static int unmap(uint64_t address, size_t bytes)
{
    return find_mapping(address, true) ? ABI_CU_SUCCESS : real.Unmap(address, bytes);
}

static int release(uint64_t handle)
{
    return is_ours(handle) ? ABI_CU_SUCCESS : real.Release(handle);
}

const Hook multicast_hooks[] = {
    {"cuMulticastCreate", (Function)create, NULL},
    {"cuMulticastAddDevice", (Function)succeed, NULL},
    {"cuMulticastBind*", (Function)succeed, NULL},
    {"cuMulticastUnbind", (Function)succeed, NULL},
    {"cuMulticast*", (Function)driver_refuses, NULL},
    {"cuMemExportToShareableHandle", (Function) export, &real.Export},
    {"cuMemImportFromShareableHandle", (Function)import, &real.Import},
    {"cuMemMap", (Function)map, &real.Map},
    {"cuMemSetAccess", (Function)set_access, &real.SetAccess},
    {"cuMemUnmap", (Function)unmap, &real.Unmap},
    {"cuMemRelease", (Function)release, &real.Release},
    {0},
};
