/* The numbers of distinct calls and of distinct lists of them, and their counts. All is locked. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Calls, in the order in which they were made. */
typedef struct {
    int count, room;
    uint16_t *calls;
} Sequence;

/* 0 when there are too many. The caller writes the line of one that is new. */
int call_number(uint64_t hash, bool *is_new);

/* Whether that one has a number, or else the job has had few enough to give it one as it is. */
bool call_may_be_exact(uint64_t hash);

void call_count(int number);

/* Writes the counts that have changed: all, or else those that have by much. */
void calls_write_counts(bool all);

void sequence_add(Sequence *sequence, int call);

/* Gives it a number as a call has, and empties it. */
int sequence_close(Sequence *sequence, const char *kind);
