#include "sensors/cupti.h"

#include "sensors/symbols.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* Looks where a toolkit or a set of wheels keeps CUPTI, seen from the file that has `symbol`. */
static void *open_near(const void *symbol, const char *soname)
{
    static const char *const places[] = {".", "../extras/CUPTI/lib64",
                                         "../../../extras/CUPTI/lib64", "../../cuda_cupti/lib",
                                         "../../cu13/lib"};
    Dl_info info;
    const char *slash = symbol && dladdr(symbol, &info) ? strrchr(info.dli_fname, '/') : NULL;
    void *library = NULL;
    for (size_t i = 0; slash && !library && i < sizeof places / sizeof *places; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%.*s/%s/%s", (int)(slash - info.dli_fname), info.dli_fname,
                 places[i], soname);
        library = dlopen(path, RTLD_NOW);
    }
    return library;
}

static void *open_version(int major, const void *neighbour)
{
    char soname[32];
    snprintf(soname, sizeof soname, "libcupti.so.%d", major);
    void *library = dlopen(soname, RTLD_NOW);
    if (!library)
        library = open_near(dlsym(RTLD_DEFAULT, "cudaMemGetInfo"), soname);
    return library ? library : open_near(neighbour, soname);
}

static void *open_cupti(const void *neighbour, int cuda, Problem *problem)
{
    const char *chosen = getenv("NCCLMEM_CUPTI");
    if (chosen && *chosen) {
        void *library = dlopen(chosen, RTLD_NOW);
        if (!library)
            (void)problem_set(problem, "NCCLMEM_CUPTI: %s", dlerror());
        return library;
    }
    const int majors[] = {cuda, cuda + 1, cuda - 1};
    void *library = NULL;
    for (size_t i = 0; !library && i < sizeof majors / sizeof *majors; i++)
        library = open_version(majors[i], neighbour);
    if (!library)
        (void)problem_set(problem,
                          "CUPTI was not found; set NCCLMEM_CUPTI to libcupti.so.%d, from the CUDA "
                          "toolkit or from pip's nvidia-cuda-cupti%s",
                          cuda, cuda == 12 ? "-cu12" : "");
    return library;
}

bool cupti_subscribe(CuptiCallback *callback, const void *neighbour, int cuda, Problem *problem)
{
    int (*subscribe)(void **subscriber, CuptiCallback *callback, void *user) = NULL;
    int (*enable_domain)(uint32_t enable, void *subscriber, int domain) = NULL;
    int (*enable_one)(uint32_t enable, void *subscriber, int domain, uint32_t id) = NULL;
    void *library = open_cupti(neighbour, cuda, problem);
    if (!library)
        return false;
    if (!symbol_bind(library, "cuptiSubscribe", &subscribe) ||
        !symbol_bind(library, "cuptiEnableDomain", &enable_domain) ||
        !symbol_bind(library, "cuptiEnableCallback", &enable_one))
        return problem_set(problem, "this is not CUPTI: %s", dlerror());

    void *subscriber = NULL;
    int result = subscribe(&subscriber, callback, NULL);
    if (!result)
        result = enable_domain(1, subscriber, CUPTI_DRIVER_DOMAIN);
    if (!result)
        result = enable_one(1, subscriber, CUPTI_RESOURCE_DOMAIN, CUPTI_MODULE_LOADED);
    return !result ||
           problem_set(problem,
                       "CUPTI refused with error %d; another profiler may be attached, or "
                       "it may not suit this driver (NCCLMEM_CUPTI names another)",
                       result);
}
