/* The sending side of the wire. It runs in whichever thread posts. */
#include "hca.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <unistd.h>

typedef struct Peer {
    int node;
    int fd; /* -1 while not connected */
    SLIST_ENTRY(Peer) link;
} Peer;

/* One request at a time, which keeps every queue pair's in order. */
static struct {
    pthread_mutex_t lock;
    SLIST_HEAD(, Peer) peers;
    Bounce bounce;
} requester = {.lock = PTHREAD_MUTEX_INITIALIZER};

bool requester_start(void)
{
    return bounce_init(&requester.bounce);
}

static Peer *reach(int node)
{
    Peer *peer = SLIST_FIRST(&requester.peers);
    while (peer && peer->node != node)
        peer = SLIST_NEXT(peer, link);
    if (!peer && (peer = malloc(sizeof *peer))) {
        *peer = (Peer){.node = node, .fd = -1};
        SLIST_INSERT_HEAD(&requester.peers, peer, link);
    }
    if (peer && peer->fd < 0)
        peer->fd = wire_connect(node);
    return peer && peer->fd >= 0 ? peer : NULL;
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
    Peer *peer = reach(node_of_lid(packet->lid));
    if (peer && !exchange(peer->fd, packet, pd, local, &status)) {
        close(peer->fd);
        peer->fd = -1;
        status = IBV_WC_RETRY_EXC_ERR;
    }
    pthread_mutex_unlock(&requester.lock);
    return status;
}
