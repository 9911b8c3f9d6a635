/* The receiving side of the wire: a thread that does what an HCA does with incoming packets. */
#include "hca.h"

#include <errno.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <unistd.h>

static struct {
    int listener, poller;
    Bounce bounce;
} responder;

/* False when the peer has gone. A write that it left unfinished completes nothing. */
static bool serve(int fd)
{
    Packet packet;
    const struct ibv_pd *pd = NULL;
    if (!wire_receive(fd, &packet, sizeof packet))
        return false;
    WireStatus status = qp_admit(&packet, &pd);
    if (!wire_send(fd, &status, sizeof status))
        return false;
    if (status != IBV_WC_SUCCESS)
        return true;
    Direction direction = packet.opcode == IBV_WR_RDMA_READ ? FROM_MEMORY : TO_MEMORY;
    if (!wire_move(fd, pd, packet.remote, &responder.bounce, direction))
        return false;
    if (packet.opcode == IBV_WR_RDMA_WRITE_WITH_IMM)
        status = qp_deliver(&packet);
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
        int fd = is_new ? wire_accept(responder.listener) : event.data.fd;
        if (fd >= 0 && !(is_new ? watch(fd) : serve(fd)))
            close(fd);
    }
    return unused;
}

int responder_start(void)
{
    if (!bounce_init(&responder.bounce))
        return ENOMEM;
    responder.listener = wire_listen();
    if (responder.listener < 0)
        return errno;
    responder.poller = epoll_create1(EPOLL_CLOEXEC);
    if (responder.poller < 0 || !watch(responder.listener))
        return errno;
    pthread_t thread = 0;
    int failure = pthread_create(&thread, NULL, respond, NULL);
    return failure ? failure : pthread_detach(thread);
}
