/* Makes a value on the heap, from its fields. */
#pragma once

#include <glib.h>

#define NEW(Type, ...) ((Type *)g_memdup2(&(Type){__VA_ARGS__}, sizeof(Type)))

/* For strings, or for what NEW() makes. */
#define owning_array_new() g_ptr_array_new_with_free_func(g_free)

/* The list keeps each in reach, so that LeakSanitizer reports only what was really lost. */
static inline void *lasting_copy(const void *value, size_t size)
{
    static GSList *all;
    all = g_slist_prepend(all, g_memdup2(value, size));
    return all->data;
}

/* For what a command makes once and needs until it exits. Nothing frees it, or its parts. */
#define LASTING(Type, ...) ((Type *)lasting_copy(&(Type){__VA_ARGS__}, sizeof(Type)))
