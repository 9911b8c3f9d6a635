/* The process's file. Each line goes to the kernel as it ends, and so outlasts a SIGKILL. */
#pragma once

#include "locks.h"
#include "model/recording.h"

#include <time.h>

/* Locked. Starts the recording and its clock. Returns 0 or an errno. */
int journal_open(void);

/* Whether that process of this host has a file too. */
bool journal_exists_for(int pid);

/* Whether the recording has started and not yet ended. */
bool journal_is_open(void);

/* After either, nothing more is written. The second is for the child of a fork. */
void journal_close(void);
void journal_leave_to_parent(void);

/* Ends the recording early, says why on stderr, and lets a reader know. It needs no lock. */
void journal_give_up(const char *why);

/* Since the recording started. */
int64_t journal_time_us(void);
int64_t read_clock_us(clockid_t clock);

/* All three are locked. */
void journal_add(const char *format, ...) __attribute__((format(printf, 1, 2)));
void journal_add_text(const char *text);
void journal_end(void);

/* A whole line, or its end. */
#define journal_line(...) (journal_add(__VA_ARGS__), journal_end())

/* notes.c. What the recording lacks. Each note is written once. */
void note_lack(const char *kind, const char *name);
void note_lack_locked(const char *kind, const char *name);

/*
 * settings.c. The job's variables for NCCL, NVSHMEM and CUDA. Both are locked. Call the second once
 * a communicator is ready, when NCCL's threads no longer change them.
 */
void settings_write_before_init(void);
void settings_write_after_init(void);

/* folder.c. Says on stderr and in the folder that this process has no recording. */
void folder_mark_lost(const char *why);
