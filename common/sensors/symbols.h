/* Binding of functions in libraries that are loaded at run time. */
#pragma once

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

/*
 * Stores the function `name`, or NULL, in the function pointer that `slot` points to. A shim that
 * shares a GPU, as nvshare and HAMi do, has a dlsym() of its own, which hands out its own driver
 * and NVML. So glibc's is asked.
 */
static inline bool symbol_bind(void *library, const char *name, void *slot)
{
    void *(*look_up)(void *library, const char *name) = NULL;
    void *address = dlsym(dlopen("libdl.so.2", RTLD_LAZY), "dlsym");
    memcpy(&look_up, &address, sizeof address);
    address = look_up(library, name);
    memcpy(slot, &address, sizeof address);
    return address != NULL;
}
