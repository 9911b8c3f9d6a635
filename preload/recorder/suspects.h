/*
 * Who is charged with memory that a reading of NVML shows and no allocation accounts for. It is the
 * measured call that has ended since the reading before. If several have, it is what they have in
 * common: a call site, an owner, or nothing. With none, it is the latest call that is still
 * running, or else the latest import that is still open. All is locked.
 */
#pragma once

#include "accounts.h"

/* A call that can move memory without allocating. */
typedef struct Suspect {
    Owner owner;
    Site site;
    bool is_of_nccl;
    bool is_cleared;         /* nothing on the whole GPU moved while it ran */
    bool is_counted;         /* an account has been charged for it */
    struct Suspect *earlier; /* of those that are running */
} Suspect;

void suspect_begin(int gpu, Suspect *suspect);

/* It need not have begun. A copy is kept. */
void suspect_end(int gpu, const Suspect *suspect);

/* NVML moves memory to a process that has imported it when its maker lets go. */
void suspect_import(int gpu, Account *account);

/* Whether one of those that are running is a call to the driver. */
bool suspects_are_in_driver(int gpu);

/* For each reading: what it has beyond the accounts, which may be 0. */
void suspects_charge(int gpu, int64_t bytes);
