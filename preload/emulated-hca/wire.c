/* The cable: one abstract Unix socket per emulated node, which vanishes with its process. */
#include "hca.h"

#include <errno.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static struct sockaddr_un address_of(int node)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "ncclmem-hca/%s/%d",
             settings()->fabric, node);
    return address;
}

static int keep_if(bool good, int fd)
{
    if (good || fd < 0)
        return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

/* An abstract socket has no permissions, and a peer can read and write registered memory. */
static bool peer_is_same_user(int fd)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

int wire_listen(void)
{
    struct sockaddr_un address = address_of(settings()->node);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return keep_if(fd >= 0 && bind(fd, (struct sockaddr *)&address, sizeof address) == 0 &&
                       listen(fd, SOMAXCONN) == 0,
                   fd);
}

int wire_accept(int listener)
{
    int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    return keep_if(fd >= 0 && peer_is_same_user(fd), fd);
}

int wire_connect(int node)
{
    struct sockaddr_un address = address_of(node);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return keep_if(fd >= 0 && connect(fd, (struct sockaddr *)&address, sizeof address) == 0 &&
                       peer_is_same_user(fd),
                   fd);
}

bool wire_send(int fd, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(fd, (const char *)data + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += sent > 0 ? sent : 0;
    }
    return true;
}

bool wire_receive(int fd, void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t received = recv(fd, (char *)data + done, size - done, 0);
        if (received == 0 || (received < 0 && errno != EINTR))
            return false;
        done += received > 0 ? received : 0;
    }
    return true;
}

bool wire_move(int fd, const struct ibv_pd *pd, Span span, Bounce *bounce, Direction direction)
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
