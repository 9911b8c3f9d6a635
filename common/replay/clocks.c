/*
 * One step of a replay makes a whole family at once, though a job's groups may have drifted far
 * apart. So each process is made to wait there for the slowest, and all that it does later is that
 * much later.
 */
#include "replay/parts.h"

/* Past any real clock, and so that the delays of a made-up file cannot overflow. */
#define MOST_US (INT64_C(1) << 60)

static void meet(Family *family, GHashTable *delays)
{
    for (int pass = 0; pass < 2; pass++) {
        FOR_EACH (const Communicator, comm, family->comms) {
            FOR_EACH (const Member, member, comm->members) {
                const Process *process = member->holder->process;
                int64_t *delay_us = g_hash_table_lookup(delays, process);
                int64_t own_us = process->start_us + member->time_us;
                if (pass == 0)
                    family->start_us = MAX(family->start_us, MIN(own_us + *delay_us, MOST_US));
                else
                    *delay_us = MAX(*delay_us, family->start_us - own_us);
            }
        }
    }
}

static bool comes_before(const Member *member, const Event *event)
{
    bool ends = event->kind == EVENT_DESTROY || event->kind == EVENT_ABORT;
    return member->time_us < event->time_us + !ends;
}

static void delay_events(const Process *process)
{
    int64_t offset_us = process->start_us;
    for (guint i = 0, next = 1; i < process->events->len; i++) {
        Event *event = &g_array_index(process->events, Event, i);
        for (; next < process->members->len &&
               comes_before(process_member(process, (int)next), event);
             next++) {
            const Member *member = process_member(process, (int)next);
            if (member->whole)
                offset_us = MAX(offset_us, member->whole->family->start_us - member->time_us);
        }
        event->replay_us = offset_us + event->time_us;
    }
}

void recording_align_clocks(const Recording *recording)
{
    const GPtrArray *processes = recording->processes;
    g_autofree int64_t *delays_us = g_new0(int64_t, processes->len);
    g_autoptr(GHashTable) delays = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < processes->len; i++)
        g_hash_table_insert(delays, processes->pdata[i], &delays_us[i]);
    for (guint i = 0; i < recording->families->len; i++)
        meet(recording->families->pdata[i], delays);
    for (guint i = 0; i < processes->len; i++)
        delay_events(processes->pdata[i]);
}
