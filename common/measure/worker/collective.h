/* The ops of a step: their input, their calls and the check of their results. */
#pragma once

#include "measure/worker/worker.h"

/* One op that communicates, as this rank runs it. Counts are in elements. */
typedef struct {
    const Op *op;
    const Comm *comm;
    char *send, *receive;
    size_t send_count, receive_count;
    size_t share; /* what one rank sends to, or gets from, one other */
} Transfer;

/* False, and the step is skipped, when an op lacks its function, its communicator or its buffer. */
bool ops_can_run(Worker *worker, OpList ops);

/* False when the op does not communicate, or this rank has no part in it. */
bool op_transfer(const Worker *worker, const Op *op, Transfer *transfer);

/* Puts every call on the stream. */
bool ops_enqueue(Worker *worker, OpList ops);

/* Gives each op new input, and an output that no result can be. */
bool ops_prepare(Worker *worker, OpList ops);

/* Waits for the stream, and checks every element that this rank received and every kernel's run. */
bool ops_check(Worker *worker, OpList ops);
