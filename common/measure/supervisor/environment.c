#include "measure/supervisor/environment.h"

#include "measure/fabrics/emulated_node.h"
#include "measure/supervisor/launcher.h"
#include "measure/supervisor/nccl_conf.h"
#include "measure/supervisor/nccl_log.h"
#include "measure/worker/protocol.h"
#include "model/emulation.h"

Words *environment_base(void)
{
    Words *environment = words_new();
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++) {
        if (!launcher_owns_variable(*name))
            words_set(environment, *name, g_getenv(*name));
    }
    return environment;
}

static void set_emulation(Words *settings, const Case *item, const Placement *placement)
{
    g_autofree char *node = g_strdup_printf("%d", placement->rank);
    words_set(settings, EMULATION_FABRIC, placement->token);
    words_set(settings, EMULATION_NODE, node);
    words_set(settings, EMULATION_LINK_RATE, words_get(item->params, "link_rate"));
    words_set(settings, EMULATION_GPUDIRECT, words_get(item->params, "gpudirect"));
    words_set(settings, "NCCL_TOPO_FILE", "/proc/self/fd/" G_STRINGIFY(WORKER_TOPOLOGY_FD));
    words_set(settings, "NCCL_NET", "IB");
    words_set(settings, "NCCL_NET_PLUGIN", "none");
    words_set(settings, "NCCL_IB_DISABLE", "0");
    words_set(settings, "NCCL_IBVERBS_LIB", EMULATION_LIBRARY);
    /* GPU-initiated networking needs a real mlx5, and 2.28 dies in init looking for one. */
    words_set(settings, "NCCL_GIN_TYPE", "0");
}

static void set_hcas(Words *settings, const Case *item, const Placement *placement)
{
    if (words_has(item->params, "hca_list")) {
        words_set(settings, "NCCL_IB_HCA", words_get(item->params, "hca_list"));
    } else if (item->fabric == FABRIC_EMULATED_IB) {
        g_autofree char *selector = emulated_node_selector((int)case_number(item, "hcas"));
        words_set(settings, "NCCL_IB_HCA", selector);
    } else if (words_has(item->params, "hcas")) {
        words_set(settings, "NCCL_IB_HCA", placement->hca_selector);
    }
}

/* The settings that make the fabric what it is. Nothing may override them. */
static Words *fabric_settings(const Case *item, const Placement *placement)
{
    Words *settings = words_new();
    if (item->fabric != FABRIC_NATIVE) {
        g_autofree char *host = g_strdup_printf("ncclmem-node-%d", placement->rank);
        words_set(settings, "NCCL_HOSTID", host);
        words_set(settings, "NCCL_MNNVL_ENABLE", "0"); /* it would join the nodes again */
    } else if (placement->layout.most_on_a_gpu > 1 && !item->nvshmem) {
        words_set(settings, "NCCL_MULTI_RANK_GPU_ENABLE", "1");
        words_set(settings, "NCCL_NVLS_ENABLE", "0");
    }
    if (item->fabric == FABRIC_SOCKET) {
        words_set(settings, "NCCL_NET", "Socket");
        words_set(settings, "NCCL_NET_PLUGIN", "none");
    } else if (item->fabric == FABRIC_EMULATED_IB) {
        set_emulation(settings, item, placement);
    }
    set_hcas(settings, item, placement);
    return settings;
}

/* We read NCCL's log, so a user's wishes for it can add to ours but not replace them. */
static Words *log_settings(Words *environment)
{
    Words *settings = words_new();
    const char *more = words_get(environment, "NCCL_DEBUG_SUBSYS");
    bool adds = more && *more && *more != '^';
    g_autofree char *subsystems = g_strconcat(NCCL_LOG_SUBSYSTEMS, adds ? "," : NULL, more, NULL);
    bool traces = g_strcmp0(words_get(environment, "NCCL_DEBUG"), "TRACE") == 0;
    words_set(settings, "NCCL_DEBUG", traces ? "TRACE" : "INFO");
    words_set(settings, "NCCL_DEBUG_SUBSYS", subsystems);
    words_set(settings, "NCCL_DEBUG_FILE", "/dev/stdout");
    return settings;
}

static const Version *nccl_of(const Case *item)
{
    return item->nccl ? &item->nccl->version : NULL;
}

static void read_conf(const Version *nccl, Words *environment, Words *conf, Words *origins)
{
    g_auto(GStrv) paths = nccl ? nccl_conf_paths(*nccl, environment) : g_new0(char *, 1);
    nccl_conf_read((const char *const *)paths, conf, origins);
}

static bool check_setting(const Case *item, const WordsIter *word, Words *fabric, Words *origins,
                          GError **error)
{
    bool silences = g_str_equal(word->name, "NCCL_DEBUG") && g_strcmp0(word->value, "INFO") != 0 &&
                    g_strcmp0(word->value, "TRACE") != 0;
    if (silences || g_str_equal(word->name, "NCCL_DEBUG_FILE"))
        return fail(error, EXIT_BAD_INPUT,
                    "--env %s: ncclmem needs NCCL's log, at INFO; use --log-dir to keep it",
                    word->name);
    if (words_has(fabric, word->name) && g_strcmp0(word->value, words_get(fabric, word->name)) != 0)
        return fail(error, EXIT_BAD_INPUT, "--env %s: the %s fabric sets this itself%s", word->name,
                    fabric_names[item->fabric],
                    g_str_equal(word->name, "NCCL_IB_HCA") ? "; use --hca-list" : "");
    if (!word->value && words_has(origins, word->name))
        return fail(error, EXIT_BAD_INPUT,
                    "--env %s cannot unset it, because %s would set it again; remove that line, or "
                    "give a value",
                    word->name, words_get(origins, word->name));
    return true;
}

bool environment_check(const Case *item, const Layout *layout, GError **error)
{
    Placement anywhere = {.layout = *layout, .hca_selector = "", .token = ""};
    g_autoptr(Words) fabric = fabric_settings(item, &anywhere);
    g_autoptr(Words) environment = environment_base();
    g_autoptr(Words) conf = words_new();
    g_autoptr(Words) origins = words_new();
    words_merge(environment, item->env);
    read_conf(nccl_of(item), environment, conf, origins);
    for (WordsIter word = {0}; words_next(item->env, &word);) {
        if (!check_setting(item, &word, fabric, origins, error))
            return false;
    }
    return true;
}

Words *environment_seen(const Version *nccl, Words *environment, Words *origins)
{
    g_autoptr(Words) all = words_new();
    read_conf(nccl, environment, all, origins);
    words_merge(all, environment);
    Words *seen = words_new();
    for (WordsIter word = {0}; words_next(all, &word);) {
        if (g_str_has_prefix(word.name, "NCCL_") || g_str_has_prefix(word.name, "NVSHMEM_") ||
            g_str_has_prefix(word.name, "CUDA_"))
            words_set(seen, word.name, word.value);
    }
    return seen;
}

static void prepend(Words *environment, const char *name, const char *entry)
{
    const char *old = words_get(environment, name);
    g_autofree char *value = g_strconcat(entry, old && *old ? ":" : NULL, old, NULL);
    words_set(environment, name, value);
}

Words *environment_for_case(const Case *item, const Placement *placement, char **inherited)
{
    Words *environment = environment_base();
    words_merge(environment, item->env);
    g_autoptr(Words) imposed = fabric_settings(item, placement);
    g_autoptr(Words) log = log_settings(environment);
    words_merge(imposed, log);
    g_autoptr(Words) origins = words_new();
    g_autoptr(Words) others = environment_seen(nccl_of(item), environment, origins);
    words_remove(others, item->env);
    words_remove(others, imposed);
    *inherited = words_format(others);
    words_merge(environment, imposed);

    /* Loopback is on every machine, and alike on all: NCCL gives each interface its own channels.
     */
    if (item->fabric != FABRIC_NATIVE && placement->layout.nodes == 1 &&
        !words_has(others, "NCCL_SOCKET_IFNAME") && !words_has(item->env, "NCCL_SOCKET_IFNAME"))
        words_set(environment, "NCCL_SOCKET_IFNAME", "lo");
    if (item->fabric == FABRIC_EMULATED_IB) {
        /* By name, because LD_PRELOAD cannot hold a path with a space in it. */
        prepend(environment, "LD_LIBRARY_PATH", placement->emulation_dir);
        prepend(environment, "LD_PRELOAD", EMULATION_LIBRARY);
    }
    return environment;
}

GStrv environment_to_strv(Words *environment)
{
    GPtrArray *entries = g_ptr_array_new();
    for (WordsIter word = {0}; words_next(environment, &word);) {
        if (word.value)
            g_ptr_array_add(entries, g_strconcat(word.name, "=", word.value, NULL));
    }
    g_ptr_array_add(entries, NULL);
    return (GStrv)g_ptr_array_free(entries, FALSE);
}
