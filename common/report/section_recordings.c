/* Recorded jobs: their findings, and who held their memory over time. */
#include "profile/show/milestones.h"
#include "profile/show/overview.h"
#include "report/sections.h"

#include <string.h>

#define SLICES 240 /* of a job's time */
#define LONGEST_IN_SECONDS (10 * G_TIME_SPAN_MINUTE)

static const char *place_of_job(const Recording *recording)
{
    const char *gpu = recording_fullest(recording)->model;
    return recording->machine ? text_format("a twin of %s", recording->machine) : gpu;
}

static Chart *chart_of(const Recording *recording, const Holder *holder, const char *memory)
{
    g_autofree char *name = g_path_get_basename(recording->path);
    const char *place = place_of_job(recording);
    Chart *chart =
        chart_new(text_format("job %s %s", name, memory),
                  text_format("%s memory: %s%s%s", memory, name, *place ? ", " : "", place),
                  text_format("Rank %d, by owner", holder->rank));
    if (recording->machine)
        lines_add(chart->notes, "Modelled on one %s, with NVLS off.",
                  *holder->model ? holder->model : "GPU");
    return chart;
}

/* Adds the levels of the owners from `first` to `last`. Each has one colour on the whole page. */
static void add_owners(Chart *chart, Owner first, Owner last, guint x, const int64_t *bytes)
{
    for (Owner owner = first; owner <= last; owner++) {
        Shape shape = owner == OWNER_TENSORS ? SHAPE_LINE : SHAPE_PART;
        Series *series = chart_series(chart, shape, owner_titles[owner]);
        series->colour = owner_words[owner];
        series_add(series, x, bytes[owner]);
    }
}

/* Marks of one kind that fall in one slice are drawn as one. */
static void add_marks(Chart *chart, const Holder *holder, int64_t slice_us)
{
    static const char *const symbols[MILESTONE_KINDS] = {"▼", "◆", "✕"};
    g_autoptr(GArray) milestones = holder_milestones(holder);
    FOR_EACH_IN (const Milestone, milestone, milestones) {
        Series *marks = chart_series(chart, SHAPE_MARKS, milestone_titles[milestone->kind]);
        marks->symbol = symbols[milestone->kind];
        marks->colour = milestone->kind == MILESTONE_FAILURE ? "rise" : "soft";
        Point point = {MIN(milestone->time_us / slice_us + 1, SLICES), 0};
        if (!marks->points->len || series_point(marks, marks->points->len - 1).x != point.x)
            g_array_append_val(marks->points, point);
    }
}

/* Each slice of time shows its fullest moment, so that the parts add up and no peak is lost. */
static void add_history(Page *page, Chart *chart, const Holder *holder, Owner first, Owner last)
{
    int64_t length_us = MAX(holder->process->length_us, holder_last(holder)->time_us);
    int64_t slice_us = length_us / SLICES + 1;
    bool is_long = length_us > LONGEST_IN_SECONDS;
    chart->x_title = is_long ? "minutes" : "seconds";
    chart->x_scale = (double)slice_us / (double)(is_long ? G_TIME_SPAN_MINUTE : G_TIME_SPAN_SECOND);
    add_marks(chart, holder, slice_us);

    int64_t bytes[OWNERS] = {0};
    for (guint slice = 0, at = 1; slice <= SLICES; slice++) {
        int64_t shown[OWNERS];
        int64_t most = -1;
        memcpy(shown, bytes, sizeof shown);
        for (; at < holder->moments->len && holder_moment(holder, at)->time_us < slice * slice_us;
             at++) {
            const Moment *moment = holder_moment(holder, at);
            int64_t total = owner_is_on_gpu(first) ? moment->gpu_bytes
                                                   : moment->pinned_bytes + moment->host_bytes;
            holder_advance(holder, at, bytes);
            if (total >= most)
                memcpy(shown, bytes, sizeof shown);
            most = MAX(most, total);
        }
        /* Tensors come first, so that their line is drawn over the areas. */
        if (owner_is_on_gpu(first))
            add_owners(chart, OWNER_TENSORS, OWNER_TENSORS, slice, shown);
        add_owners(chart, first, last, slice, shown);
    }
    page_chart(page, chart);
}

/* The rank that ran out of memory, or else grew most, or else held most. */
static const Holder *holder_to_show(const Overview *overview)
{
    const GArray *growths = overview->verdict.found[GROWTH_GOES_ON];
    if (overview->out_of_memory)
        return overview->out_of_memory;
    return growths->len ? g_array_index(growths, Growth, 0).holder : overview->fullest;
}

static Tone tone_of(const Overview *overview)
{
    if (overview->out_of_memory || verdict_is_growth(&overview->verdict))
        return TONE_BAD;
    if (overview->lack)
        return TONE_WARNING;
    return g_str_equal(overview_word(overview), "no growth") ? TONE_GOOD : TONE_PLAIN;
}

static void add_recording(Page *page, const Recording *recording, guint number)
{
    g_auto(Overview) overview = overview_of(recording, 0);
    const char *state = overview.out_of_memory ? "out of memory" : overview_word(&overview);
    g_autofree char *name = g_path_get_basename(recording->path);
    string_set_add(page->places, place_of_job(recording));
    page_heading(page, text_format("job%u", number), tone_of(&overview),
                 text_format("%s: %s", name, state), overview_headline(&overview));
    g_autoptr(GPtrArray) lines = overview_shortage(&overview);
    g_ptr_array_extend_and_steal(lines, overview_growth(&overview));
    page_list(page, lines);

    const Holder *holder = holder_to_show(&overview);
    add_history(page, chart_of(recording, holder, "GPU"), holder, OWNER_CONTEXT,
                OWNER_UNATTRIBUTED);
    add_history(page, chart_of(recording, holder, "Host"), holder, OWNER_PINNED, OWNER_HOST);
    g_autoptr(GString) text = g_string_new(NULL);
    overview_write_text(&overview, text);
    page_text(page, text->str);
}

void section_recordings(Page *page)
{
    for (guint i = 0; i < page->input.recordings->len; i++)
        add_recording(page, page->input.recordings->pdata[i], i + 1);
}
