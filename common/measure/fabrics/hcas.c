/* The choice of real HCAs, and the check that NCCL used some. */
#include "measure/fabrics/hooks.h"

#include <string.h>

void stage_real_hcas(const Placement *placement, Staging *staging)
{
    const Case *item = placement->item;
    if (words_has(item->params, "hca_list")) {
        words_set(staging->imposed, "NCCL_IB_HCA", words_get(item->params, "hca_list"));
    } else if (words_has(item->params, "hcas")) {
        g_autofree char *selector =
            node_select_hcas(placement->node, placement->site, (int)case_number(item, "hcas"));
        words_set(staging->imposed, "NCCL_IB_HCA", selector);
    }
    /* Where NVLink joins the nodes, as in a GB200 NVL72, NCCL would use no HCA at all. */
    if (words_has(staging->imposed, "NCCL_IB_HCA"))
        words_set(staging->defaults, "NCCL_MNNVL_ENABLE", "0");
}

static char *why_sockets(const Case *item, const Seat *seat)
{
    const char *list = words_get(item->params, "hca_list");
    if (seat->view.hcas == 0)
        return g_strdup_printf(
            "%s has no active HCA that NCCL_IB_HCA allows (--fabric emulated-ib needs none)",
            seat->view.host);
    if (list)
        return g_strdup_printf("NCCL_IB_HCA=%s may match no active port on %s", list,
                               seat->view.host);
    return g_strdup("check that libibverbs is installed, that /dev/infiniband can be opened, and "
                    "that neither NCCL_IB_DISABLE nor NCCL_NET is set");
}

char *find_unused_hcas(const Placement *placement, const Attempt *attempt)
{
    const Seat *seats = placement->site->seats;
    const Seat *seat = &seats[placement->rank];
    const Usage *usage = &((const RankRun *)attempt->pdata[placement->rank])->usage;
    if (strstr(usage->transport, "NET/Socket")) {
        g_autofree char *why = why_sockets(placement->item, seat);
        return g_strdup_printf("NCCL fell back to sockets: %s", why);
    }
    /* NCCL gives only some of a node's ranks a network connection, so one of them is enough. */
    for (guint rank = 0; rank < attempt->len; rank++) {
        if (seats[rank].view.node == seat->view.node &&
            *((const RankRun *)attempt->pdata[rank])->usage.hcas)
            return NULL;
    }
    bool stays_inside =
        fabrics[placement->item->fabric].node == NODE_IS_MACHINE && placement->layout.nodes == 1;
    return g_strdup_printf("NCCL used no HCA on %s (transports: %s)%s", seat->view.host,
                           *usage->transport ? usage->transport : "none",
                           stays_inside                        ? "; on one node, use --fabric ib"
                           : strstr(usage->transport, "MNNVL") ? "; add --env NCCL_MNNVL_ENABLE=0"
                                                               : "");
}
