/* Saved explanations: each step's memory by cause, and the functions that allocated it. */
#include "profile/wording.h"
#include "report/sections.h"

#define MOST_OPEN 3
#define MOST_SOURCES 8

/* Which colour each cause has, in every chart of the page. */
typedef struct {
    int of[CAUSES];
    const char *titles[COLOURS + 1];
} Palette;

static void add_moved_bytes(const Explanation *item, int64_t *by_cause)
{
    for (guint i = 0; i < item->steps->len; i++) {
        for (Cause cause = 0; cause < CAUSES; cause++)
            by_cause[cause] += ABS(branch_cause(item->steps->pdata[i], cause).gpu_bytes);
    }
}

/* There are more causes than colours, so the smallest share the last. The unattributed is grey. */
static Palette palette_of(const Explanations *all)
{
    int64_t moved[CAUSES] = {0};
    for (guint i = 0; i < all->len; i++)
        add_moved_bytes(all->pdata[i], moved);
    Palette palette = {.of[CAUSE_UNATTRIBUTED] = COLOURS};
    palette.titles[COLOURS - 1] = "other causes";
    palette.titles[COLOURS] = cause_titles[CAUSE_UNATTRIBUTED];
    int taken = 0;
    for (Cause cause = 0; cause < CAUSE_UNATTRIBUTED; cause++) {
        int larger = 0;
        for (Cause other = 0; other < CAUSE_UNATTRIBUTED; other++)
            larger +=
                moved[other] > moved[cause] || (moved[other] == moved[cause] && other < cause);
        palette.of[cause] = larger < COLOURS - 1 ? taken++ : COLOURS - 1;
        if (larger < COLOURS - 1)
            palette.titles[palette.of[cause]] = cause_titles[cause];
    }
    return palette;
}

static void add_bar(Chart *chart, const Palette *palette, const Branch *step)
{
    Bar bar = {.total = step->total.gpu_bytes};
    bool has_part = false;
    for (Cause cause = 0; cause < CAUSES; cause++) {
        int64_t bytes = branch_cause(step, cause).gpu_bytes;
        bar.parts[palette->of[cause]] += bytes;
        has_part |= bytes != 0;
    }
    if (!has_part)
        return;
    bar.name = branch_title(step);
    g_ptr_array_add(chart->bars, g_memdup2(&bar, sizeof bar));
}

static void add_chart(Page *page, const Palette *palette, const Explanation *item,
                      const GPtrArray *steps)
{
    g_autoptr(Chart) chart = chart_new();
    const char *title = case_key_title(&item->key, item->label);
    chart->name = text_format("explained %s", title);
    chart->title = text_format("GPU memory by cause: %s on %s", item->key.bench, item->label);
    chart->subtitle = text_format("MiB gained and freed on rank %d · %s", item->rank, title);
    chart->total_title = "net";
    for (int colour = 0; colour <= COLOURS; colour++)
        g_ptr_array_add(chart->parts, (char *)palette->titles[colour]);
    for (guint i = 0; i < steps->len; i++)
        add_bar(chart, palette, steps->pdata[i]);
    chart_note_site(chart, item->facts.gpu, item->facts.driver, item->facts.transport);
    g_autoptr(StringSet) caveats = string_set_new();
    case_collect_caveats(&item->key, &item->facts, caveats);
    string_set_copy_to(caveats, chart->notes);
    if (chart->bars->len)
        page_chart(page, g_steal_pointer(&chart));
}

static void add_explanation(Page *page, const Palette *palette, const Explanation *item,
                            bool is_open)
{
    g_autoptr(GPtrArray) steps = explanation_fold(item);
    const char *title = case_key_title(&item->key, item->label);
    /* Rounded down, so that 100% means all of it. */
    const char *badge = text_format("%d%% placed", (int)(100 * profile_placed(item->steps)));
    page_open_box(page, TONE_PLAIN, steps->len ? badge : "no steps", title, is_open);
    page_list(page, (char **)item->notes->pdata, item->notes->len);
    add_chart(page, palette, item, steps);
    g_autoptr(GString) tree = g_string_new(NULL);
    profile_write(
        steps, (TreeStyle){"MiB by step, cause and function", MOST_SOURCES, "others", true}, tree);
    put(page->body, "<div class=\"scroll\"><pre>%s</pre></div>\n</details>\n", tree->str);
}

void section_explanations(Page *page)
{
    const Explanations *all = page->input.explanations;
    if (!all || !all->len)
        return;
    page_heading(
        page, "explained", "Explained",
        "Where the memory went, on the rank that held most. \"Placed\" is the share of its "
        "GPU memory, gained and freed, that has a known cause.");
    Palette palette = palette_of(all);
    for (guint i = 0; i < all->len; i++)
        add_explanation(page, &palette, all->pdata[i], i < MOST_OPEN);
}
