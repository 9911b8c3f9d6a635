/*
 * Answers the two questions that NCCL asks of sysfs rather than of the verbs library. These take
 * the place of libc's functions because the library is preloaded. Every other path goes on to libc.
 */
#undef _FORTIFY_SOURCE /* it would define realpath() inline */

#include "hca.h"

#include "sensors/symbols.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* NCCL crashes on an HCA with no PCI path, and fuses those that differ only in the function. */
EXPORT char *realpath(const char *restrict name, char *restrict resolved)
{
    for (int i = 0; i < EMULATED_HCAS; i++) {
        char path[96];
        snprintf(path, sizeof path, "/sys/class/infiniband/" EMULATED_HCA_NAME "/device", i);
        if (strcmp(name, path) != 0)
            continue;
        snprintf(path, sizeof path, "/sys/devices/emulated/" EMULATED_HCA_BUS_ID,
                 EMULATED_HCA_BUS(i));
        return resolved ? memcpy(resolved, path, strlen(path) + 1) : strdup(path);
    }
    char *(*next)(const char *, char *) = NULL;
    symbol_bind(RTLD_NEXT, "realpath", &next);
    return next(name, resolved);
}

/* NCCL uses GPUDirect when it finds a peer-memory module. A real one must not count either way. */
EXPORT int access(const char *name, int type)
{
    static const char peers[] = "/sys/kernel/mm/memory_peers/";
    if (strncmp(name, peers, strlen(peers)) == 0 ||
        strcmp(name, "/sys/module/nvidia_peermem/version") == 0) {
        errno = ENOENT;
        return settings()->gpudirect && strcmp(name + strlen(peers), "nv_mem/version") == 0 ? 0
                                                                                            : -1;
    }
    int (*next)(const char *, int) = NULL;
    symbol_bind(RTLD_NEXT, "access", &next);
    return next(name, type);
}
