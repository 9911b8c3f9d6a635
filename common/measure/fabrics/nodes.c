/* Makes NCCL take ranks for nodes of their own, and joins those by TCP. */
#include "measure/fabrics/hooks.h"

void stage_node(const Placement *placement, int number, Staging *staging)
{
    g_autofree char *host = g_strdup_printf("ncclmem-node-%d", number);
    words_set(staging->imposed, "NCCL_HOSTID", host);
    words_set(staging->imposed, "NCCL_MNNVL_ENABLE", "0"); /* it would join the nodes again */
    /* Loopback is alike on every machine, and NCCL gives each interface its own channels. */
    if (placement->layout.nodes == 1)
        words_set(staging->defaults, "NCCL_SOCKET_IFNAME", "lo");
}

void stage_sockets(Staging *staging)
{
    words_set(staging->imposed, "NCCL_NET", "Socket");
    words_set(staging->imposed, "NCCL_NET_PLUGIN", "none");
}
