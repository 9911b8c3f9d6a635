#include "profile/show/overview.h"

#include "profile/lines.h"
#include "profile/show/findings.h"
#include "profile/sources.h"

#include <math.h>

/* So that a job of any size fits one screen. */
#define MOST_RANGES 6
#define MOST_COMMS 3
#define MOST_LINES 4

static int64_t shortage_time_us(const Holder *holder)
{
    return holder->process->start_us + holder_moment(holder, holder->shortage.moment)->time_us;
}

Overview overview_of_attempt(const Recording *recording, unsigned ignored)
{
    Overview overview = {.recording = recording,
                         .verdict = growth_verdict(recording, ignored),
                         .ignored = ignored,
                         .placed = 1};
    overview.fullest = recording_fullest(recording);
    overview.most_outside = recording->holders->pdata[0];
    FOR_EACH (const Holder, holder, recording->holders) {
        overview.most_outside = holder->headroom_bytes > overview.most_outside->headroom_bytes
                                    ? holder
                                    : overview.most_outside;
        if (holder->shortage.count &&
            (!overview.out_of_memory ||
             shortage_time_us(holder) > shortage_time_us(overview.out_of_memory)))
            overview.out_of_memory = holder;
    }
    const Holder *failed = overview.out_of_memory;
    overview.has_stopped_short =
        failed && holder_last(failed)->work <= holder_moment(failed, failed->shortage.moment)->work;
    overview.shares = holder_shares(overview.fullest, overview.fullest->peak);
    overview.tracks = holder_tracks(overview.fullest);
    int64_t unplaced = shares_bytes(overview.shares, (Share){OWNER_UNATTRIBUTED, "", 0});
    if (holder_peak_bytes(overview.fullest) > 0)
        overview.placed =
            MAX(1 - fabs((double)unplaced) / (double)holder_peak_bytes(overview.fullest), 0);
    return overview;
}

static int gravity(const Overview *overview)
{
    return 2 * verdict_is_growth(&overview->verdict) + (overview->out_of_memory != NULL);
}

Overview overview_of(const Recording *recording, unsigned ignored)
{
    Overview gravest = overview_of_attempt(recording, ignored);
    const char *lack = recording_lack_of_files(recording);
    for (guint i = 0; i < recording->others->len; i++) {
        lack = lack ? lack : recording_lack_of_files(recording->others->pdata[i]);
        Overview other = overview_of_attempt(recording->others->pdata[i], ignored);
        bool is_graver = gravity(&other) > gravity(&gravest);
        overview_clear(is_graver ? &gravest : &other);
        gravest = is_graver ? other : gravest;
    }
    /* Another attempt may well have ended before all of its ranks had come. */
    gravest.lack = lack ? lack : recording_lack_of_ranks(gravest.recording);
    return gravest;
}

ExitCode overview_exit_code(const Overview *overview)
{
    if (verdict_is_growth(&overview->verdict))
        return EXIT_REGRESSION;
    return overview->lack ? EXIT_BAD_INPUT : EXIT_DONE;
}

const char *overview_word(const Overview *overview)
{
    const GrowthVerdict *verdict = &overview->verdict;
    if (overview_exit_code(overview) != EXIT_DONE)
        return verdict_is_growth(verdict) ? "grows" : "cannot tell";
    if (verdict->found[GROWTH_OF_CACHE]->len || verdict->found[GROWTH_ROSE]->len)
        return verdict->found[GROWTH_OF_CACHE]->len ? "cache" : "rose";
    return verdict->unjudged ? "too short" : "no growth";
}

GPtrArray *overview_tracks(const Overview *overview, const Holder *holder)
{
    return holder == overview->fullest ? g_ptr_array_ref(overview->tracks) : holder_tracks(holder);
}

void overview_clear(Overview *overview)
{
    growth_verdict_clear(&overview->verdict);
    g_clear_pointer(&overview->tracks, g_ptr_array_unref);
    g_clear_pointer(&overview->shares, g_array_unref);
}

static const char *family_members(const Family *family)
{
    g_autoptr(GString) text = g_string_new(NULL);
    guint size = family_first(family)->members->len;
    g_autofree int *ranks = g_new(int, size);
    for (guint i = 0; i < MIN(family->comms->len, MOST_COMMS); i++) {
        for (guint j = 0; j < size; j++)
            ranks[j] = comm_member(family->comms->pdata[i], j)->holder->rank;
        const char *list =
            format_ranges(ranks, size, family->comms->len > 1 ? MOST_RANGES / 2 : MOST_RANGES);
        g_string_append_printf(text, "%s[%s]", i ? " " : "", list);
    }
    if (family->comms->len > MOST_COMMS)
        g_string_append_printf(text, " and %u more", family->comms->len - MOST_COMMS);
    return text_keep(text->str);
}

GPtrArray *overview_comms(const Overview *overview)
{
    GPtrArray *rows = owning_array_new();
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    FOR_EACH (const Family, family, overview->recording->families) {
        const Member *member = family_first(family)->first;
        const char *line = stack_line(member->holder->process, member->stack);
        const char *members = family_members(family);
        const char *apart =
            member->is_used ? family->name : text_format("%" G_GINT64_FORMAT, family->most_bytes);
        const char *key = text_format("%s%s", members, line ? line : apart);
        CommRow *row = g_hash_table_lookup(known, key);
        if (!row) {
            row = NEW(CommRow, NULL, members, line, G_MAXINT64, 0, 0, family);
            g_ptr_array_add(rows, row);
            g_hash_table_insert(known, (char *)key, row);
        }
        row->least_bytes = MIN(row->least_bytes, family->least_bytes);
        row->most_bytes = MAX(row->most_bytes, family->most_bytes);
        row->name = row->families++
                        ? text_format("%s and %d more", row->first->name, row->families - 1)
                        : family->name;
    }
    return rows;
}

const char *overview_headline(const Overview *overview)
{
    const Recording *recording = overview->recording;
    g_autoptr(StringSet) releases = recording_releases(recording);
    const char *nccl = string_set_join(releases, " and ");
    const char *length =
        say_time((double)(recording->end_us - recording->start_us) / G_USEC_PER_SEC);
    return text_format("%u rank%s of %s%s%s, %s%s", recording->holders->len,
                       plural(recording->holders->len), overview->fullest->process->program,
                       *nccl ? ", NCCL " : "", nccl, length,
                       recording_is_running(recording) ? " so far" : "");
}

static bool rose_in_nccl(const GrowthVerdict *verdict)
{
    bool rose = false;
    for (GrowthKind kind = 0; kind < GROWTH_KINDS; kind++) {
        FOR_EACH_IN (const Growth, growth, verdict->found[kind])
            rose |= growth->owner.owner == OWNER_NCCL;
    }
    return rose;
}

GPtrArray *overview_growth(const Overview *overview)
{
    const GrowthVerdict *verdict = &overview->verdict;
    GPtrArray *lines = owning_array_new();
    verdict_say_findings(verdict, overview->has_stacks, lines);
    bool grows = verdict_is_growth(verdict);
    bool knows_nccl = overview->recording->comms->len && !overview->lack &&
                      !(overview->ignored >> OWNER_NCCL & 1);
    if (grows && knows_nccl && !rose_in_nccl(verdict))
        lines_add(lines, "NCCL's memory does not grow.");
    if (overview->lack && !grows)
        lines_add(lines, "CANNOT TELL whether the job grows, as %s.", overview->lack);
    else if (verdict->unjudged == overview->recording->holders->len)
        lines_add(lines, "The job has launched too few kernels to tell whether it grows.");
    else if (verdict->unjudged)
        lines_add(lines, "%s%u rank%s launched too few kernels to tell.",
                  lines->len ? "" : "No growth was found, but ", verdict->unjudged,
                  plural(verdict->unjudged));
    else if (!grows && verdict->found[GROWTH_ROSE]->len && !overview->out_of_memory)
        lines_add(lines,
                  "No rise is shown to go on. A longer run would tell a leak from a warm-up.");
    else if (!lines->len)
        lines_add(lines, "No rank grows.");
    for (Owner owner = 0; owner < OWNERS; owner++) {
        if (overview->ignored >> owner & 1)
            lines_add(lines, "Left out of the verdict: %s.", owner_titles[owner]);
    }
    return lines;
}

GPtrArray *overview_shortage(const Overview *overview)
{
    GPtrArray *lines = owning_array_new();
    const Holder *holder = overview->out_of_memory;
    if (!holder)
        return lines;
    const Shortage *shortage = &holder->shortage;
    const Moment *moment = holder_moment(holder, shortage->moment);
    const Account *account = process_account(holder->process, shortage->account);
    const char *who = share_title((Share){account->owner, account->name, 0});
    const char *asked = shortage->bytes ? say_mib((double)shortage->bytes) : "more";
    const char *others =
        say_mib((double)MAX(holder->total_bytes - moment->free_bytes - moment->gpu_bytes, 0));
    const char *line = stack_line(holder->process, shortage->stack);
    lines_add(lines, "OUT OF MEMORY: on rank %d, %s asked for %s after %.1f s%s%s%s.", holder->rank,
              who, asked, (double)moment->time_us / G_USEC_PER_SEC, line ? ", at " : "",
              line ? line : "", overview->has_stopped_short ? "" : ", and the job went on");
    say_stack(holder->process, overview->has_stacks ? shortage->stack : 0, lines);
    if (holder->total_bytes)
        lines_add(lines,
                  "Of the GPU's %s, this rank held %s, other processes and the driver %s, and %s "
                  "were free.",
                  say_mib((double)holder->total_bytes), say_mib((double)moment->gpu_bytes), others,
                  say_mib((double)MAX(moment->free_bytes, 0)));
    g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(int));
    int64_t count = 0;
    FOR_EACH (const Holder, other, overview->recording->holders) {
        count += other->shortage.count;
        g_array_append_vals(ranks, &other->rank, other->shortage.count > 0);
    }
    if (count > 1)
        lines_add(lines, "It is the last of %" G_GINT64_FORMAT " allocations that failed, on r%s.",
                  count, say_ranks(ranks));
    return lines;
}

const char *overview_headroom(const Overview *overview)
{
    return text_format(
        "Memory to reserve: %s of each GPU, which rank %d held outside the framework's allocator.",
        say_mib((double)overview->most_outside->headroom_bytes), overview->most_outside->rank);
}

static bool has_no_nvml(const Holder *holder)
{
    return !holder->has_nvml;
}

static bool was_killed(const Holder *holder)
{
    const Process *process = holder->process;
    return !process->has_ended && !process->is_running && !process->is_cut &&
           !process->is_damaged && !process->has_stopped;
}

static void note_unseen(const Overview *overview, GPtrArray *lines)
{
    bool has_tensors = tracks_find(overview->tracks, OWNER_TENSORS, "") != NULL;
    for (guint i = 0; !has_tensors && i < overview->shares->len; i++) {
        const Share *share = &g_array_index(overview->shares, Share, i);
        if (share->owner == OWNER_ALLOCATOR)
            lines_add(
                lines,
                "The tensors of %s were not followed, so what its allocator holds may be cache.",
                share->name);
    }
    const char *python = recording_gaps_named(overview->recording, "python");
    if (python)
        lines_add(lines,
                  "There are no lines for %s, as it is not CPython 3.10 to 3.14 with the GIL.",
                  python);
}

static void note_ranks(const Recording *recording, bool (*applies)(const Holder *),
                       const char *what, GPtrArray *lines)
{
    g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(int));
    FOR_EACH (const Holder, holder, recording->holders)
        g_array_append_vals(ranks, &holder->rank, applies(holder));
    if (ranks->len)
        lines_add(lines, "R%s: %s", say_ranks(ranks), what);
}

static void note_files(const Recording *recording, GPtrArray *lines)
{
    g_autoptr(GPtrArray) all = owning_array_new();
    string_set_copy_to(recording->unread, all);
    FOR_EACH (const Process, process, recording->processes) {
        if (process->is_cut || process->is_damaged)
            lines_add(all, "%s:%d: it is %s here, and was read up to this line.", process->path,
                      process->whole_lines + 1, process->is_cut ? "cut short" : "damaged");
    }
    for (guint i = 0; i < MIN(all->len, MOST_LINES); i++)
        lines_add(lines, "%s", text_printable(all->pdata[i]));
    if (all->len > MOST_LINES)
        lines_add(lines, "%u more files are not whole.", all->len - MOST_LINES);
}

GPtrArray *overview_notes(const Overview *overview)
{
    const Recording *recording = overview->recording;
    GPtrArray *lines = owning_array_new();
    if (recording->machine)
        lines_add(lines,
                  "The job ran on a twin: one node of %s was modelled on one GPU, with NVLS off. "
                  "Time and the GPU's generation were not modelled.",
                  recording->machine);
    note_files(recording, lines);
    note_ranks(recording, was_killed,
               "the recording has no end. The process was killed, or runs on another host.", lines);
    note_ranks(recording, has_no_nvml,
               "NVML gave no figure, so the context, kernel code, stack and graphs are missing.",
               lines);
    note_unseen(overview, lines);
    const char *on_names = holder_note_on_names(overview->fullest);
    if (on_names)
        lines_add(lines, "%s", on_names);
    if (recording->attempts > 1)
        lines_add(lines,
                  "The job was started %d times. This is attempt %d, and the others are left out.",
                  recording->attempts, recording->attempt);
    recording_collect_gaps(recording, lines);
    return lines;
}
