/* What a worker does for each request of its supervisor's. */
#pragma once

#include "measure/worker/worker.h"

/* Serves `worker->request` and fills `worker->reply`. */
void worker_serve(Worker *worker);
