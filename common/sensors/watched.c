#include "sensors/watched.h"

#include <string.h>

/* The first prefix that matches counts. */
static const Watched all[] = {
    {"cuMemHostAlloc", ALLOCATES_HOST, REPEAT_NONE, 0},
    {"cuMemAllocHost", ALLOCATES_HOST, REPEAT_NONE, 0},
    {"cuMemAllocPitch", MAY_ALLOCATE, REPEAT_NONE, 0},
    {"cuMemAlloc", ALLOCATES, REPEAT_NONE, 0},
    {"cuMemCreate", CREATES, REPEAT_CREATION, 0},
    {"cuMemImportFrom", IMPORTS, REPEAT_NONE, 0},
    {"cuMemMapArray", MAY_ALLOCATE, REPEAT_NONE, 0},
    {"cuMemMap", MAPS, REPEAT_NONE, 0},
    {"cuMemSetAccess", CONTINUES, REPEAT_NONE, 0},
    {"cuMemFree", FREES, REPEAT_NONE, 0},
    {"cuMemUnmap", UNMAPS, REPEAT_UNDOING, 0},
    {"cuMemRelease", RELEASES, REPEAT_UNDOING, 0},
    {"cuMemPoolDestroy", MAY_ALLOCATE, REPEAT_NONE, 0},
    {"cuMulticast", MAY_ALLOCATE, REPEAT_NONE, 0},
    {"cuLaunchKernelEx", MAY_ALLOCATE, REPEAT_KERNEL_USE, 1},
    {"cuLaunchKernel", MAY_ALLOCATE, REPEAT_KERNEL_USE, 0},
    {"cuLaunchCooperative", MAY_ALLOCATE, REPEAT_NONE, 0},
    {"cuKernel", MAY_ALLOCATE, REPEAT_NONE, 0},
    {"cuFuncGetAttribute", MAY_ALLOCATE, REPEAT_KERNEL_USE, 2},
    {"cuFuncSetAttribute", MAY_ALLOCATE, REPEAT_KERNEL_USE, 0},
    {"cuFunc", MAY_ALLOCATE, REPEAT_NONE, 0},
    {"cuModule", MAY_ALLOCATE, REPEAT_NONE, 0},
    {"cuLibrary", MAY_ALLOCATE, REPEAT_NONE, 0},
    {"cuCtxSetLimit", MAY_ALLOCATE, REPEAT_NEW_LIMIT, 0},
    {"cuStreamCreate", MAY_ALLOCATE, REPEAT_NEW_STREAM, 0},
    {"cuStreamDestroy", MAY_ALLOCATE, REPEAT_STREAM_END, 0},
    {"cuGraphInstantiate", MAY_ALLOCATE, REPEAT_NONE, 0},
    {"cuGraphUpload", MAY_ALLOCATE, REPEAT_NONE, 0},
    {"cuGraphLaunch", MAY_ALLOCATE, REPEAT_NONE, 0},
    {"cuGraphDestroy", MAY_ALLOCATE, REPEAT_NONE, 0},
    {"cuGraphExecDestroy", MAY_ALLOCATE, REPEAT_NONE, 0},
};

#define ROWS (sizeof all / sizeof *all)

const Watched *watched_find(const char *function)
{
    for (size_t i = 0; i < ROWS; i++) {
        if (strncmp(function, all[i].prefix, strlen(all[i].prefix)) == 0)
            return &all[i];
    }
    return NULL;
}

uint64_t watched_kernel_use(const Watched *watched, const CuptiCall *call)
{
    return call->arguments[watched->kernel_argument] * ROWS + (uint64_t)(watched - all);
}
