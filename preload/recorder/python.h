/*
 * This thread's Python frames, read from the memory of CPython 3.10 to 3.14. The thread is inside a
 * call to C, so they stand still whether it has the GIL or not. Nothing here takes that or any
 * other lock of Python's: its only two functions that are called each just read a variable.
 */
#pragma once

#include "model/recording.h"

#include <limits.h>

typedef struct {
    uint64_t hash; /* one stack may have several, but no two have the same */
    int depth;
    /* Innermost first. They are valid until the thread goes back to Python. */
    const char *frames[RECORDING_MAX_PYTHON_DEPTH / 2];
} PythonStack;

/* Finds the interpreter, under the loader's lock. False if there is one that we cannot read. */
bool python_find(void);

/* Whether the script is over, and the interpreter is freeing its objects. */
bool python_is_ending(void);

void python_read_stack(PythonStack *stack);

typedef struct {
    char file[PATH_MAX], function[256]; /* in UTF-8 */
    int line;                           /* 0 for an instruction that has none */
} PythonPlace;

void python_read_place(const char *frame, PythonPlace *place);
