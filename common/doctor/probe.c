#include "doctor/probe.h"

#include "config.h"
#include "measure/supervisor/child.h"
#include "measure/supervisor/environment.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

typedef struct {
    const char *nccl;
    int timeout_s;
    GPtrArray *diagnoses;
    int newest_cuda; /* the major version that the driver runs, or ANY */
    Version version; /* of the first NCCL that loads */
} Probe;

static void report_driver(Probe *probe, const char *driver)
{
    long branch = strtol(driver, NULL, 10);
    probe->newest_cuda = branch >= 580 ? 13 : branch >= 525 ? 12 : branch >= 450 ? 11 : ANY;
    /* With no NVML the worker knows only the driver's CUDA version, as "cuda12.4". */
    if (g_str_has_prefix(driver, "cuda"))
        probe->newest_cuda = (int)strtol(driver + strlen("cuda"), NULL, 10);
    const char *runs =
        text_format(", which runs libraries for CUDA %d and earlier", probe->newest_cuda);
    found_ok(probe->diagnoses, "driver", "%s%s", driver, probe->newest_cuda == ANY ? "" : runs);
}

static void report_no_gpu(Probe *probe, const char *cause)
{
    g_autofree char *module = NULL;
    g_file_get_contents("/proc/driver/nvidia/version", &module, NULL, NULL);
    const char *advice = "Run on a GPU node, in a job or a container that was given its GPUs. "
                         "`nvidia-smi` must work there.";
    if (strstr(cause, "too old"))
        advice = "-Dtoolkit=DIR names the toolkit to build with.";
    if (IS_WHEEL && strstr(cause, "libcudart"))
        advice = "Install " LAUNCHER_PACKAGE ", which brings the CUDA runtime.";
    found_trouble(probe->diagnoses, HEALTH_FAILED, "GPUs", advice, "%s\n%.*s", cause,
                  module ? (int)strcspn(module, "\n") : 0, module ? module : "");
}

static void probe_gpus(Probe *probe)
{
    Reply reply;
    g_autoptr(GError) error = NULL;
    Child *asked = child_start_asking(&(Request){.kind = REQUEST_GPUS}, probe->timeout_s);
    if (!child_answer(asked, &reply, &error)) {
        report_no_gpu(probe, error->message);
        return;
    }
    const GpuList *list = &reply.gpus;
    report_driver(probe, list->driver);
    g_autoptr(StringSet) models = string_set_new();
    for (int i = 0; i < list->count; i++)
        string_set_add(models, list->gpus[i].name);
    found_ok(probe->diagnoses, "GPUs", "%d x %s", list->count, string_set_join(models, " or "));
}

/* Of the libraries that an item stands for, a worker loads the first. */
static void try_item(Probe *probe, const Product *product, const char *item, const char *origin,
                     const char *advice)
{
    g_autoptr(GPtrArray) libraries = owning_array_new();
    g_autoptr(GError) error = NULL;
    if (!library_locate(item, (Wheels){product, ANY}, libraries, NULL, &error) ||
        !child_identify(libraries->pdata[0], probe->timeout_s, &error)) {
        found_trouble(probe->diagnoses, HEALTH_NOTE, product->title, advice, "%s: %s", origin,
                      error->message);
        return;
    }
    const Library *library = libraries->pdata[0];
    found_ok(probe->diagnoses, product->title, "%s: %s (%s), %s", origin,
             version_format(library->version), library->build, library->path);
    if (product == &nccl_product && !diagnoses_find(probe->diagnoses, HEALTH_OK, TOPIC_TRIAL)) {
        found_ok(probe->diagnoses, TOPIC_TRIAL, "%s", item);
        probe->version = library->version;
    }
}

static void try_newest_cached(Probe *probe, Wheels wheels)
{
    g_autoptr(GArray) cached = cache_releases(wheels);
    if (!cached->len)
        return;
    const char *newest = version_format(g_array_index(cached, Version, cached->len - 1));
    const char *item = text_format("%s+cu%d", newest, wheels.cuda);
    const char *origin = text_format("newest of %u cached for CUDA %d", cached->len, wheels.cuda);
    if (probe->newest_cuda != ANY && wheels.cuda > probe->newest_cuda) {
        const char *advice = text_format("Update the driver, or fetch and measure with --cuda %d.",
                                         probe->newest_cuda);
        found_trouble(probe->diagnoses, HEALTH_NOTE, wheels.product->title, advice,
                      "the driver is too old for the wheels cached for CUDA %d", wheels.cuda);
        return;
    }
    try_item(probe, wheels.product, item, origin, "Remove its folder, and fetch it again.");
}

static void try_product(Probe *probe, const Product *product)
{
    const char *advice = text_format("Give --%s a virtualenv, or a release from `%s latest`.",
                                     product->name, product->fetch_command);
    try_item(probe, product, "system", "system", advice);
    for (int i = 0; i < CUDA_FLAVOURS; i++)
        try_newest_cached(probe, (Wheels){product, cuda_flavours[i]});
}

/* Those that can be measured: the system's, and the newest of each flavour in the cache. */
static void probe_libraries(Probe *probe)
{
    if (probe->nccl)
        try_item(probe, &nccl_product, probe->nccl, "--nccl", "");
    else
        try_product(probe, &nccl_product);
    if (!diagnoses_find(probe->diagnoses, HEALTH_OK, TOPIC_TRIAL))
        found_trouble(probe->diagnoses, HEALTH_FAILED, "NCCL",
                      "Run `ncclmem fetch latest`, with a cache that every node shares, or name a "
                      "library with --nccl.",
                      "there is none to measure");
    try_product(probe, &nvshmem_product);
}

static void check_locked_memory(Probe *probe)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_MEMLOCK, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return;
    found_trouble(probe->diagnoses, HEALTH_NOTE, "memlock",
                  "HCAs need locked memory: set `ulimit -l unlimited` for the job.",
                  "a task may lock only %s", format_size((int64_t)limit.rlim_cur));
}

static void probe_hcas(Probe *probe)
{
    g_autoptr(GArray) hcas = hcas_discover_here();
    if (!hcas->len) {
        found_trouble(probe->diagnoses, HEALTH_NOTE, TOPIC_HCAS,
                      "--fabric emulated-ib needs none. `ibstat` shows ports that are down.",
                      "no InfiniBand or RoCE port is active");
        return;
    }
    g_autoptr(GString) ports = g_string_new(NULL);
    for (guint i = 0; i < hcas->len; i++) {
        const Hca *hca = &g_array_index(hcas, Hca, i);
        g_string_append_printf(ports, "%s%s:%d (%s %g)", i % 4 ? ", " : "\n", hca->name, hca->port,
                               hca->is_roce ? "RoCE" : "IB", hca->rate_gbps);
    }
    found_ok(probe->diagnoses, TOPIC_HCAS, "%u active port%s, with rates in Gb/s:%s", hcas->len,
             plural(hcas->len), ports->str);
    check_locked_memory(probe);
}

/* Those that nobody asked for. */
static void probe_settings(Probe *probe)
{
    g_autoptr(Words) environment = environment_base();
    g_autoptr(Words) origins = words_new();
    g_autoptr(Words) settings = environment_seen(&probe->version, environment, origins);

    g_autoptr(GString) list = g_string_new(NULL);
    for (WordsIter word = {0}; words_next(settings, &word);) {
        g_string_append_printf(list, "%s=%s", word.name, word.value);
        if (!words_has(environment, word.name))
            g_string_append_printf(list, " (%s)", words_get(origins, word.name));
        g_string_append_c(list, '\n');
    }
    if (list->len)
        found_trouble(probe->diagnoses, HEALTH_NOTE, "settings",
                      "Every case inherits these. --env NAME=VALUE overrides one.", "%s",
                      list->str);
    else
        found_ok(probe->diagnoses, "settings", "none from the environment or an nccl.conf");
}

GPtrArray *probe_node(const char *nccl, int timeout_s)
{
    Probe probe = {nccl, timeout_s, owning_array_new(), .newest_cuda = ANY};
    probe_gpus(&probe);
    probe_libraries(&probe);
    probe_hcas(&probe);
    probe_settings(&probe);
    return probe.diagnoses;
}
