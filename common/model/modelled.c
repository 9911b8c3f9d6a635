#include "model/modelled.h"

#include <stdlib.h>
#include <string.h>

#define IDLES_KERNELS "idle-kernels"
#define LACKS_KERNELS "no-kernels" /* in the files of version 0.2 */
#define ABORTS "abort"
#define REAL_SM "-on-sm"

const char *modelled_format(bool idles_kernels, bool aborts, int described_sm, int real_sm)
{
    g_autoptr(GString) text = g_string_new(idles_kernels ? IDLES_KERNELS : "");
    if (aborts)
        g_string_append(text, " " ABORTS);
    if (described_sm != real_sm)
        g_string_append_printf(text, " sm%d" REAL_SM "%d", described_sm, real_sm);
    return g_intern_string(g_strchug(text->str));
}

void modelled_collect_caveats(const char *text, const char *machine, StringSet *caveats)
{
    g_auto(GStrv) words = g_strsplit_set(text, ", ", -1);
    for (char **word = words; *word; word++) {
        if (g_str_equal(*word, IDLES_KERNELS))
            string_set_add(caveats,
                           "Where NVLS is on, a kernel that does nothing ran in the place of "
                           "each of NCCL's, so results were not checked.");
        if (g_str_equal(*word, LACKS_KERNELS))
            string_set_add(caveats,
                           "Where NVLS is on, NCCL's kernels were not launched: results were "
                           "not checked, and captured graphs lack those kernels.");
        if (g_str_equal(*word, ABORTS))
            string_set_add(caveats,
                           "Where NVLS is on and there are several nodes, each destroy was an "
                           "abort.");
        const char *real = g_str_has_prefix(*word, "sm") ? strstr(*word, REAL_SM) : NULL;
        if (!real)
            continue;
        g_autofree char *generation = g_strdup_printf(
            "The GPU generation of %s, sm %ld, is not modelled: kernel code, stack and "
            "NCCL's defaults are those of the real GPU, sm %ld.",
            machine, strtol(*word + strlen("sm"), NULL, 10),
            strtol(real + strlen(REAL_SM), NULL, 10));
        string_set_add(caveats, generation);
    }
}
