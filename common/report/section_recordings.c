/* Recorded jobs: who held each rank's peak, and how that came about. */
#include "profile/show/overview.h"
#include "report/sections.h"

#include "base/sort.h"

#define MOST_BARS 16
#define MOST_STEPS 120

#define MOST_LINES 20

/* The owners from this one on share a part of a bar. */
G_STATIC_ASSERT(OWNER_IMPORTED == COLOURS);

static Chart *chart_of(const Overview *overview, const char *kind, const char *title)
{
    const Recording *recording = overview->recording;
    g_autofree char *name = g_path_get_basename(recording->path);
    Chart *chart = chart_new();
    chart->name = text_format("job %s %s", name, kind);
    chart->title = text_format("%s: %s", title, name);
    chart->subtitle = overview_headline(overview);
    if (recording->machine)
        lines_add(chart->notes, "Modelled: a twin of %s, with NVLS off.", recording->machine);
    return chart;
}

static int fullest_first(gconstpointer a, gconstpointer b)
{
    return ORDER_OF(holder_peak_bytes(*(Holder *const *)b), holder_peak_bytes(*(Holder *const *)a));
}

static void add_peaks(Page *page, const Overview *overview)
{
    Chart *chart = chart_of(overview, "peaks", "MiB of GPU memory at each rank's peak");
    g_autoptr(GPtrArray) holders = g_ptr_array_copy(overview->recording->holders, NULL, NULL);
    if (holders->len > MOST_BARS) {
        g_ptr_array_sort(holders, fullest_first);
        lines_add(chart->notes, "These are the %d ranks that held most.", MOST_BARS);
    }
    chart->total_title = "total";
    for (Owner owner = 0; owner <= COLOURS; owner++)
        g_ptr_array_add(
            chart->parts,
            (char *)(owner < COLOURS ? owner_titles[owner] : "imports, helpers and unattributed"));
    for (guint i = 0; i < MIN(holders->len, MOST_BARS); i++) {
        const Holder *holder = holders->pdata[i];
        int64_t bytes[OWNERS] = {0};
        for (guint at = 1; at <= holder->peak; at++)
            holder_advance(holder, at, bytes);
        Bar bar = {.name = text_format("rank %d", holder->rank),
                   .total = holder_peak_bytes(holder)};
        for (Owner owner = 0; owner_is_on_gpu(owner); owner++)
            bar.parts[MIN(owner, COLOURS)] += bytes[owner];
        g_ptr_array_add(chart->bars, g_memdup2(&bar, sizeof bar));
    }
    page_chart(page, chart);
}

/* The job's time in equal steps of a whole number of units. */
typedef struct {
    const char *unit;
    int64_t unit_us, step, steps;
} Clock;

static Clock clock_of(const Recording *recording)
{
    int64_t length_us = recording->end_us - recording->start_us;
    Clock clock = length_us < 30 * G_TIME_SPAN_SECOND
                      ? (Clock){"milliseconds", G_TIME_SPAN_MILLISECOND, 0, 0}
                  : length_us < G_TIME_SPAN_HOUR ? (Clock){"seconds", G_TIME_SPAN_SECOND, 0, 0}
                                                 : (Clock){"minutes", G_TIME_SPAN_MINUTE, 0, 0};
    clock.step = length_us / clock.unit_us / MOST_STEPS + 1;
    clock.steps = length_us / clock.unit_us / clock.step + 1;
    return clock;
}

/* The most in each step of time, for one owner, or for OWNERS the total. NULL if that is all 0. */
static GArray *trace(const Recording *recording, const Holder *holder, Owner owner)
{
    Clock clock = clock_of(recording);
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(Point));
    int64_t bytes[OWNERS + 1] = {0};
    int64_t offset_us = holder->process->start_us - recording->start_us;
    bool has_any = false;
    for (guint step = 0, at = 1; step <= clock.steps && at < holder->moments->len; step++) {
        Point point = {step * clock.step, bytes[owner]};
        for (; at < holder->moments->len &&
               offset_us + holder_moment(holder, at)->time_us <= point.x * clock.unit_us;
             at++) {
            holder_advance(holder, at, bytes);
            bytes[OWNERS] = holder_moment(holder, at)->gpu_bytes;
            point.y = MAX(point.y, bytes[owner]);
        }
        has_any |= point.y != 0;
        g_array_append_val(points, point);
    }
    return has_any ? g_steal_pointer(&points) : NULL;
}

/* Each line is named for its first member, which is a place in `names`. */
static void add_lines(Page *page, const Overview *overview, Chart *chart, const GPtrArray *names)
{
    chart->x_title = clock_of(overview->recording).unit;
    chart_lines_sort(chart);
    chart_lines_fold(chart);
    for (guint i = 0; i < chart->lines->len; i++) {
        Line *line = chart->lines->pdata[i];
        const char *first = names->pdata[g_array_index(line->members, guint, 0)];
        line->name = line->members->len > 1
                         ? text_format("%s and %u more", first, line->members->len - 1)
                         : text_keep(first);
    }
    if (chart->lines->len)
        page_chart(page, chart);
    else
        chart_free(chart);
}

static void add_ranks_over_time(Page *page, const Overview *overview)
{
    const GPtrArray *holders = overview->recording->holders;
    Chart *chart = chart_of(overview, "ranks", "GPU memory of each rank");
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < holders->len; i++) {
        g_autoptr(GArray) points = trace(overview->recording, holders->pdata[i], OWNERS);
        lines_add(names, "rank %d", ((const Holder *)holders->pdata[i])->rank);
        if (points)
            chart_lines_add(chart, points, i);
    }
    add_lines(page, overview, chart, names);
}

static void add_owners_over_time(Page *page, const Overview *overview)
{
    const char *title = text_format("GPU memory of rank %d by owner", overview->fullest->rank);
    Chart *chart = chart_of(overview, "owners", title);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (Owner owner = 0; owner <= OWNER_MANAGED; owner++) {
        g_autoptr(GArray) points = trace(overview->recording, overview->fullest, owner);
        g_ptr_array_add(names, (char *)owner_titles[owner]);
        if (points)
            chart_lines_add(chart, points, owner);
    }
    add_lines(page, overview, chart, names);
}

static void open_table(const char *title, const char *const heads[4], GString *out)
{
    put(out,
        "<details class=\"more\" open><summary>%s</summary><div class=\"scroll\"><table>\n"
        "<tr><th>%s</th><th class=\"number\">%s</th><th>%s</th><th>%s</th></tr>\n",
        title, heads[0], heads[1], heads[2], heads[3]);
}

static void add_row(const char *name, int64_t bytes, const char *detail, const char *line,
                    GString *out)
{
    put(out, "<tr><td class=\"tight\">%s</td>", name);
    put_number_cell(out, in_mib(bytes));
    put(out, "<td>%s</td><td>%s</td></tr>\n", detail, line ? line : "");
}

/* If the rank ran out of memory, they are of that moment. */
static void write_lines(const Overview *overview, GString *out)
{
    const Holder *holder = overview->out_of_memory ? overview->out_of_memory : overview->fullest;
    g_autoptr(GPtrArray) tracks = overview_tracks(overview, holder);
    g_autoptr(GArray) lines = tracks_lines(tracks, holder, holder->shortage.moment);
    const char *title = text_format("The largest lines, on rank %d %s", holder->rank,
                                    overview->out_of_memory ? "when it ran out" : "at its peak");
    if (!lines->len)
        return;
    open_table(title, (const char *[]){"Owner", "MiB", "Count", "Made at"}, out);
    for (guint i = 0; i < MIN(lines->len, MOST_LINES); i++) {
        const HeldLine *line = &g_array_index(lines, HeldLine, i);
        const char *owner = share_title(line->track->owner);
        const char *count = format_number((double)line->held.count, false);
        add_row(owner, line->held.bytes, count, line->track->line, out);
    }
    put(out, "</table></div></details>\n");
}

static void write_comms(const Overview *overview, GString *out)
{
    g_autoptr(GPtrArray) rows = overview_comms(overview);
    if (!rows->len)
        return;
    open_table("Communicators", (const char *[]){"Name", "Most on a rank, MiB", "Ranks", "Made at"},
               out);
    for (guint i = 0; i < rows->len; i++) {
        const CommRow *row = rows->pdata[i];
        add_row(row->name, row->most_bytes, row->members, row->line, out);
    }
    put(out, "</table></div></details>\n");
}

static Tone tone_of(const Overview *overview)
{
    if (overview->out_of_memory || verdict_is_growth(&overview->verdict))
        return TONE_BAD;
    if (overview->lack)
        return TONE_WARNING;
    return g_str_equal(overview_word(overview), "no growth") ? TONE_GOOD : TONE_PLAIN;
}

static void add_recording(Page *page, const Recording *recording)
{
    g_auto(Overview) overview = overview_of(recording, 0);
    Tone tone = tone_of(&overview);
    const char *state = overview.out_of_memory ? "out of memory" : overview_word(&overview);
    g_autofree char *name = g_path_get_basename(recording->path);
    const char *mib = format_number(in_mib(holder_peak_bytes(overview.fullest)), false);
    const char *title = text_format("Peak of the job %s", name);
    page_tile(page, "jobs", tone, title, text_format("%s MiB", mib), state);

    g_autoptr(GPtrArray) lines = overview_shortage(&overview);
    g_ptr_array_extend_and_steal(lines, overview_growth(&overview));
    lines_add(lines, "%s", overview_headroom(&overview));
    g_ptr_array_extend_and_steal(lines, overview_notes(&overview));
    page_open_box(page, tone, state, name, true);
    page_list(page, (char **)lines->pdata, lines->len);
    add_peaks(page, &overview);
    add_ranks_over_time(page, &overview);
    add_owners_over_time(page, &overview);
    write_lines(&overview, page->body);
    write_comms(&overview, page->body);
    put(page->body, "</details>\n");
}

void section_recordings(Page *page)
{
    const GPtrArray *recordings = page->input.recordings;
    if (!recordings || !recordings->len)
        return;
    page_heading(page, "jobs", "Recorded jobs",
                 "Who held the GPU's memory, as NVML counts it for each process.");
    for (guint i = 0; i < recordings->len; i++)
        add_recording(page, recordings->pdata[i]);
}
