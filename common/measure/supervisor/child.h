/* A supervisor's end of one worker process. No call here waits longer than it is told to. */
#pragma once

#include "base/words.h"
#include "measure/supervisor/nccl_log.h"
#include "measure/worker/protocol.h"
#include "sweep/library/library.h"

#include <stdio.h>

typedef struct {
    pid_t pid; /* 0 once it is gone */
    int socket, output;
    FILE *log_file; /* gets a copy of the worker's output, if the caller sets it */
    NcclLog *log;
    int timeout_s; /* for each reply */
    gint64 deadline_us;
    bool busy;   /* it owes a reply */
    Reply reply; /* the latest. We write one for a worker that could not start, died or hung. */
} Child;

/*
 * Starts a worker, which is then busy until it has said hello. The text of its NCCL_TOPO_FILE and
 * the plan's ops may be NULL.
 */
Child *child_start(Words *environment, const char *topology, const GArray *ops, int timeout_s);

/* Kills the worker if it is still there, and waits until it has let go of the GPU. */
void child_free(Child *child);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Child, child_free)

/* Sends a request to a worker that is not busy and has not failed. */
void child_send(Child *child, const Request *request);

/* Reads the worker's output until it replies, or for at most `wait_ms`. */
void child_poll(Child *child, int wait_ms);

/* Starts a worker that is for no case, and sends it one request. */
Child *child_start_asking(const Request *request, int timeout_s);

/* Takes such a child, and returns when it has answered or has failed. */
bool child_answer(Child *asked, Reply *reply, GError **error);

/* Has such a worker load the library, and identifies that by what it found. */
bool child_identify(Library *library, int timeout_s, GError **error);

/* The reply's note with NCCL's own warnings. */
char *child_note(const Child *child);
