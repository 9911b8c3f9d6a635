/* What the twin is told, through the environment. */
#pragma once

#include "model/emulation.h"

#include <stdbool.h>
#include <stddef.h>

/* A setting that is a number, or 0. */
long long setting(const char *name);

/* Writes the bus id of one of the described GPUs. False if there is no such GPU. */
bool described_bus_id(long long gpu, char *bus_id, size_t size);

/* The twin's own value goes before the job's. */
char *getenv_for_nccl(const char *name);

/* False if a job's NCCL reads its settings past us, and so has not been given the twin's. */
bool settings_have_arrived(void);
