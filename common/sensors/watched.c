#include "sensors/watched.h"

#include <string.h>

/* The first prefix that matches counts. */
static const struct {
    const char *prefix;
    Role role;
} watched[] = {
    {"cuMemHostAlloc", ALLOCATES_HOST},
    {"cuMemAllocHost", ALLOCATES_HOST},
    {"cuMemAllocPitch", MAY_ALLOCATE},
    {"cuMemAlloc", ALLOCATES},
    {"cuMemCreate", CREATES},
    {"cuMemImportFrom", IMPORTS},
    {"cuMemMapArray", MAY_ALLOCATE},
    {"cuMemMap", MAPS},
    {"cuMemSetAccess", CONTINUES},
    {"cuMemFree", FREES},
    {"cuMemUnmap", FREES},
    {"cuMemRelease", FREES},
    {"cuMemPoolDestroy", MAY_ALLOCATE},
    {"cuMulticast", MAY_ALLOCATE},
    {"cuLaunchKernel", MAY_ALLOCATE},
    {"cuLaunchCooperative", MAY_ALLOCATE},
    {"cuKernel", MAY_ALLOCATE},
    {"cuFunc", MAY_ALLOCATE},
    {"cuModule", MAY_ALLOCATE},
    {"cuLibrary", MAY_ALLOCATE},
    {"cuCtxSetLimit", MAY_ALLOCATE},
    {"cuStreamCreate", MAY_ALLOCATE},
    {"cuStreamDestroy", MAY_ALLOCATE},
    {"cuGraphInstantiate", MAY_ALLOCATE},
    {"cuGraphUpload", MAY_ALLOCATE},
    {"cuGraphLaunch", MAY_ALLOCATE},
    {"cuGraphDestroy", MAY_ALLOCATE},
    {"cuGraphExecDestroy", MAY_ALLOCATE},
};

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool watched_role(const char *function, Role *role)
{
    for (size_t i = 0; i < sizeof watched / sizeof *watched; i++) {
        *role = watched[i].role;
        if (starts_with(function, watched[i].prefix))
            return true;
    }
    return false;
}

uint64_t watched_kernel_use(const CuptiCall *call)
{
    static const struct {
        const char *prefix;
        int argument; /* that has the kernel */
    } uses[] = {
        {"cuLaunchKernelEx", 1},
        {"cuLaunchKernel", 0},
        {"cuFuncGetAttribute", 2},
        {"cuFuncSetAttribute", 0},
    };
    const uint64_t count = sizeof uses / sizeof *uses;
    for (uint64_t i = 0; i < count; i++) {
        if (starts_with(call->function, uses[i].prefix))
            return call->arguments[uses[i].argument] * count + i;
    }
    return 0;
}
