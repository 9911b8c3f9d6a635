/* The little of CUPTI's callback interface that we use. It is loaded at run time. */
#pragma once

#include "sensors/problem.h"

#include <stdint.h>

enum { CUPTI_DRIVER_DOMAIN = 1, CUPTI_RESOURCE_DOMAIN = 3 };
enum { CUPTI_MODULE_LOADED = 6 };

/* The start of CUpti_CallbackData. */
typedef struct {
    int is_exit;
    const char *function;
    const uint64_t *arguments; /* those that we read are each a word */
    const int *result;
} CuptiCall;

/* `data` is a CuptiCall in the driver's domain. */
typedef void CuptiCallback(void *user, int domain, uint32_t id, const void *data);

/*
 * Has `callback` called round every driver call, and when a module is loaded. `neighbour` is any
 * symbol of the library under test, as a virtualenv may have CUPTI beside that. `cuda` is the major
 * version of the runtime in use.
 */
bool cupti_subscribe(CuptiCallback *callback, const void *neighbour, int cuda, Problem *problem);
