/* Whose allocation this is: the first library on the stack that does not just pass calls on. */
#include "recorder.h"

#include <errno.h>
#include <execinfo.h>
#include <fnmatch.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STACK_DEPTH 24

_Thread_local Employer employer;

/* The first pattern that matches a library's path counts. OWNERS is for one that passes calls on.
 */
static const struct {
    const char *pattern;
    Owner owner;
    const char *name;
} libraries[] = {
    {"*/libgpumem-*", OWNERS, ""},
    {"*/libcudart*", OWNERS, ""},
    {"*/libcuda.so*", OWNERS, ""},
    {"*/lib[at]san.so*", OWNERS, ""},
    {"*/libffi*", OWNERS, ""},
    {"*/_ctypes*", OWNERS, ""},
    {"*/libnccl[.-]*", OWNER_NCCL, ""},
    {"*/*nvshmem*.so*", OWNER_NVSHMEM, ""},
    {"*/libcublas*", OWNER_MATH, "cuBLAS"},
    {"*/libcudnn*", OWNER_MATH, "cuDNN"},
    {"*/libc10_cuda*", OWNER_ALLOCATOR, "PyTorch"},
    {"*/cumem_allocator*", OWNER_ALLOCATOR, "vLLM"},
    {"*/xla_cuda_plugin*", OWNER_ALLOCATOR, "JAX"},
    {"*/libtensorflow*", OWNER_ALLOCATOR, "TensorFlow"},
    {"*/cupy_backends/*", OWNER_ALLOCATOR, "CuPy"},
};

typedef struct {
    uintptr_t address;
    const char *path;
} Search;

static int holds_address(struct dl_phdr_info *library, size_t size, void *data)
{
    (void)size;
    Search *search = data;
    for (int i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            search->address - library->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            search->path = library->dlpi_name;
    }
    return search->path != NULL;
}

/* dladdr() would also search the library's symbols, of which PyTorch's have very many. */
const char *library_of(uintptr_t address)
{
    Search search = {address, NULL};
    dl_iterate_phdr(holds_address, &search);
    return search.path;
}

static Owner owner_of_library(const char *path, const char **name)
{
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++) {
        *name = libraries[i].name;
        /* A "*" in the file's name must not match a folder, as in .../nvshmem/lib/libother.so. */
        const char *pattern = libraries[i].pattern + strlen("*/");
        if (strchr(pattern, '/') ? fnmatch(libraries[i].pattern, path, 0) == 0
                                 : fnmatch(pattern, basename(path), 0) == 0)
            return libraries[i].owner;
    }
    *name = *path ? basename(path) : program_invocation_short_name;
    return OWNER_OTHER;
}

static char preloads[4096];

/* The job may change its environment later, on any thread. */
__attribute__((constructor)) static void take_preloads(void)
{
    const char *list = getenv("LD_PRELOAD");
    snprintf(preloads, sizeof preloads, "%s", list ? list : "");
}

static bool is_in_preloads(const char *name)
{
    return *name && strstr(preloads, name);
}

/* A preload that stands between a known library and the driver, as a quota does, only passes calls
 * on. */
static Owner owner_on_stack(const char **name)
{
    void *stack[STACK_DEPTH];
    int depth = backtrace(stack, STACK_DEPTH);
    const char *preload = NULL;
    for (int i = 0; i < depth; i++) {
        const char *path = library_of((uintptr_t)stack[i]);
        Owner owner = path ? owner_of_library(path, name) : OWNERS;
        if (owner == OWNER_OTHER && *path && is_in_preloads(*name))
            preload = preload ? preload : *name;
        else if (owner == OWNER_OTHER && preload)
            break;
        else if (owner != OWNERS)
            return owner;
    }
    *name = preload ? preload : "unknown";
    return OWNER_OTHER;
}

int caller_account(int gpu, bool is_managed)
{
    const char *name = employer.is_for_job ? "ncclMemAlloc" : "";
    Owner owner = employer.is_for_job        ? OWNER_ALLOCATOR
                  : employer.comm != NO_COMM ? OWNER_NCCL
                                             : owner_on_stack(&name);
    recorder_lock();
    int account = account_find(gpu, is_managed ? OWNER_MANAGED : owner,
                               is_managed ? NO_COMM : comm_on_gpu(employer.comm, gpu), name);
    recorder_unlock();
    return account;
}
