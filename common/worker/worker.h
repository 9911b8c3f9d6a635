/* The state of a worker, and the functions that its steps share. */
#pragma once

#include "worker/nccl.h"
#include "worker/nvml.h"
#include "worker/reply.h"

typedef struct {
    cudaGraph_t graph;
    cudaGraphExec_t executable; /* NULL when its capture was skipped */
    Step capture;
} Graph;

typedef struct {
    const char *library_path;
    Request request; /* the one being served */
    Reply reply;

    Nccl nccl;
    Nvml nvml;
    cudaStream_t stream;

    float *send, *receive; /* on the device */
    float *staging;        /* on the host */
    unsigned fills;        /* varies the data, so that an old result never passes for a new one */

    NcclComm **comms; /* an entry is NULL before it is made, or when that was skipped */
    int comm_count;
    Graph *graphs;
} Worker;

/* Serves `worker->request` and fills `worker->reply`. */
void worker_serve(Worker *worker);

bool worker_check_nccl(Worker *worker, const char *function, int result);

/* NCCL(worker, CommDestroy, comm) is true when ncclCommDestroy succeeded. */
#define NCCL(worker, function, ...)                                                                \
    worker_check_nccl(worker, "nccl" #function, (worker)->nccl.function(__VA_ARGS__))

/* Waits for the stream, and fails as soon as a communicator reports an error instead. */
bool worker_wait(Worker *worker);

/* True when communicator `comm` exists. Otherwise the step is skipped. */
bool worker_has_comm(Worker *worker, int comm);

double worker_clock_s(void);
