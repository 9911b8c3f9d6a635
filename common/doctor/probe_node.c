/* What else on a node decides NCCL's costs: its HCAs, and settings that nobody asked for. */
#include "doctor/probe.h"

#include "base/text.h"
#include "measure/supervisor/environment.h"
#include "sweep/site/hca.h"

#include <sys/resource.h>

static void check_locked_memory(Probe *probe)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_MEMLOCK, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return;
    g_autofree char *size = format_size((int64_t)limit.rlim_cur);
    found_trouble(probe->diagnoses, HEALTH_NOTE, "memlock",
                  "HCAs need locked memory: set `ulimit -l unlimited` for the job.",
                  "a task may lock only %s", size);
}

void probe_hcas(Probe *probe)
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

void probe_settings(Probe *probe)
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
