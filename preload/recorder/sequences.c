#include "sequences.h"

#include "journal.h"
#include "map.h"

#include <stdlib.h>

/* A job whose sizes keep changing has them rounded up from this many distinct calls on. */
#define MOST_EXACT_CALLS 1024

/* A count is written again once it has grown by this share. */
#define COUNT_SHARE 8

static struct {
    Map known;
    int count;
    struct {
        int64_t made, written;
    } counts[RECORDING_MAX_CALLS + 1];
} calls;

int call_number(uint64_t hash, bool *is_new)
{
    Numbered *known = map_find(&calls.known, hash);
    *is_new = !known && calls.count < RECORDING_MAX_CALLS &&
              (known = map_add(&calls.known, hash, sizeof *known));
    if (*is_new)
        known->number = ++calls.count;
    if (!known)
        note_lack_locked("limit", "calls");
    return known ? known->number : 0;
}

bool call_may_be_exact(uint64_t hash)
{
    return calls.count < MOST_EXACT_CALLS || map_find(&calls.known, hash);
}

static void write_count(int number)
{
    calls.counts[number].written = calls.counts[number].made;
    journal_line("made %lld %d %lld", (long long)journal_time_us(), number,
                 (long long)calls.counts[number].made);
}

void call_count(int number)
{
    if (calls.counts[number].made++ == 0)
        write_count(number);
}

void calls_write_counts(bool all)
{
    for (int i = 1; i <= calls.count; i++) {
        if (calls.counts[i].made - calls.counts[i].written >
            (all ? 0 : calls.counts[i].written / COUNT_SHARE))
            write_count(i);
    }
}

void sequence_add(Sequence *sequence, int call)
{
    if (sequence->count == sequence->room && sequence->room < RECORDING_MAX_ENTRIES) {
        int room = 2 * sequence->room + 16;
        uint16_t *more = realloc(sequence->calls, room * sizeof *more);
        if (more)
            *sequence = (Sequence){sequence->count, room, more};
    }
    if (sequence->count < sequence->room && sequence->count < RECORDING_MAX_ENTRIES)
        sequence->calls[sequence->count++] = (uint16_t)call;
    else
        note_lack_locked("limit", "entries");
}

int sequence_close(Sequence *sequence, const char *kind)
{
    bool is_new = false;
    int number = call_number(hash_bytes(hash_bytes(HASH_START, kind, 1), sequence->calls,
                                        sequence->count * sizeof *sequence->calls),
                             &is_new);
    if (is_new) {
        journal_add("%s %d", kind, number);
        for (int i = 0; i < sequence->count; i++)
            journal_add(" %d", sequence->calls[i]);
        journal_end();
    }
    free(sequence->calls);
    *sequence = (Sequence){0};
    return number;
}
