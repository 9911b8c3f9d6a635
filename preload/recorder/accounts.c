#include "accounts.h"

#include "journal.h"
#include "map.h"
#include "model/gpu.h"

#include <limits.h>
#include <string.h>
#include <sys/param.h>

/* A change is due once the job has gone on by this share of its time, or of its work. */
#define SHARE 1000
#define LEAST_WAIT_US 50000

/* So is a peak that has risen by this share, however fast. */
#define PEAK_SHARE 16

/* With no change, a level is written again after this share of the work, to show that it holds. */
#define IDLE_SHARE 16
#define HOST_STEP_BYTES (4 * MIB)

/* The last accounts are kept for owners as a whole, so that the totals stay right. */
#define MOST_WITH_SITES (RECORDING_MAX_ACCOUNTS - 8192)

/* So many fit one line. */
#define MOST_CHANGES (RECORDING_MAX_CHANGES / 2)

/* All that an owner of one name holds on one GPU. `compare` judges its peak. */
typedef struct {
    uint64_t hash;
    int64_t bytes, peak_bytes;
} Holding;

struct Account {
    uint64_t hash;
    Holding *holding;
    int number, gpu;
    Owner owner;
    int64_t bytes;
    int count;
    bool has_changed;
    Account *next_changed;
    Account *next_measured;
};

typedef struct {
    bool is_used;
    int64_t total_bytes, free_bytes, by_owner[OWNERS];
    int64_t peak_bytes, outside_peak_bytes; /* as written; the second is less the allocator */
    int64_t written_us, written_work, written_bytes;
    Account *changed; /* since the last line */
    int changes;
    Account *measured;
} Levels;

static struct {
    int count;
    Map accounts, holdings;
    Levels gpus[MAX_VISIBLE_GPUS];
} books;

atomic_int_least64_t recorder_work;

static uint64_t hash_key(AccountKey key)
{
    const int numbers[] = {key.gpu, key.comm, (int)key.owner, key.site ? key.site->stack : 0};
    uint64_t hash =
        hash_bytes(key.site ? site_hash(key.site) : HASH_START, numbers, sizeof numbers);
    return hash_bytes(hash, key.name, strlen(key.name));
}

static Account *open_account(AccountKey key)
{
    AccountKey whole = {.gpu = key.gpu, .owner = key.owner, .name = key.name};
    Holding *holding = map_add(&books.holdings, hash_key(whole), sizeof *holding);
    Account *account = holding ? map_add(&books.accounts, hash_key(key), sizeof *account) : NULL;
    if (!account)
        return NULL;
    Levels *levels = &books.gpus[key.gpu];
    levels->is_used = true;
    account->number = ++books.count;
    account->holding = holding;
    account->gpu = key.gpu;
    account->owner = key.owner;
    if (owner_is_measured(key.owner)) {
        account->next_measured = levels->measured;
        levels->measured = account;
    }
    int site = key.site ? site_number(key.site) : 0;
    journal_add("owner %d %d %s %d", account->number, key.gpu, owner_words[key.owner], key.comm);
    journal_add_text(key.name);
    journal_line(" %d %d", site, key.site ? key.site->stack : 0);
    return account;
}

Account *account_find(AccountKey key)
{
    if (key.gpu < 0 || key.gpu >= MAX_VISIBLE_GPUS)
        return NULL;
    Account *account = map_find(&books.accounts, hash_key(key));
    if (!account && books.count >= MOST_WITH_SITES) {
        note_lack_locked("limit", "call sites");
        key.site = NULL;
        account = map_find(&books.accounts, hash_key(key));
    }
    if (account)
        return account;
    if (books.count < RECORDING_MAX_ACCOUNTS)
        return open_account(key);
    note_lack_locked("limit", "owners");
    return NULL;
}

int account_number(const Account *account)
{
    return account->number;
}

int64_t account_bytes(const Account *account)
{
    return account ? account->bytes : 0;
}

int account_count(const Account *account)
{
    return account ? account->count : 0;
}

static int64_t outside_allocator(const Levels *levels)
{
    return levels->total_bytes - levels->by_owner[OWNER_ALLOCATOR];
}

void accounts_write_gpu(int gpu)
{
    Levels *levels = &books.gpus[gpu];
    levels->written_us = journal_time_us();
    levels->written_work = recorder_work;
    levels->written_bytes = levels->total_bytes;
    journal_add("at %lld %lld %d %lld %lld %lld", (long long)levels->written_us,
                (long long)levels->written_work, gpu, (long long)levels->free_bytes,
                (long long)levels->by_owner[OWNER_PINNED],
                (long long)MAX(levels->by_owner[OWNER_HOST], 0));
    for (Account *account = levels->changed; account; account = account->next_changed) {
        journal_add(" %d %lld,%d", account->number, (long long)account->bytes, account->count);
        account->has_changed = false;
    }
    journal_end();
    levels->changed = NULL;
    levels->changes = 0;
    levels->peak_bytes = MAX(levels->peak_bytes, levels->total_bytes);
    levels->outside_peak_bytes = MAX(levels->outside_peak_bytes, outside_allocator(levels));
}

static bool is_due(const Levels *levels)
{
    int64_t now_us = journal_time_us();
    int64_t waited_us = now_us - levels->written_us;
    int64_t work = recorder_work;
    if (!levels->changes)
        return work - levels->written_work > work / IDLE_SHARE;
    return work - levels->written_work > work / SHARE ||
           levels->total_bytes > levels->peak_bytes + levels->peak_bytes / PEAK_SHARE ||
           (waited_us > LEAST_WAIT_US && waited_us > now_us / SHARE);
}

static bool is_at_unwritten_peak(const Levels *levels)
{
    return levels->total_bytes > levels->peak_bytes ||
           outside_allocator(levels) > levels->outside_peak_bytes;
}

void account_add(Account *account, int64_t bytes, int count)
{
    if (!account || (!bytes && !count))
        return;
    Levels *levels = &books.gpus[account->gpu];
    account->holding->bytes += bytes;
    account->bytes += bytes;
    account->count += account->count < INT_MAX ? count : 0;
    levels->by_owner[account->owner] += bytes;
    if (owner_is_on_gpu(account->owner)) {
        levels->total_bytes += bytes;
        levels->free_bytes -= bytes;
    }
    if (!account->has_changed) {
        account->has_changed = true;
        account->next_changed = levels->changed;
        levels->changed = account;
        levels->changes++;
    }
    if (levels->changes == MOST_CHANGES)
        accounts_write_gpu(account->gpu);
}

void account_charge(Account *account, int64_t bytes, int count)
{
    if (!account || (!bytes && !count))
        return;
    const Levels *levels = &books.gpus[account->gpu];
    Holding *holding = account->holding;
    if (bytes < 0 && (is_at_unwritten_peak(levels) || holding->bytes > holding->peak_bytes)) {
        accounts_write_gpu(account->gpu);
        holding->peak_bytes = MAX(holding->peak_bytes, holding->bytes);
    }
    /* A trough has lasted until this change, and may be all that tells a buffer from a leak. */
    if (levels->total_bytes < levels->written_bytes && is_due(levels))
        accounts_write_gpu(account->gpu);
    account_add(account, bytes, count);
    if (is_due(levels))
        accounts_write_gpu(account->gpu);
}

void accounts_empty_measured(int gpu)
{
    for (Account *account = books.gpus[gpu].measured; account; account = account->next_measured)
        account_charge(account, -account->bytes, -account->count);
}

int64_t accounts_total(int gpu)
{
    return books.gpus[gpu].total_bytes;
}

void accounts_set_free(int gpu, int64_t bytes)
{
    books.gpus[gpu].free_bytes = bytes;
}

/* Those that fall go first. */
static void set_host(int gpu, const int64_t bytes[HOST_KINDS])
{
    Account *accounts[HOST_KINDS];
    for (int kind = 0; kind < HOST_KINDS; kind++) {
        accounts[kind] = account_find((AccountKey){gpu, 0, OWNER_HOST, host_kinds[kind], NULL});
        int64_t added_bytes = bytes[kind] - account_bytes(accounts[kind]);
        if (added_bytes <= -HOST_STEP_BYTES)
            account_charge(accounts[kind], added_bytes, 0);
    }
    for (int kind = 0; kind < HOST_KINDS; kind++) {
        int64_t added_bytes = bytes[kind] - account_bytes(accounts[kind]);
        if (added_bytes >= HOST_STEP_BYTES)
            account_add(accounts[kind], added_bytes, 0);
    }
}

/* A process with several GPUs has these on each. */
void accounts_set_host(const int64_t bytes[HOST_KINDS])
{
    for (int gpu = 0; gpu < MAX_VISIBLE_GPUS; gpu++) {
        if (books.gpus[gpu].is_used)
            set_host(gpu, bytes);
    }
}

void accounts_write(bool all)
{
    for (int gpu = 0; gpu < MAX_VISIBLE_GPUS; gpu++) {
        const Levels *levels = &books.gpus[gpu];
        bool is_new = levels->changes || recorder_work != levels->written_work;
        if (levels->is_used && (all ? is_new : is_due(levels)))
            accounts_write_gpu(gpu);
    }
}
