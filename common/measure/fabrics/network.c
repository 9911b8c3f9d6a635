/* What NCCL takes for nodes, what joins those, and the check that it used HCAs. */
#include "measure/fabrics/staging.h"

#include <string.h>

void stage_node(const CaseRun *case_run, int number, Staging *staging)
{
    words_set(staging->imposed, "NCCL_HOSTID", text_format("ncclmem-node-%d", number));
    words_set(staging->imposed, "NCCL_MNNVL_ENABLE", "0"); /* it would join the nodes again */
    /* Loopback is alike on every machine, and NCCL gives each interface its own channels. */
    if (case_run->layout.nodes == 1)
        words_set(staging->defaults, "NCCL_SOCKET_IFNAME", "lo");
}

void stage_sockets(Staging *staging)
{
    words_set(staging->imposed, "NCCL_NET", "Socket");
    words_set(staging->imposed, "NCCL_NET_PLUGIN", "none");
}

void stage_real_hcas(const CaseRun *case_run, Staging *staging)
{
    const Case *item = case_run->item;
    if (words_has(item->params, "hca_list")) {
        words_set(staging->imposed, "NCCL_IB_HCA", words_get(item->params, "hca_list"));
    } else if (words_has(item->params, "hcas")) {
        g_autofree char *selector =
            node_select_hcas(case_run->node, case_run->site, (int)case_number(item, "hcas"));
        words_set(staging->imposed, "NCCL_IB_HCA", selector);
    }
    /* Where NVLink joins the nodes, as in a GB200 NVL72, NCCL would use no HCA at all. */
    if (words_has(staging->imposed, "NCCL_IB_HCA"))
        words_set(staging->defaults, "NCCL_MNNVL_ENABLE", "0");
}

const char *find_unused_hcas(const CaseRun *case_run, const Attempt *attempt, int rank)
{
    const Seat *seats = case_run->site->seats;
    const Seat *seat = &seats[rank];
    const Facts *usage = &((const RankRun *)attempt->pdata[rank])->facts;
    if (strstr(usage->transport, "NET/Socket"))
        return text_format(
            "NCCL fell back to sockets: %s has %d usable HCA%s. Check that NCCL_IB_HCA and "
            "--hca-list name one, that libibverbs is installed, that /dev/infiniband can be "
            "opened, and that neither NCCL_IB_DISABLE nor NCCL_NET is set; --fabric emulated-ib "
            "needs no HCA",
            seat->view.host, seat->view.hcas, plural(seat->view.hcas));
    /* NCCL gives only some of a node's ranks a network connection, so one of them is enough. */
    for (guint other = 0; other < attempt->len; other++) {
        if (seats[other].view.node == seat->view.node &&
            *((const RankRun *)attempt->pdata[other])->facts.hcas)
            return NULL;
    }
    bool stays_inside =
        fabrics[case_run->item->fabric].node == NODE_IS_MACHINE && case_run->layout.nodes == 1;
    return text_format("NCCL used no HCA on %s (transports: %s)%s", seat->view.host,
                       *usage->transport ? usage->transport : "none",
                       stays_inside                        ? "; on one node, use --fabric ib"
                       : strstr(usage->transport, "MNNVL") ? "; add --env NCCL_MNNVL_ENABLE=0"
                                                           : "");
}
