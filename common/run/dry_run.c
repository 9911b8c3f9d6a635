#include "run/dry_run.h"

#include "base/text.h"
#include "cases/expand.h"

/* A library that is not here is only remarked on: this may not be the machine that will run. */
static GPtrArray *locate_libraries(const Options *options, GString *out)
{
    GPtrArray *libraries = g_ptr_array_new_with_free_func((GDestroyNotify)library_free);
    for (char **request = options->libraries; *request; request++) {
        g_autoptr(GError) error = NULL;
        if (library_locate(*request, options->cuda, libraries, out, &error))
            continue;
        g_string_append_printf(out, "warning: %s\n", error->message);
        g_ptr_array_add(libraries, library_new(*request, ""));
    }
    return libraries;
}

char *dry_run_text(const Options *options, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GPtrArray) libraries = locate_libraries(options, out);
    g_autoptr(GPtrArray) cases = sweep_expand(options->sweep, libraries, NULL, error);
    if (!cases)
        return NULL;
    bool left_open = false;
    for (guint i = 0; i < cases->len; i++) {
        const Case *item = cases->pdata[i];
        g_autofree char *title = case_title(item);
        g_autoptr(Plan) plan = case_plan(item);
        g_string_append_printf(out, "[%u/%u] %s\n", i + 1, cases->len, title);
        plan_write(plan, out);
        left_open |= !item->ranks || item->fabric == FABRIC_AUTO;
    }
    g_string_append_printf(out, "%u case%s.%s\n", cases->len, plural(cases->len),
                           left_open
                               ? " Ranks, fabric and HCA counts that were not given depend on "
                                 "the machine."
                               : "");
    return g_string_free(g_steal_pointer(&out), FALSE);
}
