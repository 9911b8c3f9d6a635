/* Reliably connected queue pairs: their states, their work requests and their completions. */
#include "hca.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <unistd.h>

#define FIRST_QP_NUM 0x100

/* How long a write with immediate waits for a receive to be posted. */
#define RNR_NAP_US 1000
#define RNR_TRIES 2000

typedef struct Qp {
    struct ibv_qp verbs;
    struct ibv_qp_init_attr created;
    unsigned access;
    uint16_t peer_lid;
    uint32_t peer_qp_num;
    LIST_ENTRY(Qp) link;
    uint32_t first_receive, receives;
    uint64_t receive_ids[];
} Qp;

/* The lock guards the list and every queue pair's state, and is never held across a transfer. */
static struct {
    pthread_mutex_t lock;
    LIST_HEAD(, Qp) all;
    uint32_t created;
} pairs = {.lock = PTHREAD_MUTEX_INITIALIZER};

EXPORT struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *qp_init_attr)
{
    if (qp_init_attr->qp_type != IBV_QPT_RC || qp_init_attr->srq) {
        errno = EOPNOTSUPP;
        return NULL;
    }
    Qp *pair = calloc(1, sizeof *pair + qp_init_attr->cap.max_recv_wr * sizeof *pair->receive_ids);
    if (!pair)
        return NULL;
    pair->created = *qp_init_attr;
    pthread_mutex_lock(&pairs.lock);
    pair->verbs = (struct ibv_qp){.context = pd->context,
                                  .qp_context = qp_init_attr->qp_context,
                                  .pd = pd,
                                  .send_cq = qp_init_attr->send_cq,
                                  .recv_cq = qp_init_attr->recv_cq,
                                  .qp_num = FIRST_QP_NUM + pairs.created++,
                                  .state = IBV_QPS_RESET,
                                  .qp_type = IBV_QPT_RC};
    LIST_INSERT_HEAD(&pairs.all, pair, link);
    pthread_mutex_unlock(&pairs.lock);
    return &pair->verbs;
}

EXPORT int ibv_destroy_qp(struct ibv_qp *qp)
{
    pthread_mutex_lock(&pairs.lock);
    LIST_REMOVE((Qp *)qp, link);
    pthread_mutex_unlock(&pairs.lock);
    free(qp);
    return 0;
}

/* Completes the oldest posted receive. */
static void complete_receive(Qp *pair, struct ibv_wc completion)
{
    completion.wr_id = pair->receive_ids[pair->first_receive];
    completion.qp_num = pair->verbs.qp_num;
    pair->first_receive = (pair->first_receive + 1) % pair->created.cap.max_recv_wr;
    pair->receives--;
    cq_push(pair->verbs.recv_cq, &completion);
}

static void enter_state(Qp *pair, enum ibv_qp_state state)
{
    pair->verbs.state = state;
    while (state == IBV_QPS_ERR && pair->receives)
        complete_receive(pair, (struct ibv_wc){.status = IBV_WC_WR_FLUSH_ERR});
    if (state == IBV_QPS_RESET)
        pair->receives = 0;
}

static bool may_move(enum ibv_qp_state from, enum ibv_qp_state to, int mask)
{
    const int destination = IBV_QP_AV | IBV_QP_DEST_QPN;
    if (to == IBV_QPS_RTR)
        return from == IBV_QPS_INIT && (mask & destination) == destination;
    return to == IBV_QPS_RESET || to == IBV_QPS_ERR ||
           (to <= IBV_QPS_RTS && (to == from || to == from + 1));
}

EXPORT int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int attr_mask)
{
    Qp *pair = (Qp *)qp;
    pthread_mutex_lock(&pairs.lock);
    bool moves = attr_mask & IBV_QP_STATE;
    bool allowed = !moves || may_move(qp->state, attr->qp_state, attr_mask);
    if (allowed && (attr_mask & IBV_QP_ACCESS_FLAGS))
        pair->access = attr->qp_access_flags;
    if (allowed && (attr_mask & IBV_QP_AV))
        pair->peer_lid = attr->ah_attr.dlid;
    if (allowed && (attr_mask & IBV_QP_DEST_QPN))
        pair->peer_qp_num = attr->dest_qp_num;
    if (allowed && moves)
        enter_state(pair, attr->qp_state);
    pthread_mutex_unlock(&pairs.lock);
    return allowed ? 0 : EINVAL;
}

EXPORT int ibv_query_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int attr_mask,
                        struct ibv_qp_init_attr *init_attr)
{
    (void)attr_mask;
    const Qp *pair = (const Qp *)qp;
    pthread_mutex_lock(&pairs.lock);
    *init_attr = pair->created;
    /* Field by field, because the caller's structure may be older and shorter than ours. */
    attr->qp_state = attr->cur_qp_state = qp->state;
    attr->qp_access_flags = pair->access;
    attr->dest_qp_num = pair->peer_qp_num;
    attr->ah_attr.dlid = pair->peer_lid;
    attr->cap = pair->created.cap;
    attr->port_num = HCA_PORT;
    pthread_mutex_unlock(&pairs.lock);
    return 0;
}

int qp_post_recv(struct ibv_qp *qp, struct ibv_recv_wr *request, struct ibv_recv_wr **bad)
{
    Qp *pair = (Qp *)qp;
    uint32_t room = pair->created.cap.max_recv_wr;
    pthread_mutex_lock(&pairs.lock);
    for (; request && qp->state != IBV_QPS_RESET && pair->receives < room;
         request = request->next) {
        pair->receive_ids[(pair->first_receive + pair->receives++) % room] = request->wr_id;
        enter_state(pair, qp->state); /* in the error state, that flushes it */
    }
    int failure = qp->state == IBV_QPS_RESET ? EINVAL : ENOMEM;
    pthread_mutex_unlock(&pairs.lock);
    *bad = request;
    return request ? failure : 0;
}

static enum ibv_wc_status carry_out(const Qp *pair, const struct ibv_send_wr *request, Span local)
{
    bool reads = request->opcode == IBV_WR_RDMA_READ;
    const struct ibv_pd *pd = pair->verbs.pd;
    if (!memory_permits(pd, local, reads ? IBV_ACCESS_LOCAL_WRITE : 0))
        return IBV_WC_LOC_PROT_ERR;
    Packet packet = {
        .opcode = request->opcode,
        .qp_num = pair->peer_qp_num,
        .source_qp_num = pair->verbs.qp_num,
        .lid = pair->peer_lid,
        .source_lid = context_lid(pair->verbs.context),
        .immediate = request->imm_data,
        .remote = {request->wr.rdma.remote_addr, local.length, request->wr.rdma.rkey},
    };
    enum ibv_wc_status status = wire_request(&packet, pd, local);
    for (int tries = 1; status == IBV_WC_RNR_RETRY_EXC_ERR && tries < RNR_TRIES; tries++) {
        usleep(RNR_NAP_US);
        status = wire_request(&packet, pd, local);
    }
    return status;
}

/* Inline data need not be registered, so it is lent a region for the length of its request. */
static enum ibv_wc_status carry_out_inline(const Qp *pair, const struct ibv_send_wr *request,
                                           Span local)
{
    void *data = (void *)(uintptr_t)local.address; // NOLINT(performance-no-int-to-ptr)
    struct ibv_mr *lent = (ibv_reg_mr)(pair->verbs.pd, data, local.length, 0);
    if (!lent)
        return IBV_WC_LOC_PROT_ERR;
    local.key = lent->lkey;
    enum ibv_wc_status status = carry_out(pair, request, local);
    ibv_dereg_mr(lent);
    return status;
}

static int post_one(Qp *pair, const struct ibv_send_wr *request)
{
    pthread_mutex_lock(&pairs.lock);
    enum ibv_qp_state state = pair->verbs.state;
    pthread_mutex_unlock(&pairs.lock);
    bool reads = request->opcode == IBV_WR_RDMA_READ;
    bool writes =
        request->opcode == IBV_WR_RDMA_WRITE || request->opcode == IBV_WR_RDMA_WRITE_WITH_IMM;
    if (state < IBV_QPS_RTS || (!reads && !writes) || request->num_sge > 1)
        return EINVAL;

    const struct ibv_sge *source = request->sg_list;
    Span local = request->num_sge ? (Span){source->addr, source->length, source->lkey} : (Span){0};
    struct ibv_wc completion = {.wr_id = request->wr_id,
                                .status = IBV_WC_WR_FLUSH_ERR,
                                .opcode = reads ? IBV_WC_RDMA_READ : IBV_WC_RDMA_WRITE,
                                .byte_len = local.length,
                                .qp_num = pair->verbs.qp_num};
    bool is_inline = writes && (request->send_flags & IBV_SEND_INLINE);
    if (state == IBV_QPS_RTS)
        completion.status = (is_inline ? carry_out_inline : carry_out)(pair, request, local);

    bool failed = completion.status != IBV_WC_SUCCESS;
    if (failed || pair->created.sq_sig_all || (request->send_flags & IBV_SEND_SIGNALED))
        cq_push(pair->verbs.send_cq, &completion);
    if (failed)
        ibv_modify_qp(&pair->verbs, &(struct ibv_qp_attr){.qp_state = IBV_QPS_ERR}, IBV_QP_STATE);
    return 0;
}

int qp_post_send(struct ibv_qp *qp, struct ibv_send_wr *request, struct ibv_send_wr **bad)
{
    for (; request; request = request->next) {
        int failure = post_one((Qp *)qp, request);
        if (failure) {
            *bad = request;
            return failure;
        }
    }
    return 0;
}

/* Locked. The queue pair that is connected to the packet's sender and can receive. */
static Qp *destination_of(const Packet *packet)
{
    Qp *pair = LIST_FIRST(&pairs.all);
    while (pair && pair->verbs.qp_num != packet->qp_num)
        pair = LIST_NEXT(pair, link);
    bool receives =
        pair && (pair->verbs.state == IBV_QPS_RTR || pair->verbs.state == IBV_QPS_RTS) &&
        context_lid(pair->verbs.context) == packet->lid && pair->peer_lid == packet->source_lid &&
        pair->peer_qp_num == packet->source_qp_num;
    return receives ? pair : NULL;
}

enum ibv_wc_status qp_admit(const Packet *packet, const struct ibv_pd **pd)
{
    unsigned access =
        packet->opcode == IBV_WR_RDMA_READ ? IBV_ACCESS_REMOTE_READ : IBV_ACCESS_REMOTE_WRITE;
    enum ibv_wc_status status = IBV_WC_SUCCESS;
    pthread_mutex_lock(&pairs.lock);
    const Qp *pair = destination_of(packet);
    if (!pair)
        status = IBV_WC_RETRY_EXC_ERR;
    else if (!(pair->access & access))
        status = IBV_WC_REM_ACCESS_ERR;
    else if (packet->opcode == IBV_WR_RDMA_WRITE_WITH_IMM && !pair->receives)
        status = IBV_WC_RNR_RETRY_EXC_ERR;
    else
        *pd = pair->verbs.pd;
    pthread_mutex_unlock(&pairs.lock);
    if (status == IBV_WC_SUCCESS && !memory_permits(*pd, packet->remote, access))
        return IBV_WC_REM_ACCESS_ERR;
    return status;
}

enum ibv_wc_status qp_deliver(const Packet *packet)
{
    pthread_mutex_lock(&pairs.lock);
    Qp *pair = destination_of(packet);
    bool delivered = pair && pair->receives;
    if (delivered)
        complete_receive(pair, (struct ibv_wc){.opcode = IBV_WC_RECV_RDMA_WITH_IMM,
                                               .byte_len = packet->remote.length,
                                               .imm_data = packet->immediate,
                                               .src_qp = packet->source_qp_num,
                                               .wc_flags = IBV_WC_WITH_IMM,
                                               .slid = packet->source_lid});
    pthread_mutex_unlock(&pairs.lock);
    return delivered ? IBV_WC_SUCCESS : IBV_WC_RETRY_EXC_ERR;
}
