/* A recording for programs, and for Perfetto. docs/recordings.md lists the fields. */
#include "profile/show/overview.h"

#include "profile/sources.h"

#include <jansson.h>
#include <math.h>

#define JSON_VERSION 1

static int append(const char *bytes, size_t length, void *out)
{
    g_string_append_len(out, bytes, (gssize)length);
    return 0;
}

/* Takes the value. */
static void dump(json_t *value, size_t flags, GString *out)
{
    json_dump_callback(value, append, out, flags | JSON_REAL_PRECISION(12));
    json_decref(value);
}

static double in_seconds(int64_t time_us)
{
    return (double)time_us / G_USEC_PER_SEC;
}

static json_t *moment_of(const Holder *holder, guint at)
{
    g_autoptr(GArray) shares = holder_shares(holder, at);
    json_t *owners = json_array();
    for (guint i = 0; i < shares->len; i++) {
        const Share *share = &g_array_index(shares, Share, i);
        json_array_append_new(owners,
                              json_pack("{ss ss sI}", "owner", owner_words[share->owner], "name",
                                        share->name, "bytes", (json_int_t)share->bytes));
    }
    const Moment *moment = holder_moment(holder, at);
    return json_pack("{sf sI sI so}", "time_s", in_seconds(moment->time_us), "gpu_bytes",
                     (json_int_t)moment->gpu_bytes, "free_bytes", (json_int_t)moment->free_bytes,
                     "owners", owners);
}

static json_t *shortage_of(const Holder *holder)
{
    const Shortage *shortage = &holder->shortage;
    const Account *account = process_account(holder->process, shortage->account);
    return shortage->count
               ? json_pack("{ss ss sI sI so}", "owner", owner_words[account->owner], "name",
                           account->name, "bytes", (json_int_t)shortage->bytes, "failures",
                           (json_int_t)shortage->count, "at", moment_of(holder, shortage->moment))
               : json_null();
}

static json_t *rank_of(const Holder *holder)
{
    const Process *process = holder->process;
    return json_pack("{si ss si ss sI sI so so so}", "rank", holder->rank, "host", process->host,
                     "pid", process->pid, "gpu", holder->uuid, "gpu_total_bytes",
                     (json_int_t)holder->total_bytes, "headroom_bytes",
                     (json_int_t)holder->headroom_bytes, "peak", moment_of(holder, holder->peak),
                     "last", moment_of(holder, holder->moments->len - 1), "out_of_memory",
                     shortage_of(holder));
}

static json_t *comm_of(const Communicator *comm)
{
    json_t *members = json_array();
    for (guint i = 0; i < comm->members->len; i++) {
        const Member *member = comm_member(comm, i);
        json_array_append_new(members, json_pack("{si sI}", "rank", member->holder->rank, "bytes",
                                                 (json_int_t)member->most_bytes));
    }
    const Family *parent = comm->family->parent;
    return json_pack("{ss ss? si so}", "name", comm->family->name, "from",
                     parent ? parent->name : NULL, "size", comm->first->ranks, "members", members);
}

static json_t *growth_of(const Growth *growth)
{
    return json_pack(
        "{si ss ss sI sf so}", "rank", growth->holder->rank, "owner", owner_words[growth->owner],
        "name", growth->account ? growth->account->name : "", "bytes",
        (json_int_t)growth->risen_bytes, "bytes_per_s", growth->bytes_per_s, "seconds_left",
        isnan(growth->seconds_left) ? json_null() : json_real(growth->seconds_left));
}

static json_t *profile_of(const Holder *holder)
{
    g_autoptr(Profile) profile = holder_profile(holder, holder->peak);
    json_t *sources = json_array();
    for (guint i = 0; i < profile->len; i++) {
        const Branch *branch = profile->pdata[i];
        for (guint j = 0; j < branch->sources->len; j++) {
            const Source *source = branch_source(branch, j);
            json_array_append_new(
                sources,
                json_pack("{ss ss ss ss sI sI sI}", "owner", branch->name, "cause",
                          cause_names[source->cause], "function", source->function, "call",
                          source->call, "count", (json_int_t)source->count, "each_bytes",
                          (json_int_t)source->each_bytes, "bytes",
                          (json_int_t)source->amount.gpu_bytes + source->amount.pinned_bytes));
        }
    }
    return json_pack("{si so}", "rank", holder->rank, "sources", sources);
}

void overview_write_json(const Overview *overview, GString *out)
{
    const Recording *recording = overview->recording;
    g_autoptr(GPtrArray) lines = overview_notes(overview);
    const Growth *late = &overview->verdict.late_rise;
    json_t *ranks = json_array();
    json_t *comms = json_array();
    json_t *growths = json_array();
    json_t *notes = json_array();
    for (guint i = 0; i < recording->holders->len; i++)
        json_array_append_new(ranks, rank_of(recording->holders->pdata[i]));
    for (guint i = 0; i < recording->comms->len; i++)
        json_array_append_new(comms, comm_of(recording->comms->pdata[i]));
    for (guint i = 0; i < overview->verdict.growths->len; i++)
        json_array_append_new(growths,
                              growth_of(&g_array_index(overview->verdict.growths, Growth, i)));
    for (guint i = 0; i < lines->len; i++)
        json_array_append_new(notes, json_string(lines->pdata[i]));
    dump(json_pack("{si sb ss? sI so so? si ss? so so so so}", "version", JSON_VERSION, "running",
                   recording_is_running(recording), "machine", recording->machine, "headroom_bytes",
                   (json_int_t)overview->most_outside->headroom_bytes, "growth", growths,
                   "late_rise", late->holder ? growth_of(late) : NULL, "unjudged_ranks",
                   (int)overview->verdict.unjudged, "cannot_tell", overview->lack, "notes", notes,
                   "ranks", ranks, "communicators", comms, "profile",
                   profile_of(overview->fullest)),
         JSON_INDENT(2), out);
    g_string_append_c(out, '\n');
}

/* To Perfetto, a rank is a process. It keeps 0 for the kernel's own. */
static void write_event(const Holder *holder, const char *phase, const char *name, int64_t time_us,
                        json_t *args, GString *out)
{
    g_string_append(out, out->str[out->len - 1] == '[' ? "\n" : ",\n");
    dump(json_pack("{ss ss si si sI so}", "ph", phase, "name", name, "pid", holder->rank + 1, "tid",
                   holder->rank + 1, "ts", (json_int_t)time_us, "args", args),
         JSON_COMPACT, out);
}

static void write_counters(const Holder *holder, int64_t start_us, GString *out)
{
    int64_t bytes[OWNERS + 1] = {0};
    int64_t written[OWNERS + 1] = {0};
    for (guint at = 1; at < holder->moments->len; at++) {
        const Moment *moment = holder_moment(holder, at);
        holder_advance(holder, at, bytes);
        bytes[OWNERS] = moment->gpu_bytes;
        for (int i = 0; i <= OWNERS; i++) {
            /* A track ends at its last point. */
            if (bytes[i] != written[i] || (bytes[i] && at + 1 == holder->moments->len))
                write_event(holder, "C", i < OWNERS ? owner_titles[i] : "total on the GPU",
                            start_us + moment->time_us, json_pack("{sf}", "MiB", in_mib(bytes[i])),
                            out);
            written[i] = bytes[i];
        }
    }
}

void overview_write_trace(const Overview *overview, GString *out)
{
    const GPtrArray *holders = overview->recording->holders;
    g_string_append(out, "{\"traceEvents\": [");
    for (guint i = 0; i < holders->len; i++) {
        const Holder *holder = holders->pdata[i];
        int64_t start_us = holder->process->start_us - overview->recording->start_us;
        g_autofree char *name = g_strdup_printf("rank %d", holder->rank);
        write_event(holder, "M", "process_name", 0, json_pack("{ss}", "name", name), out);
        write_counters(holder, start_us, out);
        if (holder->shortage.count)
            write_event(holder, "i", "out of memory",
                        start_us + holder_moment(holder, holder->shortage.moment)->time_us,
                        json_pack("{sf}", "MiB", in_mib(holder->shortage.bytes)), out);
    }
    g_string_append(out, "\n]}\n");
}
