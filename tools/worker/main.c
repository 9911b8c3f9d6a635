/* The process that holds the CUDA context and NCCL for one case. A supervisor starts it. */
#include "measure/worker/worker.h"
#include "sensors/host.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

static bool receive_request(Request *request)
{
    ssize_t size = 0;
    do
        size = recv(WORKER_SOCKET_FD, request, sizeof *request, 0);
    while (size < 0 && errno == EINTR);
    return size == sizeof *request;
}

static bool send_reply(const Reply *reply)
{
    return send(WORKER_SOCKET_FD, reply, sizeof *reply, MSG_NOSIGNAL) == sizeof *reply;
}

int main(void)
{
    /* This comes before the first reply, so no step ever runs without it. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    host_close_descriptors(WORKER_FDS);
    /* NCCL logs here, and the supervisor must have every line by the time that we reply. */
    setvbuf(stdout, NULL, _IOLBF, 0);

    Worker worker = {0};
    if (!send_reply(&worker.reply)) {
        fputs("ncclmem-worker is started by the benchmarks, not by hand\n", stderr);
        return 2;
    }
    while (receive_request(&worker.request)) {
        worker_serve(&worker);
        if (!send_reply(&worker.reply))
            break;
    }
    /* Exit handlers of CUDA and NCCL can wait for ever on a communicator whose peers are gone. */
    _exit(0);
}
