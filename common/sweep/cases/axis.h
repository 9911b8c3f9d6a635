/* Named lists of values: the axes of a sweep, and the conditions of a filter. */
#pragma once

#include "base/text.h"

/* A NULL value is "unset". */
typedef struct {
    const char *name;
    GPtrArray *values;
} Axis;

/* An array of Axis, in the order of their first values. */
typedef GPtrArray Axes;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Axes, g_ptr_array_unref)

Axes *axes_new(void);
void axes_add(Axes *axes, const char *name, const char *value);
void axes_remove(Axes *axes, const char *name);

/* NULL when there is no such axis. */
GPtrArray *axes_values(const Axes *axes, const char *name);

/* Gives each axis of `others` its values there, in place of those that it had. */
void axes_override(Axes *axes, const Axes *others);
