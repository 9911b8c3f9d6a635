/* The driver and the GPUs. */
#include "doctor/probe.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* The first driver branch of each major version of CUDA. */
static const struct {
    int branch, cuda;
} first_drivers[] = {{580, 13}, {525, 12}, {450, 11}};

static void report_driver(Probe *probe, const char *driver)
{
    /* With no NVML the worker knows only the driver's CUDA version, as "cuda12.4". */
    if (g_str_has_prefix(driver, "cuda"))
        probe->newest_cuda = (int)strtol(driver + strlen("cuda"), NULL, 10);
    for (size_t i = 0; i < G_N_ELEMENTS(first_drivers) && probe->newest_cuda == ANY; i++) {
        if (strtol(driver, NULL, 10) >= first_drivers[i].branch)
            probe->newest_cuda = first_drivers[i].cuda;
    }
    if (probe->newest_cuda == ANY)
        found_ok(probe->diagnoses, "driver", "%s", driver);
    else
        found_ok(probe->diagnoses, "driver", "%s, which runs libraries for CUDA %d and earlier",
                 driver, probe->newest_cuda);
}

static void report_no_gpu(Probe *probe, const Child *child)
{
    g_autofree char *cause = child_note(child);
    g_autofree char *module = NULL;
    g_file_get_contents("/proc/driver/nvidia/version", &module, NULL, NULL);
    const char *advice = "Run on a GPU node, in a job or a container that was given its GPUs. "
                         "`nvidia-smi` must work there.";
    if (strstr(cause, "too old"))
        advice = "-Dtoolkit=DIR names the toolkit to build with.";
    found_trouble(probe->diagnoses, HEALTH_FAILED, "GPUs", advice, "%s\n%.*s", cause,
                  module ? (int)strcspn(module, "\n") : 0, module ? module : "");
}

static void report_gpus(Probe *probe, const GpuList *list)
{
    g_autoptr(StringSet) models = string_set_new();
    for (int i = 0; i < list->count; i++)
        string_set_add(models, list->gpus[i].name);
    g_autofree char *names = string_set_join(models, " or ");
    found_ok(probe->diagnoses, "GPUs", "%d x %s", list->count, names);
}

void probe_gpus(Probe *probe)
{
    g_autoptr(Child) child = child_start_asking(&(Request){.kind = REQUEST_GPUS}, probe->timeout_s);
    child_wait(child);
    if (child->reply.status != STATUS_OK) {
        report_no_gpu(probe, child);
        return;
    }
    report_driver(probe, child->reply.gpus.driver);
    report_gpus(probe, &child->reply.gpus);
}
