#include "profile/show/overview.h"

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

static Overview overview_of_attempt(const Recording *recording)
{
    Overview overview = {.recording = recording, .verdict = growth_verdict(recording), .placed = 1};
    overview.fullest = recording_fullest(recording);
    overview.most_outside = recording->holders->pdata[0];
    for (guint i = 0; i < recording->holders->len; i++) {
        const Holder *holder = recording->holders->pdata[i];
        overview.most_outside = holder->headroom_bytes > overview.most_outside->headroom_bytes
                                    ? holder
                                    : overview.most_outside;
        if (holder->shortage.count &&
            (!overview.out_of_memory ||
             shortage_time_us(holder) > shortage_time_us(overview.out_of_memory)))
            overview.out_of_memory = holder;
    }
    overview.shares = holder_shares(overview.fullest, overview.fullest->peak);
    int64_t unplaced = shares_bytes(overview.shares, (Share){OWNER_UNATTRIBUTED, "", 0});
    if (holder_peak_bytes(overview.fullest) > 0)
        overview.placed =
            MAX(1 - fabs((double)unplaced) / (double)holder_peak_bytes(overview.fullest), 0);
    return overview;
}

static int gravity(const Overview *overview)
{
    return 2 * (overview->verdict.growths->len > 0) + (overview->out_of_memory != NULL);
}

Overview overview_of(const Recording *recording)
{
    Overview gravest = overview_of_attempt(recording);
    const char *lack = recording_lack_of_files(recording);
    for (guint i = 0; i < recording->others->len; i++) {
        lack = lack ? lack : recording_lack_of_files(recording->others->pdata[i]);
        Overview other = overview_of_attempt(recording->others->pdata[i]);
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
    if (overview->verdict.growths->len)
        return EXIT_REGRESSION;
    return overview->lack ? EXIT_BAD_INPUT : EXIT_DONE;
}

void overview_clear(Overview *overview)
{
    growth_verdict_clear(&overview->verdict);
    g_clear_pointer(&overview->shares, g_array_unref);
}

char *family_members(const Family *family)
{
    GString *text = g_string_new(NULL);
    guint size = family_first(family)->members->len;
    g_autofree int *ranks = g_new(int, size);
    for (guint i = 0; i < MIN(family->comms->len, MOST_COMMS); i++) {
        for (guint j = 0; j < size; j++)
            ranks[j] = comm_member(family->comms->pdata[i], j)->holder->rank;
        g_autofree char *list =
            format_ranges(ranks, size, family->comms->len > 1 ? MOST_RANGES / 2 : MOST_RANGES);
        g_string_append_printf(text, "%s[%s]", i ? " " : "", list);
    }
    if (family->comms->len > MOST_COMMS)
        g_string_append_printf(text, " and %u more", family->comms->len - MOST_COMMS);
    return g_string_free(text, FALSE);
}

static char *say_ranks(const GArray *ranks)
{
    g_autofree char *list =
        format_ranges((const int *)(void *)ranks->data, ranks->len, MOST_RANGES);
    return g_strdup_printf("ank%s %s", plural(ranks->len), list);
}

static char *say_mib(double bytes)
{
    double mib = bytes / (double)MIB;
    g_autofree char *number = format_number(fabs(mib) < 10 ? mib : round(mib), false);
    return g_strconcat(number, " MiB", NULL);
}

static char *say_time(double seconds)
{
    if (seconds < 120)
        return g_strdup_printf("%.0f s", seconds);
    if (seconds < 2 * 3600)
        return g_strdup_printf("%.0f min", seconds / 60);
    return seconds < 48 * 3600 ? g_strdup_printf("%.0f h", seconds / 3600)
                               : g_strdup_printf("%.0f days", seconds / 86400);
}

char *overview_headline(const Overview *overview)
{
    const Recording *recording = overview->recording;
    g_autoptr(StringSet) releases = recording_releases(recording);
    g_autofree char *nccl = string_set_join(releases, " and ");
    g_autofree char *length =
        say_time((double)(recording->end_us - recording->start_us) / G_USEC_PER_SEC);
    return g_strdup_printf("%u rank%s of %s%s%s, %s%s", recording->holders->len,
                           plural(recording->holders->len), overview->fullest->process->program,
                           *nccl ? ", NCCL " : "", nccl, length,
                           recording_is_running(recording) ? " so far" : "");
}

static char *growth_title(const Growth *growth)
{
    const Account *account = growth->account;
    const Communicator *comm =
        account ? process_member(growth->holder->process, account->comm)->whole : NULL;
    return comm ? g_strdup_printf("NCCL's communicator %s", comm->family->name)
                : share_title((Share){growth->owner, account ? account->name : "", 0});
}

/* One sentence for all the ranks that grow in what `title` names. */
static char *say_growth(const GArray *growths, const char *title, char *const *titles)
{
    g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(int));
    Growth most = {.seconds_left = NAN};
    for (guint i = 0; i < growths->len; i++) {
        const Growth *growth = &g_array_index(growths, Growth, i);
        if (!g_str_equal(titles[i], title))
            continue;
        g_array_append_val(ranks, growth->holder->rank);
        most.risen_bytes = MAX(most.risen_bytes, growth->risen_bytes);
        most.bytes_per_s = MAX(most.bytes_per_s, growth->bytes_per_s);
        most.seconds_left = fmin(most.seconds_left, growth->seconds_left);
    }
    g_autofree char *who = say_ranks(ranks);
    g_autofree char *risen = say_mib((double)most.risen_bytes);
    g_autofree char *rate = say_mib(most.bytes_per_s * 60);
    g_autofree char *left = say_time(most.seconds_left);
    GString *line = g_string_new(NULL);
    g_string_printf(line, "GROWING: r%s, in %s: %s%s so far, at %s a minute.", who, title,
                    ranks->len > 1 ? "up to " : "", risen, rate);
    if (!isnan(most.seconds_left))
        g_string_append_printf(line, " At that rate the GPU is full in %s.", left);
    return g_string_free(line, FALSE);
}

GPtrArray *overview_growth(const Overview *overview)
{
    const GArray *growths = overview->verdict.growths;
    guint unjudged = overview->verdict.unjudged;
    const Growth *late = &overview->verdict.late_rise;
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) titles = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) said = g_hash_table_new(g_str_hash, g_str_equal);
    bool is_in_nccl = false;
    for (guint i = 0; i < growths->len; i++) {
        g_ptr_array_add(titles, growth_title(&g_array_index(growths, Growth, i)));
        is_in_nccl |= g_array_index(growths, Growth, i).owner == OWNER_NCCL;
    }
    for (guint i = 0; i < titles->len; i++) {
        if (g_hash_table_add(said, titles->pdata[i]) && lines->len < MOST_LINES)
            g_ptr_array_add(lines, say_growth(growths, titles->pdata[i], (char **)titles->pdata));
    }
    if (g_hash_table_size(said) > MOST_LINES)
        lines_add(lines, "%u more owners grow; --format json has them all.",
                  g_hash_table_size(said) - MOST_LINES);
    if (growths->len && !is_in_nccl && overview->recording->comms->len && !overview->lack)
        lines_add(lines, "NCCL's memory does not grow.");
    if (overview->lack && !growths->len)
        lines_add(lines, "CANNOT TELL whether the job grows, as %s.", overview->lack);
    else if (unjudged == overview->recording->holders->len)
        lines_add(lines, "The job has launched too few kernels to tell whether it grows.");
    else if (unjudged)
        lines_add(lines, "%s%u rank%s launched too few kernels to tell.",
                  growths->len ? "" : "No growth was found, but ", unjudged, plural(unjudged));
    else if (!growths->len && !late->holder)
        lines_add(lines, "No rank grows.");
    if (!growths->len && late->holder) {
        g_autofree char *title = growth_title(late);
        g_autofree char *risen = say_mib((double)late->risen_bytes);
        lines_add(lines,
                  "No steady growth, but rank %d rose by %s in %s after the first quarter of its "
                  "work. A longer run would tell a leak from a warm-up.",
                  late->holder->rank, risen, title);
    }
    return lines;
}

GPtrArray *overview_shortage(const Overview *overview)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    const Holder *holder = overview->out_of_memory;
    if (!holder)
        return lines;
    const Shortage *shortage = &holder->shortage;
    const Moment *moment = holder_moment(holder, shortage->moment);
    const Account *account = process_account(holder->process, shortage->account);
    g_autofree char *who = share_title((Share){account->owner, account->name, 0});
    g_autofree char *asked = shortage->bytes ? say_mib((double)shortage->bytes) : g_strdup("more");
    g_autofree char *held = say_mib((double)moment->gpu_bytes);
    g_autofree char *room = say_mib((double)MAX(moment->free_bytes, 0));
    g_autofree char *total = say_mib((double)holder->total_bytes);
    g_autofree char *others =
        say_mib((double)MAX(holder->total_bytes - moment->free_bytes - moment->gpu_bytes, 0));
    lines_add(lines, "OUT OF MEMORY: on rank %d, %s asked for %s after %.1f s%s.", holder->rank,
              who, asked, (double)moment->time_us / G_USEC_PER_SEC,
              holder_last(holder)->work > moment->work ? ", and the job went on" : "");
    if (holder->total_bytes)
        lines_add(lines,
                  "Of the GPU's %s, this rank held %s, other processes and the driver %s, and %s "
                  "were free.",
                  total, held, others, room);
    g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(int));
    int64_t count = 0;
    for (guint i = 0; i < overview->recording->holders->len; i++) {
        const Holder *other = overview->recording->holders->pdata[i];
        count += other->shortage.count;
        g_array_append_vals(ranks, &other->rank, other->shortage.count > 0);
    }
    g_autofree char *where = say_ranks(ranks);
    if (count > 1)
        lines_add(lines, "It is the last of %" G_GINT64_FORMAT " allocations that failed, on r%s.",
                  count, where);
    return lines;
}

char *overview_headroom(const Overview *overview)
{
    g_autofree char *room = say_mib((double)overview->most_outside->headroom_bytes);
    return g_strdup_printf(
        "Headroom: leave %s of each GPU outside the framework's allocator. Rank %d took that much.",
        room, overview->most_outside->rank);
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

static void note_ranks(const Recording *recording, bool (*applies)(const Holder *),
                       const char *what, GPtrArray *lines)
{
    g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(int));
    for (guint i = 0; i < recording->holders->len; i++) {
        const Holder *holder = recording->holders->pdata[i];
        g_array_append_vals(ranks, &holder->rank, applies(holder));
    }
    g_autofree char *who = say_ranks(ranks);
    if (ranks->len)
        lines_add(lines, "R%s: %s", who, what);
}

static void note_files(const Recording *recording, GPtrArray *lines)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    string_set_copy_to(recording->unread, all);
    for (guint i = 0; i < recording->processes->len; i++) {
        const Process *process = recording->processes->pdata[i];
        if (process->is_cut || process->is_damaged)
            lines_add(all, "%s:%d: it is %s here, and was read up to this line.", process->path,
                      process->whole_lines + 1, process->is_cut ? "cut short" : "damaged");
    }
    for (guint i = 0; i < MIN(all->len, MOST_LINES); i++)
        g_ptr_array_add(lines, text_printable(all->pdata[i]));
    if (all->len > MOST_LINES)
        lines_add(lines, "%u more files are not whole.", all->len - MOST_LINES);
}

GPtrArray *overview_notes(const Overview *overview)
{
    const Recording *recording = overview->recording;
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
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
    char *on_names = holder_note_on_names(overview->fullest);
    if (on_names)
        g_ptr_array_add(lines, on_names);
    if (recording->attempts > 1)
        lines_add(lines,
                  "The job was started %d times. This is attempt %d, and the others are left out.",
                  recording->attempts, recording->attempt);
    recording_collect_gaps(recording, lines);
    return lines;
}
