/*
 * PyTorch's live tensors, by the Python stack that made each. They come and go too fast for the
 * accounts, which get three views of them: each new peak, the last state, and between those the
 * least that each stack has held since the view before. That is what stays, and is the same at each
 * step of a steady loop. The rest of the most that was live then has an account with no call site.
 *
 * These have a lock of their own, which is taken before recorder_lock(). It blocks no signals, as
 * that would cost two system calls, and PyTorch calls us under a lock that does not either.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

void tensor_add(int gpu, uint64_t address, int64_t bytes);

/* The address may be of no tensor. */
void tensor_remove(uint64_t address);

/* The state as it is now, or else what is due. */
void tensors_write(bool is_exact);
