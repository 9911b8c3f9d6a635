/* CUDA graphs: what each captured of NCCL, its first launch, and its end. */
#pragma once

#include <stdbool.h>

bool stream_is_capturing(void *stream);

/* Locked. Adds to the open capture of that GPU, if it has one. */
void capture_add(int gpu, int call);
