/* The driver, the GPUs, and what NVML can tell of a real context. */
#include "doctor/probe.h"

#include "base/text.h"
#include "sweep/cases/wave.h"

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
    int64_t bytes = list->gpus[0].total_bytes;
    found_ok(probe->diagnoses, "room",
             "at most %d ranks of a twin fit in the first GPU's %.0f MiB, less "
             "what their communicators take",
             (int)(bytes / ALLOWANCE_BYTES), in_mib(bytes));
}

static bool ask_more(Child *child, RequestKind kind)
{
    if (child->reply.status != STATUS_OK)
        return false;
    child_ask(child, &(Request){.kind = kind});
    return child->reply.status == STATUS_OK;
}

static void report_readings(Probe *probe, const Sample *sample)
{
    static const char advice[] =
        "Ranks that share a GPU get only `divided` readings, so give each its own. A container "
        "needs libnvidia-ml.so.1, and MPS must be off.";
    /* A GB10 has the processes' figures, and none for the device. */
    if (sample->nvml_device_bytes == UNKNOWN && sample->process_bytes == UNKNOWN)
        found_trouble(probe->diagnoses, HEALTH_NOTE, "NVML", advice, "it is missing, or fails");
    else if (sample->process_bytes == UNKNOWN)
        found_trouble(probe->diagnoses, HEALTH_NOTE, "NVML", advice,
                      "it does not show a process's own memory");
    else
        found_ok(probe->diagnoses, "NVML", "it shows each process's own memory");
    if (sample->gpu_processes != UNKNOWN && sample->gpu_processes > 1)
        found_trouble(probe->diagnoses, HEALTH_NOTE, "neighbours",
                      "Record baselines on an idle GPU; CUDA_VISIBLE_DEVICES chooses one.",
                      "other processes are using the first GPU");
}

static void probe_context(Probe *probe, const Gpu *gpu)
{
    Request request = {.kind = REQUEST_STEP, .ranks = 1, .ranks_on_gpu = 1, .gpu = *gpu};
    request.step.kind = STEP_CONTEXT;
    g_autoptr(Child) child = probe_ask(probe, &request);
    if (ask_more(child, REQUEST_FIND_SELF) && ask_more(child, REQUEST_SAMPLE)) {
        report_readings(probe, &child->reply.sample);
        return;
    }
    g_autofree char *cause = child_note(child);
    found_trouble(probe->diagnoses, HEALTH_FAILED, "context",
                  "See in `nvidia-smi` whether it is full, or taken in an exclusive compute mode.",
                  "cannot use the first GPU: %s", cause);
}

void probe_gpus(Probe *probe)
{
    g_autoptr(Child) child = probe_ask(probe, &(Request){.kind = REQUEST_GPUS});
    if (child->reply.status != STATUS_OK) {
        report_no_gpu(probe, child);
        return;
    }
    probe->has_gpu = true;
    report_driver(probe, child->reply.gpus.driver);
    report_gpus(probe, &child->reply.gpus);
    probe_context(probe, &child->reply.gpus.gpus[0]);
}
