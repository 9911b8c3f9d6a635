#include "host_memory.h"

#include "accounts.h"
#include "journal.h"
#include "python.h"
#include "sensors/host.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

/* The job's malloc() waits for a reading of the heap, and a child's page faults for one of it. */
#define ALLOWANCE_US 500000
#define ALLOWANCE_SHARE 500

#define MOST_WAITING 4096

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

/* Only their own pages count: a fork shares the rest. One that is recorded speaks for itself. */
static int64_t read_descendants(void)
{
    static int pids[MOST_WAITING];
    int64_t bytes = 0;
    for (int count = add_children(getpid(), pids, 0); count > 0;) {
        int pid = pids[--count];
        if (journal_exists_for(pid))
            continue;
        char path[64];
        snprintf(path, sizeof path, "/proc/%d/smaps_rollup", pid);
        int64_t own_bytes = read_proc_field(path, "Private_Dirty:", KIB);
        bytes += MAX(own_bytes, 0);
        count = add_children(pid, pids, count);
    }
    return bytes;
}

static void read_kinds(int64_t resident_bytes, int64_t bytes[HOST_KINDS])
{
    Heap heap = host_heap();
    /* malloc() also counts pages that were never touched, or that it has given back. */
    bytes[HOST_HEAP] = MIN(MAX(heap.used_bytes, 0), resident_bytes);
    bytes[HOST_FREE_HEAP] = MIN(MAX(heap.free_bytes, 0), resident_bytes - bytes[HOST_HEAP]);
    bytes[HOST_MAPPINGS] = resident_bytes - bytes[HOST_HEAP] - bytes[HOST_FREE_HEAP];
    bytes[HOST_HELPERS] = read_descendants();
}

void host_memory_read(bool is_the_end)
{
    static int64_t bytes[HOST_KINDS];
    static int64_t spent_us;
    int64_t resident_bytes = read_host_rss_bytes();
    int64_t start_us = journal_time_us();
    if (resident_bytes == UNKNOWN)
        return;
    /* What the interpreter frees as it ends was in use. */
    if (!is_the_end && !python_is_ending() &&
        spent_us < ALLOWANCE_US + start_us / ALLOWANCE_SHARE) {
        read_kinds(resident_bytes, bytes);
        spent_us += journal_time_us() - start_us;
    }
    bytes[HOST_UNREAD] =
        resident_bytes - bytes[HOST_HEAP] - bytes[HOST_FREE_HEAP] - bytes[HOST_MAPPINGS];
    recorder_lock();
    accounts_set_host(bytes);
    recorder_unlock();
}
