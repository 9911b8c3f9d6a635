#include "sensors/nvshmem.h"

#include "sensors/symbols.h"

bool nvshmem_load(Nvshmem *nvshmem, const char *path, Problem *problem)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    if (!library)
        return problem_set(problem, "%s", dlerror());
    void (*get_version)(int *major, int *minor, int *patch) = NULL;
    if (!symbol_bind(library, "nvshmemx_vendor_get_version_info", &get_version) ||
        !symbol_bind(library, "nvshmemx_get_uniqueid", &nvshmem->get_unique_id) ||
        !symbol_bind(library, "nvshmemx_hostlib_init_attr", &nvshmem->init) ||
        !symbol_bind(library, "nvshmemx_hostlib_finalize", &nvshmem->finalize) ||
        !symbol_bind(library, "nvshmem_n_pes", &nvshmem->count_pes) ||
        !symbol_bind(library, "nvshmem_malloc", &nvshmem->allocate) ||
        !symbol_bind(library, "nvshmem_free", &nvshmem->release))
        return problem_set(problem, "not the host library of NVSHMEM 3: %s", dlerror());

    int major = 0;
    int minor = 0;
    int patch = 0;
    get_version(&major, &minor, &patch);
    nvshmem->version_code = major * 10000 + minor * 100 + patch;
    nvshmem->library = library;
    return true;
}
