#include "model/circumstances.h"

#include "model/emulation.h"

#include <stdlib.h>
#include <string.h>

/* The words of the `modelled` column. */
#define IDLES_KERNELS "idle-kernels"
#define LACKS_KERNELS "no-kernels" /* in the files of version 0.2 */
#define ABORTS "abort"
#define BY_PARTS "parts"
#define TOLD_SM "-told"
#define REAL_SM "-on-sm"

const FactInfo fact_info[FACTS] = {
    [FACT_BUILD] = {"library build", NULL, offsetof(Facts, build), false, false},
    [FACT_WORKLOAD] = {"the workload's steps", NULL, offsetof(Facts, workload), false, true},
    [FACT_DRIVER] = {"driver", "driver", offsetof(Facts, driver), false, true},
    [FACT_GPU] = {"GPU model", "gpu", offsetof(Facts, gpu), false, true},
    [FACT_TRANSPORT] = {"transport", "transport", offsetof(Facts, transport), true, false},
    [FACT_NET_PLUGIN] = {"network plugin", NULL, offsetof(Facts, net_plugin), true, false},
    [FACT_HCAS] = {"HCAs", NULL, offsetof(Facts, hcas), true, false},
    [FACT_GPUDIRECT] = {"GPUDirect", NULL, offsetof(Facts, gpudirect), false, false},
    [FACT_SET_INSIDE] = {"settings that a plugin made", NULL, offsetof(Facts, set_inside), true,
                         false},
    [FACT_MODELLED] = {"the twin's shortcuts", NULL, offsetof(Facts, modelled), true, false},
    [FACT_INHERITED] = {"inherited settings", "settings", offsetof(Facts, inherited), true, true},
    [FACT_HOST] = {"host", NULL, offsetof(Facts, host), false, false},
};

bool setting_is_idle(const char *setting)
{
    static const char *const idle[] = {"CUDA_VISIBLE_DEVICES",
                                       "CUDA_DEVICE_ORDER",
                                       "CUDA_HOME",
                                       "CUDA_PATH",
                                       "CUDA_ROOT",
                                       "CUDA_VERSION",
                                       "CUDA_CACHE_PATH",
                                       "CUDA_DRIVER_VERSION",
                                       "NCCL_VERSION",
                                       "NCCL_HOME",
                                       "NVSHMEM_VERSION",
                                       "NVSHMEM_HOME",
                                       NULL};
    g_autofree char *name = g_strndup(setting, strcspn(setting, "="));
    return g_strv_contains(idle, name);
}

void circumstances_collect(const Circumstances *all, Fact fact, StringSet *set)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < all->len; i++) {
        char *text = G_STRUCT_MEMBER(char *, all->pdata[i], fact_info[fact].offset);
        if (!text || !g_hash_table_add(seen, text))
            continue;
        g_auto(GStrv) values = g_strsplit(text, " ", fact_info[fact].is_list ? -1 : 1);
        for (char **value = values; *value; value++)
            string_set_add(set, fact == FACT_INHERITED && setting_is_idle(*value) ? "" : *value);
    }
}

const char *circumstances_join(const Circumstances *all, Fact fact)
{
    g_autoptr(StringSet) set = string_set_new();
    circumstances_collect(all, fact, set);
    return string_set_join(set, ", ");
}

bool circumstances_used(const Circumstances *all, const char *kind)
{
    g_autoptr(StringSet) used = string_set_new();
    circumstances_collect(all, FACT_TRANSPORT, used);
    return string_set_has_prefix(used, kind);
}

/* Maps each inherited name to its values over all ranks. */
static Words *inherited_by(const Circumstances *all)
{
    g_autoptr(StringSet) settings = string_set_new();
    circumstances_collect(all, FACT_INHERITED, settings);
    Words *values = words_new();
    FOR_EACH_KEY (setting, settings) {
        g_auto(GStrv) parts = g_strsplit(setting, "=", 2);
        const char *others = words_get(values, parts[0]);
        g_autofree char *joined =
            g_strconcat(others ? others : "", others ? " or " : "", parts[1], NULL);
        words_set(values, parts[0], joined);
    }
    return values;
}

static void add_difference(GArray *all, Fact fact, const char *setting, const char *before,
                           const char *now)
{
    if (g_strcmp0(before, now) == 0)
        return;
    Difference difference = {fact, g_intern_string(setting),
                             g_intern_string(before ? before : "unset"),
                             g_intern_string(now ? now : "unset")};
    g_array_append_val(all, difference);
}

GArray *circumstances_differences(const Circumstances *before, const Circumstances *now)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(Difference));
    for (Fact fact = 0; fact < FACT_INHERITED; fact++)
        add_difference(all, fact, NULL, circumstances_join(before, fact),
                       circumstances_join(now, fact));
    g_autoptr(Words) had = inherited_by(before);
    g_autoptr(Words) has = inherited_by(now);
    g_autoptr(Words) names = words_copy(had);
    words_merge(names, has);
    for (WordsIter word = {0}; words_next(names, &word);)
        add_difference(all, FACT_INHERITED, word.name, words_get(had, word.name),
                       words_get(has, word.name));
    return all;
}

const char *difference_describe(const Difference *difference)
{
    const char *what = difference->setting ? text_format("inherited %s", difference->setting)
                                           : fact_info[difference->fact].title;
    return text_format("%s: %s -> %s", what, *difference->before ? difference->before : "none",
                       difference->now);
}

/* P2P/IPC and P2P/CUMEM are one kind, as are NCCL's own NET/IB and a plugin's NET/IBext. */
static StringSet *kinds_of(const Circumstances *all, bool with_nvls)
{
    static const char *const families[] = {"P2P", "NET/IB", "NVLS"};
    StringSet *kinds = string_set_new();
    g_autoptr(StringSet) used = string_set_new();
    circumstances_collect(all, FACT_TRANSPORT, used);
    FOR_EACH_KEY (name, used) {
        const char *kind = strstr(name, "NET/") ? name : "";
        for (size_t i = 0; i < G_N_ELEMENTS(families) - !with_nvls; i++)
            kind = g_str_has_prefix(name, families[i]) ? families[i] : kind;
        string_set_add(kinds, kind);
    }
    const char *gpudirect = circumstances_join(all, FACT_GPUDIRECT);
    string_set_add(kinds, *gpudirect && !g_str_equal(gpudirect, "off") ? "GPUDirect" : "");
    return kinds;
}

/* Whether the run used anything that NCCL falls back to from that kind. */
static bool used_fallback(const Circumstances *all, const char *kind)
{
    bool used_network = circumstances_used(all, "NET/");
    if (g_str_equal(kind, "NVLS"))
        return circumstances_used(all, "");
    /* NVLS runs over NVLink, so where it was used, P2P was there to be had. */
    if (g_str_equal(kind, "P2P"))
        return circumstances_used(all, "SHM") || (used_network && !circumstances_used(all, "NVLS"));
    return used_network;
}

const char *circumstances_lost(const Circumstances *before, const Circumstances *now,
                               bool same_library, bool may_connect_less)
{
    g_autoptr(StringSet) had = kinds_of(before, same_library);
    g_autoptr(StringSet) has = kinds_of(now, same_library);
    g_autoptr(StringSet) lost = string_set_new();
    FOR_EACH_KEY (kind, had) {
        if (!g_tree_lookup_node(has, kind) && (!may_connect_less || used_fallback(now, kind)))
            string_set_add(lost, kind);
    }
    return string_set_join(lost, ", ");
}

const char *modelled_format(bool idles_kernels, bool aborts, bool by_parts, int described_sm,
                            int real_sm)
{
    g_autoptr(GString) text = g_string_new(idles_kernels ? IDLES_KERNELS : "");
    if (aborts)
        g_string_append(text, " " ABORTS);
    if (by_parts)
        g_string_append(text, " " BY_PARTS);
    if (described_sm != real_sm)
        g_string_append_printf(text, " sm%d%s" REAL_SM "%d", described_sm,
                               twin_tells_sm(described_sm, real_sm) ? TOLD_SM : "", real_sm);
    return g_intern_string(g_strchug(text->str));
}

void modelled_collect_caveats(const char *text, const char *machine, StringSet *caveats)
{
    static const char *const sentences[][2] = {
        {IDLES_KERNELS, "Where NVLS is on, or by parts, a kernel that does nothing ran in the "
                        "place of each of NCCL's, so results were not checked."},
        {LACKS_KERNELS, "Where NVLS is on, NCCL's kernels were not launched: results were not "
                        "checked, and captured graphs lack those kernels."},
        {ABORTS, "Where NCCL's kernels did not run and there are several nodes, each destroy was "
                 "an abort."},
        {BY_PARTS, "By parts, each communicator ran alone on the GPUs that one of its groups "
                   "spans, and the figures are sums."},
        {MODELLED_EXTENDED,
         "A group too large to run is extended by NCCL's own laws, with no figure for the host. A "
         "range, whose top is gated, ends where NCCL also connects the algorithms of smaller "
         "messages. The rest is measured."},
    };
    g_auto(GStrv) words = g_strsplit_set(text, ", ", -1);
    for (char **word = words; *word; word++) {
        for (size_t i = 0; i < G_N_ELEMENTS(sentences); i++) {
            if (g_str_equal(*word, sentences[i][0]))
                string_set_add(caveats, sentences[i][1]);
        }
        const char *real = g_str_has_prefix(*word, "sm") ? strstr(*word, REAL_SM) : NULL;
        if (!real)
            continue;
        const char *generation = text_format(
            "The GPU generation of %s, sm %ld, %s are those of the real GPU, sm %ld.", machine,
            strtol(*word + strlen("sm"), NULL, 10),
            strstr(*word, TOLD_SM) ? "is what NCCL was told, but kernel code and stack"
                                   : "is not modelled: kernel code, stack and NCCL's defaults",
            strtol(real + strlen(REAL_SM), NULL, 10));
        string_set_add(caveats, generation);
    }
}
