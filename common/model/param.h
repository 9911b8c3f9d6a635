/* A parameter of a benchmark or a fabric. One description serves flags, help and the CSV. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef enum {
    PARAM_COUNT,
    PARAM_SIZE,
    PARAM_CHOICE,
    PARAM_TEXT, /* may hold commas, so its flag is not a list */
    PARAM_ANY,  /* a workload's: a size if it reads as one, else text */
} ParamKind;

typedef struct {
    const char *name; /* as in the CSV; its flag has "-" for "_" */
    const char *help;
    const char *fallback; /* the default, as a user would type it, which may be a list; or NULL */
    const char *const *choices; /* PARAM_CHOICE; NULL-terminated */
    int64_t min, max;           /* PARAM_COUNT and PARAM_SIZE */
    ParamKind kind;
    /* The value that a key leaves out, or NULL. A new parameter needs one, and it never changes. */
    const char *implied;
} Param;

/* The value as the CSV holds it ("4M" becomes "4194304"), or NULL when it is not valid. */
const char *param_canonical(const Param *param, const char *text, GError **error);

/* The one with this name, in a list that ends with an empty entry; or NULL. */
const Param *params_find(const Param *params, const char *name);
