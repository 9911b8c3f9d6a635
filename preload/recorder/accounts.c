/*
 * What each owner holds. Every new peak is written. Other changes are written ever more rarely, so
 * that the file grows with the logarithm of the job's length.
 */
#include "recorder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A change is due once the job has gone on by this share of its time, or of its work. */
#define SHARE 1000
#define LEAST_WAIT_US 50000

/* With no change, a level is written again after this share of the work, to show that it holds. */
#define IDLE_SHARE 16
#define HOST_STEP_BYTES (4 * MIB)

typedef struct {
    int gpu, comm;
    Owner owner;
    char name[48];
    int64_t bytes, written_bytes;
} Account;

typedef struct {
    bool is_used, has_changed;
    int64_t total_bytes, allocator_bytes, free_bytes;
    int64_t peak_bytes, outside_peak_bytes; /* as written; the second is less the allocator */
    int64_t written_us, written_work;
} Levels;

static struct {
    int count;
    Account accounts[RECORDING_MAX_ACCOUNTS + 1];
    Levels gpus[MAX_VISIBLE_GPUS];
    int64_t pinned_bytes, host_bytes;
} books;

int account_find(int gpu, Owner owner, int comm, const char *name)
{
#define OWNER_WORD(constant, word, title) word,
    static const char *const words[] = {OWNER_TABLE(OWNER_WORD)};
    if (gpu < 0 || gpu >= MAX_VISIBLE_GPUS)
        return NO_ACCOUNT;
    for (int i = 1; i <= books.count; i++) {
        const Account *account = &books.accounts[i];
        if (account->comm == comm && account->owner == owner && account->gpu == gpu &&
            strncmp(account->name, name, sizeof account->name - 1) == 0)
            return i;
    }
    if (books.count == RECORDING_MAX_ACCOUNTS) {
        journal_note_locked("limit", "owners");
        return NO_ACCOUNT;
    }
    Account *account = &books.accounts[++books.count];
    *account = (Account){.gpu = gpu, .comm = comm, .owner = owner};
    snprintf(account->name, sizeof account->name, "%s", name);
    books.gpus[gpu].is_used = true;
    journal_add("owner %d %d %s %d", books.count, gpu, words[owner], comm);
    journal_add_text(account->name);
    journal_end();
    return books.count;
}

void accounts_write_gpu(int gpu)
{
    Levels *levels = &books.gpus[gpu];
    levels->written_us = recorder_time_us();
    levels->written_work = recorder_work;
    journal_add("at %lld %lld %d %lld %lld %lld", (long long)levels->written_us,
                (long long)levels->written_work, gpu, (long long)levels->free_bytes,
                (long long)books.pinned_bytes, (long long)books.host_bytes);
    for (int i = 1; i <= books.count; i++) {
        Account *account = &books.accounts[i];
        if (account->gpu != gpu || account->bytes == account->written_bytes)
            continue;
        journal_add(" %d %lld", i, (long long)account->bytes);
        account->written_bytes = account->bytes;
    }
    journal_end();
    levels->has_changed = false;
    if (levels->total_bytes > levels->peak_bytes)
        levels->peak_bytes = levels->total_bytes;
    if (levels->total_bytes - levels->allocator_bytes > levels->outside_peak_bytes)
        levels->outside_peak_bytes = levels->total_bytes - levels->allocator_bytes;
}

static bool is_due(const Levels *levels)
{
    int64_t now_us = recorder_time_us();
    int64_t waited_us = now_us - levels->written_us;
    int64_t work = recorder_work;
    if (!levels->has_changed)
        return work - levels->written_work > work / IDLE_SHARE;
    return work - levels->written_work > work / SHARE ||
           (waited_us > LEAST_WAIT_US && waited_us > now_us / SHARE);
}

void account_charge(int account, int64_t bytes)
{
    if (account == NO_ACCOUNT || !bytes)
        return;
    Account *own = &books.accounts[account];
    Levels *levels = &books.gpus[own->gpu];
    if (bytes < 0 && (levels->total_bytes > levels->peak_bytes ||
                      levels->total_bytes - levels->allocator_bytes > levels->outside_peak_bytes))
        accounts_write_gpu(own->gpu);
    own->bytes += bytes;
    levels->total_bytes += owner_is_on_gpu(own->owner) ? bytes : 0;
    levels->allocator_bytes += own->owner == OWNER_ALLOCATOR ? bytes : 0;
    levels->free_bytes -= owner_is_on_gpu(own->owner) ? bytes : 0;
    levels->has_changed = true;
    if (is_due(levels))
        accounts_write_gpu(own->gpu);
}

void accounts_empty_measured(int gpu)
{
    for (int i = 1; i <= books.count; i++) {
        const Account *account = &books.accounts[i];
        Owner owner = account->owner;
        if (account->gpu == gpu && (owner == OWNER_CONTEXT || owner == OWNER_CODE ||
                                    owner == OWNER_GRAPHS || owner == OWNER_UNATTRIBUTED))
            account_charge(i, -account->bytes);
    }
}

int64_t accounts_total(int gpu)
{
    return books.gpus[gpu].total_bytes;
}

void accounts_set_free(int gpu, int64_t bytes)
{
    books.gpus[gpu].free_bytes = bytes;
}

void accounts_set_host(int64_t pinned_bytes, int64_t other_bytes)
{
    if (pinned_bytes == UNKNOWN || other_bytes == UNKNOWN ||
        (pinned_bytes == books.pinned_bytes &&
         llabs(other_bytes - books.host_bytes) < HOST_STEP_BYTES))
        return;
    books.pinned_bytes = pinned_bytes;
    books.host_bytes = other_bytes;
    for (int gpu = 0; gpu < MAX_VISIBLE_GPUS; gpu++)
        books.gpus[gpu].has_changed = true;
}

void accounts_write(bool all)
{
    for (int gpu = 0; gpu < MAX_VISIBLE_GPUS; gpu++) {
        const Levels *levels = &books.gpus[gpu];
        bool is_new = levels->has_changed || recorder_work != levels->written_work;
        if (levels->is_used && (all ? is_new : is_due(levels)))
            accounts_write_gpu(gpu);
    }
}
