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
    g_autofree char *title = case_key_title(&item->key, item->label);
    chart->name = g_strconcat("explained ", title, NULL);
    chart->title = g_strdup_printf("GPU memory by cause: %s on %s", item->key.bench, item->label);
    chart->subtitle = g_strdup_printf("MiB gained and freed on rank %d · %s", item->rank, title);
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

/* The figures come first, so that a phone shows them. */
static void write_row(const char *step, Amount amount, const char *cause, const char *text,
                      GString *out)
{
    put(out, "<tr><td class=\"tight\">%s</td>", step);
    put_number_cell(out, in_mib(amount.gpu_bytes));
    put_number_cell(out, in_mib(amount.pinned_bytes));
    put(out, "<td>%s</td><td class=\"long\">%s</td></tr>\n", cause, text);
}

/* Its rows add up to the step's total. */
static void write_sources(const Branch *step, GString *out)
{
    g_autofree char *title = branch_title(step);
    Amount smaller = {0};
    Amount uncalled = step->total;
    guint count = 0;
    for (guint i = 0; i < step->sources->len; i++) {
        const Source *source = &g_array_index(step->sources, Source, i);
        g_autofree char *text = source->count ? source_describe(source) : g_strdup("");
        uncalled = amount_minus(uncalled, source->amount);
        if (!source->amount.gpu_bytes && !source->amount.pinned_bytes)
            continue;
        if (++count <= MOST_SOURCES)
            write_row(title, source->amount, cause_titles[source->cause], text, out);
        else
            smaller = amount_plus(smaller, source->amount);
    }
    g_autofree char *more = g_strdup_printf("%u more", count - MOST_SOURCES);
    if (count > MOST_SOURCES)
        write_row(title, smaller, more, "", out);
    if (amount_is_notable(uncalled))
        write_row(title, uncalled, cause_titles[CAUSE_UNATTRIBUTED], "", out);
}

static void add_explanation(Page *page, const Palette *palette, const Explanation *item,
                            bool is_open)
{
    g_autoptr(GPtrArray) steps = explanation_fold(item);
    g_autofree char *title = case_key_title(&item->key, item->label);
    /* Rounded down, so that 100% means all of it. */
    g_autofree char *badge =
        g_strdup_printf("%d%% placed", (int)(100 * profile_placed(item->steps)));
    page_open_box(page, TONE_PLAIN, steps->len ? badge : "no steps", title, is_open);
    page_list(page, (char **)item->notes->pdata, item->notes->len);
    add_chart(page, palette, item, steps);
    put(page->body,
        "<details class=\"more\" open><summary>Functions</summary><div class=\"scroll\"><table>\n"
        "<tr><th>Step</th><th class=\"number\">GPU, MiB</th><th class=\"number\">Pinned, MiB</th>"
        "<th>Cause</th><th>Function and calls</th></tr>\n");
    for (guint i = 0; i < steps->len; i++)
        write_sources(steps->pdata[i], page->body);
    put(page->body, "</table></div></details>\n</details>\n");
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
