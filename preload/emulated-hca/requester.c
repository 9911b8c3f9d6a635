/* The sending side of the wire. It runs in whichever thread posts. */
#include "hca.h"

#include <pthread.h>
#include <unistd.h>

/* As many as LIDs can name. */
#define NODES (UINT16_MAX / EMULATED_HCAS + 1)

/* One request at a time, which keeps every queue pair's in order. */
static struct {
    pthread_mutex_t lock;
    int peers[NODES]; /* the socket to each, or -1 */
    Bounce bounce;
} requester = {.lock = PTHREAD_MUTEX_INITIALIZER};

bool requester_start(void)
{
    for (int node = 0; node < NODES; node++)
        requester.peers[node] = -1;
    return bounce_init(&requester.bounce);
}

/* False when the exchange broke off, and the connection is of no more use. */
static bool exchange(int fd, const Packet *packet, const struct ibv_pd *pd, Span local,
                     WireStatus *status)
{
    Direction direction = packet->opcode == IBV_WR_RDMA_READ ? TO_MEMORY : FROM_MEMORY;
    /* The responder first says whether it takes the packet, so a refused one moves no data. */
    if (!wire_send(fd, packet, sizeof *packet) || !wire_receive(fd, status, sizeof *status))
        return false;
    if (*status != IBV_WC_SUCCESS)
        return true;
    return wire_move(fd, pd, local, &requester.bounce, direction) &&
           wire_receive(fd, status, sizeof *status);
}

enum ibv_wc_status requester_run(const Packet *packet, const struct ibv_pd *pd, Span local)
{
    /* This is what an HCA reports when its peer has stopped answering. */
    WireStatus status = IBV_WC_RETRY_EXC_ERR;
    pthread_mutex_lock(&requester.lock);
    int node = node_of_lid(packet->lid);
    int *peer = &requester.peers[node];
    if (*peer < 0)
        *peer = wire_connect(node);
    if (*peer >= 0 && !exchange(*peer, packet, pd, local, &status)) {
        close(*peer);
        *peer = -1;
        status = IBV_WC_RETRY_EXC_ERR;
    }
    pthread_mutex_unlock(&requester.lock);
    return status;
}
