/* The ops of a step: their input, their calls and the check of their results. */
#pragma once

#include "measure/worker/worker.h"

/* One op as this rank runs it. Counts are in elements. */
typedef struct {
    const Op *op;
    const Comm *comm;
    char *send, *receive;
    size_t send_count, receive_count;
    size_t share; /* what one rank sends to, or gets from, one other */
} Transfer;

/* The root of broadcast, reduce, gather and scatter. */
#define ROOT 0

/* False, and the step is skipped, when an op lacks its function, its communicator or its buffer. */
bool ops_can_run(Worker *worker, const Step *step);

/* Fills `transfers` for those ops whose communicator has this rank, and returns how many. */
int ops_transfers(const Worker *worker, const Step *step, Transfer transfers[MAX_OPS]);

/* Puts every call on the stream. */
bool ops_enqueue(Worker *worker, const Step *step);

/* Gives each op new input, and an output that no result can be. */
bool ops_prepare(Worker *worker, const Step *step);

/* Waits for the stream and checks every element that this rank received. */
bool ops_check(Worker *worker, const Step *step);
