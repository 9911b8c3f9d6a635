#include "sweep/cases/axis.h"

static void axis_free(gpointer data)
{
    Axis *axis = data;
    g_ptr_array_unref(axis->values);
    g_free(axis);
}

Axes *axes_new(void)
{
    return g_ptr_array_new_with_free_func(axis_free);
}

GPtrArray *axes_values(const Axes *axes, const char *name)
{
    FOR_EACH (const Axis, axis, axes) {
        if (g_str_equal(axis->name, name))
            return axis->values;
    }
    return NULL;
}

void axes_add(Axes *axes, const char *name, const char *value)
{
    GPtrArray *values = axes_values(axes, name);
    if (!values) {
        values = owning_array_new();
        g_ptr_array_add(axes, NEW(Axis, text_keep(name), values));
    }
    g_ptr_array_add(values, g_strdup(value));
}

void axes_override(Axes *axes, const Axes *others)
{
    FOR_EACH (const Axis, axis, others) {
        GPtrArray *old = axes_values(axes, axis->name);
        if (old)
            g_ptr_array_set_size(old, 0);
        for (guint j = 0; j < axis->values->len; j++)
            axes_add(axes, axis->name, axis->values->pdata[j]);
    }
}

void axes_remove(Axes *axes, const char *name)
{
    for (guint i = axes->len; i > 0; i--) {
        if (g_str_equal(((const Axis *)axes->pdata[i - 1])->name, name))
            g_ptr_array_remove_index(axes, i - 1);
    }
}
