/*
 * What each owner holds, by GPU, communicator and call site. Every new peak is written. Other
 * changes are written ever more rarely, so that the file grows with the logarithm of the job's
 * length. All is locked.
 */
#pragma once

#include "sites.h"

#include <stdatomic.h>

#define NO_GPU (-1)

/* The job's inits, the kernels of the graphs that it launched, and its repeated launches. */
extern atomic_int_least64_t recorder_work;

typedef struct Account Account;

typedef struct {
    int gpu, comm;
    Owner owner;
    const char *name; /* a library's, or "" */
    const Site *site; /* or NULL */
} AccountKey;

/* NULL for no GPU, and when there are too many. */
Account *account_find(AccountKey key);
int account_number(const Account *account);

/* Both are 0 for NULL. */
int64_t account_bytes(const Account *account);
int account_count(const Account *account);

/* `count` is of allocations, or for a measured owner of calls. The account may be NULL. */
void account_charge(Account *account, int64_t bytes, int count);

/* The same as one of several changes that belong together, which the caller then writes. */
void account_add(Account *account, int64_t bytes, int count);

/* Takes to 0 the GPU's accounts that come from NVML's figure, and from no allocation. */
void accounts_empty_measured(int gpu);

/* The sum of the GPU's accounts that NVML's figure has too. */
int64_t accounts_total(int gpu);
void accounts_set_free(int gpu, int64_t bytes);
void accounts_set_host(const int64_t bytes[HOST_KINDS]);

/* Writes what has changed: all of it, or else only if that is due. */
void accounts_write(bool all);
void accounts_write_gpu(int gpu);

typedef enum { MEMORY_ON_GPU, MEMORY_MANAGED, MEMORY_PINNED, MEMORY_IMPORTED } MemoryKind;

/* callers.c. The account for this thread's call, of `bytes` or 0. It takes the lock itself. */
Account *caller_account(const Call *call, int gpu, MemoryKind kind, int64_t bytes);
