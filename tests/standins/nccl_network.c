/*
 * The stand-in NCCL's choice of transport, logged in the real one's words. It finds HCAs through a
 * preloaded verbs library, or else under HWLOC_FSROOT, and gives each two channels.
 */
#include "nccl.h"

#include "model/emulation.h"
#include "sensors/symbols.h"

#include <dirent.h>
#include <infiniband/verbs.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#define MAX_HCAS 32

typedef struct {
    int count;
    char names[MAX_HCAS][256];
} Hcas;

/* Names are prefixes, unless the list starts with "=". */
static bool is_selected(const char *name)
{
    const char *list = standin_text("NCCL_IB_HCA", "");
    bool exact = *list == '=';
    list += exact;
    bool selected = !*list;
    while (*list) {
        size_t length = strcspn(list, ":,");
        selected |= strncmp(name, list, length) == 0 && (!exact || !name[length]);
        list += strcspn(list, ",");
        list += *list == ',';
    }
    return selected;
}

static void offer(Hcas *hcas, const char *name)
{
    if (is_selected(name) && !standin_number("NCCL_IB_DISABLE", 0))
        snprintf(hcas->names[hcas->count++], sizeof *hcas->names, "%s", name);
}

static void find_hcas(Hcas *hcas)
{
    struct ibv_device **(*list_devices)(int *) = NULL;
    if (symbol_bind(RTLD_DEFAULT, "ibv_get_device_list", &list_devices)) {
        struct ibv_device **devices = list_devices(NULL);
        for (struct ibv_device **device = devices; device && *device; device++)
            offer(hcas, (*device)->name);
        free(devices);
        return;
    }
    char path[4096];
    snprintf(path, sizeof path, "%s/sys/class/infiniband", standin_text("HWLOC_FSROOT", "/none"));
    DIR *dir = opendir(path);
    for (const struct dirent *entry = NULL; dir && (entry = readdir(dir));) {
        if (entry->d_name[0] != '.')
            offer(hcas, entry->d_name);
    }
    if (dir)
        closedir(dir);
}

static int use_hcas(const Hcas *hcas, bool crosses_nodes)
{
    printf("host:1:1 [0] NCCL INFO NET/IB : Using");
    for (int i = 0; i < hcas->count; i++)
        printf(" [%d]%s:1/IB", i, hcas->names[i]);
    printf(" ; OOB lo:127.0.0.1<0>\n");
    LOG("INFO", "Using network IB");

    const char *astray = standin_text("STANDIN_ASTRAY", "");
    bool gpudirect =
        access("/sys/kernel/mm/memory_peers/nv_mem/version", F_OK) == 0 &&
        strcmp(astray, "no-gpudirect") != 0 &&
        (strcmp(astray, "no-gpudirect-on-gpu-1") != 0 || standin_number(TWIN_GPU, 0) != 1);
    int most = (int)standin_number("STANDIN_MOST_HCAS", MAX_HCAS);
    int used = hcas->count < most ? hcas->count : most;
    for (int i = 0; crosses_nodes && i < used; i++)
        LOG("INFO", "Channel %02d/0 : 0[0] -> 1[0] [send] via NET/IB/%d%s", i, i,
            gpudirect ? "/GDRDMA" : "");
    return used;
}

int network_connect(NcclComm *comm, bool crosses_nodes)
{
    const char *required = standin_text("NCCL_NET", "");
    Hcas hcas = {0};
    if (strcmp(required, "Socket") != 0)
        find_hcas(&hcas);
    comm->channels = 2;
    if (hcas.count) {
        comm->channels *= use_hcas(&hcas, crosses_nodes);
    } else if (strcmp(required, "IB") == 0) {
        LOG("INFO", "NET/IB : No device found.");
        LOG("WARN", "Failed to initialize any NET plugin");
        return NCCL_INVALID_USAGE;
    } else {
        LOG("INFO", "Using network Socket");
        if (crosses_nodes)
            LOG("INFO", "Channel 00/0 : 0[0] -> 1[0] [send] via NET/Socket/0");
    }
    if (!crosses_nodes && comm->ranks > 1 && !machine_is_described())
        LOG("INFO", "Channel 00/0 : 0[0] -> 1[1] via P2P/CUMEM/read");
    comm->channels = (int)MAX(MIN(comm->channels, standin_number("NCCL_MAX_CTAS", MAX_OWNED)),
                              standin_number("NCCL_MIN_NCHANNELS", 0));
    LOG("INFO", "%d coll channels, 0 nvls channels, 2 p2p channels", comm->channels);
    return NCCL_SUCCESS;
}
