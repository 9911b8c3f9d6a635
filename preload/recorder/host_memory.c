/* The process's resident memory by kind, and that of the processes which it has started. */
#include "process.h"

#include "accounts.h"
#include "journal.h"
#include "python.h"
#include "sensors/host.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define ALLOWANCE_US 500000
#define MOST_WAITING 4096

/* A reading that can be slow may take ALLOWANCE_US, and one part in `parts` of the job's time. */
typedef struct {
    int parts;
    int64_t spent_us;
} Allowance;

static bool is_left(const Allowance *allowance)
{
    return allowance->spent_us < ALLOWANCE_US + journal_time_us() / allowance->parts;
}

/* Adds to `pids` the children of each of the process's threads. Returns the new count. */
static int add_children(int pid, int pids[MOST_WAITING], int count)
{
    char pattern[64];
    snprintf(pattern, sizeof pattern, "/proc/%d/task/*/children", pid);
    glob_t found = {0};
    glob(pattern, GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        FILE *list = fopen(found.gl_pathv[i], "re");
        for (char word[16]; list && count < MOST_WAITING && fscanf(list, "%15s", word) == 1;)
            pids[count++] = (int)strtol(word, NULL, 10);
        if (list)
            fclose(list);
    }
    globfree(&found);
    return count;
}

typedef struct {
    int pid;
    int64_t shared_bytes;
} Child;

typedef struct {
    Child all[MOST_WAITING];
    int count;
} Children;

static int64_t read_field(int pid, const char *file, const char *field)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, file);
    int64_t bytes = read_proc_field(path, field, KIB);
    return MAX(bytes, 0);
}

/* How much of `resident_bytes` is not its own. Without `is_exact`, that is as it was `before`. */
static int64_t find_shared(int pid, int64_t resident_bytes, bool is_exact, const Children *before)
{
    if (is_exact)
        return resident_bytes - read_field(pid, "smaps_rollup", "Private_Dirty:");
    for (int i = 0; i < before->count; i++) {
        if (before->all[i].pid == pid)
            return before->all[i].shared_bytes;
    }
    return resident_bytes;
}

/*
 * Only their own pages count: a fork shares the rest. One that is recorded speaks for itself.
 * What is resident is quick to read, and what is shared takes a walk of every page.
 */
static int64_t read_descendants(bool is_exact)
{
    static int pids[MOST_WAITING];
    static Children now, before;
    before.count = now.count;
    memcpy(before.all, now.all, (size_t)now.count * sizeof(Child));
    now.count = 0;
    int64_t bytes = 0;
    for (int count = add_children(getpid(), pids, 0); count > 0 && now.count < MOST_WAITING;) {
        int pid = pids[--count];
        if (journal_exists_for(pid))
            continue;
        int64_t resident_bytes = read_field(pid, "status", "RssAnon:");
        int64_t shared_bytes = find_shared(pid, resident_bytes, is_exact, &before);
        now.all[now.count++] = (Child){pid, shared_bytes};
        bytes += MAX(resident_bytes - shared_bytes, 0);
        count = add_children(pid, pids, count);
    }
    return bytes;
}

static void read_helpers(int64_t bytes[HOST_KINDS])
{
    static Allowance exact = {.parts = 100}, quick = {.parts = 100};
    Allowance *allowance = is_left(&exact) ? &exact : &quick;
    if (!is_left(allowance))
        return;
    int64_t start_us = read_clock_us(CLOCK_THREAD_CPUTIME_ID);
    bytes[HOST_HELPERS] = read_descendants(allowance == &exact);
    allowance->spent_us += read_clock_us(CLOCK_THREAD_CPUTIME_ID) - start_us;
}

/* The job's malloc() waits for this one. Where this waits for that, it costs the job nothing. */
static void read_heap(int64_t resident_bytes, int64_t bytes[HOST_KINDS])
{
    static Allowance allowance = {.parts = 500};
    if (!is_left(&allowance))
        return;
    int64_t start_us = read_clock_us(CLOCK_THREAD_CPUTIME_ID);
    Heap heap = host_heap();
    allowance.spent_us += read_clock_us(CLOCK_THREAD_CPUTIME_ID) - start_us;
    /* malloc() also counts pages that were never touched, or that it has given back. */
    bytes[HOST_HEAP] = MIN(MAX(heap.used_bytes, 0), resident_bytes);
    bytes[HOST_FREE_HEAP] = MIN(MAX(heap.free_bytes, 0), resident_bytes - bytes[HOST_HEAP]);
    bytes[HOST_MAPPINGS] = resident_bytes - bytes[HOST_HEAP] - bytes[HOST_FREE_HEAP];
}

void host_memory_read(bool is_the_end)
{
    static int64_t bytes[HOST_KINDS];
    int64_t resident_bytes = read_host_rss_bytes();
    if (resident_bytes == UNKNOWN)
        return;
    /* What the interpreter frees as it ends was in use. */
    if (!is_the_end && !python_is_ending()) {
        read_heap(resident_bytes, bytes);
        read_helpers(bytes);
    }
    bytes[HOST_UNREAD] =
        resident_bytes - bytes[HOST_HEAP] - bytes[HOST_FREE_HEAP] - bytes[HOST_MAPPINGS];
    recorder_lock();
    accounts_set_host(bytes);
    recorder_unlock();
}
