/*
 * The cable: one abstract Unix socket per emulated node, which vanishes with its process. The
 * requester runs in whichever thread posts. The responder is a thread that does what an HCA does
 * with incoming packets.
 */
#include "hca.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* As many as LIDs can name. */
#define NODES (UINT16_MAX / EMULATED_HCAS + 1)

/* A Packet is answered with a status. After success come the data, and then a second one. */
typedef int32_t WireStatus;

/* One request at a time, which keeps every queue pair's in order. */
static struct {
    pthread_mutex_t lock;
    int peers[NODES]; /* the socket to each, or -1 */
    Bounce bounce;
} requester = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct {
    int listener, poller;
    PacketAdmit *admit;
    PacketDeliver *deliver;
    Bounce bounce;
} responder;

static struct sockaddr_un address_of(int node)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "ncclmem-hca/%s/%d",
             settings()->fabric, node);
    return address;
}

/*
 * Returns a connected socket, or closes it and returns -1. An abstract socket has no permissions,
 * and a peer can read and write registered memory.
 */
static int keep_if_same_user(int fd)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (fd < 0 ||
        (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid()))
        return fd;
    close(fd);
    return -1;
}

static int wire_connect(int node)
{
    struct sockaddr_un address = address_of(node);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof address) == 0)
        return keep_if_same_user(fd);
    close(fd);
    return -1;
}

static bool wire_send(int fd, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(fd, (const char *)data + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += sent > 0 ? sent : 0;
    }
    return true;
}

static bool wire_receive(int fd, void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t received = recv(fd, (char *)data + done, size - done, 0);
        if (received == 0 || (received < 0 && errno != EINTR))
            return false;
        done += received > 0 ? received : 0;
    }
    return true;
}

/* Sends a span of any length, or receives one. */
static bool wire_move(int fd, const struct ibv_pd *pd, Span span, Bounce *bounce,
                      Direction direction)
{
    for (uint64_t done = 0; done < span.length; done += CHUNK_BYTES) {
        uint32_t length = (uint32_t)MIN(span.length - done, CHUNK_BYTES);
        Span chunk = {span.address + done, length, span.key};
        if ((direction == TO_MEMORY && !wire_receive(fd, bounce->bytes, length)) ||
            !memory_copy(pd, chunk, bounce, direction) ||
            (direction == FROM_MEMORY && !wire_send(fd, bounce->bytes, length)))
            return false;
    }
    return true;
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

enum ibv_wc_status wire_request(const Packet *packet, const struct ibv_pd *pd, Span local)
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

/* False when the peer has gone. A write that it left unfinished completes nothing. */
static bool serve(int fd)
{
    Packet packet;
    const struct ibv_pd *pd = NULL;
    if (!wire_receive(fd, &packet, sizeof packet))
        return false;
    WireStatus status = responder.admit(&packet, &pd);
    if (!wire_send(fd, &status, sizeof status))
        return false;
    if (status != IBV_WC_SUCCESS)
        return true;
    Direction direction = packet.opcode == IBV_WR_RDMA_READ ? FROM_MEMORY : TO_MEMORY;
    if (!wire_move(fd, pd, packet.remote, &responder.bounce, direction))
        return false;
    if (packet.opcode == IBV_WR_RDMA_WRITE_WITH_IMM)
        status = responder.deliver(&packet);
    return wire_send(fd, &status, sizeof status);
}

static bool watch(int fd)
{
    struct epoll_event event = {.events = EPOLLIN, .data.fd = fd};
    return epoll_ctl(responder.poller, EPOLL_CTL_ADD, fd, &event) == 0;
}

static void *respond(void *unused)
{
    for (;;) {
        struct epoll_event event;
        if (epoll_wait(responder.poller, &event, 1, -1) != 1)
            continue;
        bool is_new = event.data.fd == responder.listener;
        int fd = event.data.fd;
        if (is_new)
            fd = keep_if_same_user(accept4(fd, NULL, NULL, SOCK_CLOEXEC));
        if (fd >= 0 && !(is_new ? watch(fd) : serve(fd)))
            close(fd);
    }
    return unused;
}

int wire_start(PacketAdmit *admit, PacketDeliver *deliver)
{
    responder.admit = admit;
    responder.deliver = deliver;
    for (int node = 0; node < NODES; node++)
        requester.peers[node] = -1;
    if (!bounce_init(&requester.bounce) || !bounce_init(&responder.bounce))
        return ENOMEM;
    struct sockaddr_un address = address_of(settings()->node);
    responder.listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (responder.listener < 0 ||
        bind(responder.listener, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(responder.listener, SOMAXCONN) != 0)
        return errno;
    responder.poller = epoll_create1(EPOLL_CLOEXEC);
    if (responder.poller < 0 || !watch(responder.listener))
        return errno;
    pthread_t thread = 0;
    int failure = pthread_create(&thread, NULL, respond, NULL);
    return failure ? failure : pthread_detach(thread);
}
