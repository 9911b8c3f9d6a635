/* Costs differ greatly by transport, so every verdict says which it saw and which it did not. */
#include "tables/coverage.h"

#include "results/levels.h"

char *cases_describe_coverage(const GPtrArray *cases)
{
    static const char *const kinds[] = {"P2P", "SHM", "NVLS", "NET/IB", "NET/Socket"};
    g_autoptr(StringSet) covered = string_set_new();
    g_autoptr(StringSet) missed = string_set_new();
    for (guint i = 0; i < cases->len; i++)
        case_collect_transports(cases->pdata[i], covered);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (!string_set_has_prefix(covered, kinds[i]))
            string_set_add(missed, kinds[i]);
    }
    g_autofree char *used = string_set_join(covered, ", ");
    g_autofree char *unused = string_set_join(missed, ", ");
    return g_strdup_printf("Transports covered: %s. Not covered: %s.",
                           *used        ? used
                           : cases->len ? "none recorded"
                                        : "none",
                           *unused ? unused : "none");
}
