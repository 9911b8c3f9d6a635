/* A recording for programs, and for Perfetto. docs/formats.md lists the fields. */
#include "profile/show/overview.h"

#include "base/json.h"
#include "profile/lines.h"
#include "profile/show/findings.h"
#include "profile/show/milestones.h"
#include "profile/sources.h"

#include <math.h>

#define JSON_VERSION 1
#define MOST_LINES 50

/* Takes the value. */
static void dump(json_t *value, size_t flags, GString *out)
{
    g_autofree char *text = json_dumps(value, flags | JSON_REAL_PRECISION(12));
    g_string_append(out, text);
    json_decref(value);
}

static double in_seconds(int64_t time_us)
{
    return (double)time_us / G_USEC_PER_SEC;
}

static json_t *share_of(Share share)
{
    return json_pack("{ss ss sI}", "owner", owner_words[share.owner], "name", share.name, "bytes",
                     (json_int_t)share.bytes);
}

/* Takes the shares. */
static json_t *shares_of(GArray *shares, bool with_tensors)
{
    json_t *owners = json_array();
    for (guint i = 0; i < shares->len; i++) {
        if (with_tensors || g_array_index(shares, Share, i).owner != OWNER_TENSORS)
            json_array_append_new(owners, share_of(g_array_index(shares, Share, i)));
    }
    g_array_unref(shares);
    return owners;
}

/* Takes both, and returns the first with the fields of the second. */
static json_t *joined(json_t *first, json_t *second)
{
    json_object_update_new(first, second);
    return first;
}

static json_t *line_of(const Process *process, int stack)
{
    g_autoptr(GPtrArray) frames = stack_frames(process, stack);
    return json_pack("{ss? so}", "line", stack_line(process, stack), "stack", json_texts(frames));
}

static json_t *lines_of(const GPtrArray *tracks, const Holder *holder, guint moment)
{
    g_autoptr(GArray) lines = tracks_lines(tracks, holder, moment);
    json_t *list = json_array();
    for (guint i = 0; i < MIN(lines->len, MOST_LINES); i++) {
        const HeldLine *line = &g_array_index(lines, HeldLine, i);
        json_t *held = json_pack("{sI sI}", "bytes", (json_int_t)line->held.bytes, "count",
                                 (json_int_t)line->held.count);
        json_array_append_new(list, joined(joined(share_of(line->track->owner), held),
                                           line_of(holder->process, line->track->stack)));
    }
    return list;
}

/* Tensors are known only at their own peak, at a failure and at the end. */
static json_t *moment_of(const Holder *holder, guint at, bool with_tensors)
{
    const Moment *moment = holder_moment(holder, at);
    return json_pack("{sf sI sI so}", "time_s", in_seconds(moment->time_us), "gpu_bytes",
                     (json_int_t)moment->gpu_bytes, "free_bytes", (json_int_t)moment->free_bytes,
                     "owners", shares_of(holder_shares(holder, at), with_tensors));
}

static json_t *shortage_of(const Holder *holder, const GPtrArray *tracks)
{
    const Shortage *shortage = &holder->shortage;
    if (!shortage->count)
        return json_null();
    const Account *account = process_account(holder->process, shortage->account);
    json_t *asked = joined(share_of((Share){account->owner, account->name, shortage->bytes}),
                           line_of(holder->process, shortage->stack));
    return joined(asked, json_pack("{sI so so}", "failures", (json_int_t)shortage->count, "at",
                                   moment_of(holder, shortage->moment, true), "lines",
                                   lines_of(tracks, holder, shortage->moment)));
}

static json_t *rank_of(const Overview *overview, const Holder *holder)
{
    const Process *process = holder->process;
    g_autoptr(GPtrArray) tracks = overview_tracks(overview, holder);
    return json_pack("{si ss si ss sI sI so so so si so}", "rank", holder->rank, "host",
                     process->host, "pid", process->pid, "gpu", holder->uuid, "gpu_total_bytes",
                     (json_int_t)holder->total_bytes, "headroom_bytes",
                     (json_int_t)holder->headroom_bytes, "peak",
                     moment_of(holder, holder->peak, false), "last",
                     moment_of(holder, holder->moments->len - 1, process->has_ended),
                     "out_of_memory", shortage_of(holder, tracks), "helpers", holder->helpers,
                     "own_peaks", shares_of(tracks_own_peaks(tracks), true));
}

static json_t *comm_of(const Communicator *comm)
{
    json_t *members = json_array();
    FOR_EACH (const Member, member, comm->members)
        json_array_append_new(members, json_pack("{si sI}", "rank", member->holder->rank, "bytes",
                                                 (json_int_t)member->most_bytes));
    const Family *parent = comm->family->parent;
    return json_pack("{ss ss? si so ss?}", "name", comm->family->name, "from",
                     parent ? parent->name : NULL, "size", comm->first->ranks, "members", members,
                     "line", stack_line(comm->first->holder->process, comm->first->stack));
}

static json_t *growths_of(const GArray *growths)
{
    json_t *list = json_array();
    FOR_EACH_IN (const Growth, growth, growths) {
        json_t *figures = json_pack(
            "{si ss ss sI sI sI so sb sf so}", "rank", growth->holder->rank, "owner",
            owner_words[growth->owner.owner], "name", growth->owner.name, "bytes",
            (json_int_t)growth->risen_bytes, "held_bytes", (json_int_t)growth->owner.bytes, "count",
            (json_int_t)growth->count, "each_bytes",
            growth->each_bytes ? json_integer(growth->each_bytes) : json_null(),
            "are_communicators", growth->are_comms, "bytes_per_s", growth->bytes_per_s,
            "seconds_left",
            isnan(growth->seconds_left) ? json_null() : json_real(growth->seconds_left));
        json_array_append_new(list,
                              joined(figures, line_of(growth->holder->process, growth->stack)));
    }
    return list;
}

static json_t *profile_of(const Holder *holder)
{
    g_autoptr(Profile) profile = holder_profile(holder, holder->peak);
    json_t *sources = json_array();
    FOR_EACH (const Branch, branch, profile) {
        FOR_EACH_IN (const Source, source, branch->sources)
            json_array_append_new(
                sources,
                json_pack("{ss ss ss ss sI sI sI}", "owner", branch->name, "cause",
                          cause_names[source->cause], "function", source->function, "call",
                          source->call, "count", (json_int_t)source->count, "each_bytes",
                          (json_int_t)source->each_bytes, "bytes",
                          (json_int_t)source->amount.gpu_bytes + source->amount.pinned_bytes));
    }
    return json_pack("{si so}", "rank", holder->rank, "sources", sources);
}

void overview_write_json(const Overview *overview, GString *out)
{
    g_autoptr(GPtrArray) notes = overview_notes(overview);
    const Recording *recording = overview->recording;
    GArray *const *found = overview->verdict.found;
    json_t *ranks = json_array();
    json_t *comms = json_array();
    json_t *rises = growths_of(found[GROWTH_ROSE]);
    for (guint i = 0; i < recording->holders->len; i++)
        json_array_append_new(ranks, rank_of(overview, recording->holders->pdata[i]));
    for (guint i = 0; i < recording->comms->len; i++)
        json_array_append_new(comms, comm_of(recording->comms->pdata[i]));
    json_t *verdict = json_pack(
        "{si ss so so sO? so si ss?}", "version", JSON_VERSION, "verdict", overview_word(overview),
        "growth", growths_of(found[GROWTH_GOES_ON]), "cache", growths_of(found[GROWTH_OF_CACHE]),
        "late_rise", json_array_get(rises, 0), "rises", rises, "unjudged_ranks",
        (int)overview->verdict.unjudged, "cannot_tell", overview->lack);
    json_t *figures =
        json_pack("{sb ss? sI so so so so so}", "running", recording_is_running(recording),
                  "machine", recording->machine, "headroom_bytes",
                  (json_int_t)overview->most_outside->headroom_bytes, "notes", json_texts(notes),
                  "ranks", ranks, "communicators", comms, "profile", profile_of(overview->fullest),
                  "lines", lines_of(overview->tracks, overview->fullest, AT_PEAKS));
    dump(joined(verdict, figures), JSON_INDENT(2), out);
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

static void write_milestones(const Holder *holder, int64_t start_us, GString *out)
{
    g_autoptr(GArray) milestones = holder_milestones(holder);
    for (guint i = 0; i < milestones->len; i++) {
        Milestone milestone = g_array_index(milestones, Milestone, i);
        json_t *args = line_of(holder->process, milestone.stack);
        if (milestone.kind == MILESTONE_FAILURE)
            json_object_set_new(args, "MiB", json_real(in_mib(holder->shortage.bytes)));
        write_event(holder, "i", milestone_titles[milestone.kind], start_us + milestone.time_us,
                    args, out);
    }
}

void overview_write_trace(const Overview *overview, GString *out)
{
    const GPtrArray *holders = overview->recording->holders;
    g_string_append(out, "{\"traceEvents\": [");
    FOR_EACH (const Holder, holder, holders) {
        int64_t start_us = holder->process->start_us - overview->recording->start_us;
        write_event(holder, "M", "process_name", 0,
                    json_pack("{ss}", "name", text_format("rank %d", holder->rank)), out);
        write_counters(holder, start_us, out);
        write_milestones(holder, start_us, out);
    }
    for (GrowthKind kind = 0; kind < GROWTH_KINDS; kind++) {
        FOR_EACH_IN (const Growth, growth, overview->verdict.found[kind]) {
            const Process *process = growth->holder->process;
            write_event(growth->holder, "i", growth_describe(growth),
                        process->start_us - overview->recording->start_us +
                            holder_moment(growth->holder, growth->top)->time_us,
                        line_of(process, growth->stack), out);
        }
    }
    g_string_append(out, "\n]}\n");
}
