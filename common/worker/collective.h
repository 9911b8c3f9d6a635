/* A step's collective: its input, its calls and the check of its result. */
#pragma once

#include "worker/worker.h"

/* Fills the send buffer with new data, and the receive buffer with what no result can be. */
bool collective_prepare(Worker *worker, const Step *step);

/* Puts `calls` ungrouped calls on the stream. */
bool collective_enqueue(Worker *worker, const Step *step, int calls);

/* Waits for the stream and checks every element that this rank received. */
bool collective_check(Worker *worker, const Step *step);
