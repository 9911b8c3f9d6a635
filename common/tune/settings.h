/* The table of settings that change what NCCL and NVSHMEM allocate. */
#pragma once

#include "base/document.h"
#include "model/release.h"
#include "results/results.h"

/* Its strings and lists are the document's. */
typedef struct {
    const char *name, *risk;
    const Value *values;             /* to try */
    const Value *transports, *steps; /* a case must have one of each, where there are any */
    ReleaseQuery releases;           /* of NCCL */
    bool drastic;                    /* never advised unless its speed was measured */
    bool untimed;                    /* it can slow calls other than the one that is timed */
    bool with_others;                /* it may save nothing until other settings have */
} Setting;

typedef struct {
    Document *document;
    GArray *list; /* of Setting */
} Settings;

/* The shipped table when `path` is NULL. */
Settings *settings_load(const char *path, GError **error);

/* Whether the libraries of a case understand the setting, and it could show in that case. */
bool setting_applies(const Setting *setting, const CaseResult *item);
