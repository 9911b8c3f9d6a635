#include "profile/show/findings.h"

#include "base/lists.h"
#include "base/sort.h"
#include "profile/lines.h"

#include <math.h>

/* So that a job of any size fits one screen. */
#define MOST_RANGES 6
static const guint most_sentences[GROWTH_KINDS] = {4, 2, 2};

const char *say_ranks(const GArray *ranks)
{
    const char *list = format_ranges((const int *)(void *)ranks->data, ranks->len, MOST_RANGES);
    return text_format("ank%s %s", plural(ranks->len), list);
}

const char *say_mib(double bytes)
{
    double mib = bytes / (double)MIB;
    return text_format("%s MiB", format_number(fabs(mib) < 10 ? mib : round(mib), false));
}

const char *say_time(double seconds)
{
    if (seconds < 120)
        return text_format("%.0f s", seconds);
    if (seconds < 2 * 3600)
        return text_format("%.0f min", seconds / 60);
    return seconds < 48 * 3600 ? text_format("%.0f h", seconds / 3600)
                               : text_format("%.0f days", seconds / 86400);
}

void say_stack(const Process *process, int stack, GPtrArray *lines)
{
    g_autoptr(GPtrArray) frames = stack_frames(process, stack);
    FOR_EACH (const char, text, frames)
        lines_add(lines, "    %s", text);
}

/* Its figures are the largest of those `ranks`, which `are_equal` or not. */
static void add_claim(const Growth *growth, const GArray *ranks, bool are_equal, GString *text)
{
    const char *title = share_title(growth->owner);
    const char *held = say_mib((double)growth->owner.bytes);
    const char *risen = say_mib((double)growth->risen_bytes);
    const char *each = say_mib((double)growth->each_bytes);
    const char *keep = ranks->len > 1 ? "keep" : "keeps";
    const char *up_to = are_equal ? "" : "up to ";
    g_string_append_printf(text, "r%s ", say_ranks(ranks));
    if (growth->is_side_effect) {
        g_string_append_printf(text, "gained %s%s in %s with those communicators", up_to, risen,
                               title);
        return;
    }
    if (growth->are_comms)
        g_string_append_printf(text, "%s making communicators that are %snever destroyed", keep,
                               growth->are_unused ? "never used and " : "");
    else if (growth->count && growth->owner.owner == OWNER_TENSORS)
        g_string_append_printf(text, "%s more and more tensors", keep);
    else if (growth->count)
        g_string_append_printf(text, "%s more and more allocations in %s", keep, title);
    else
        g_string_append_printf(text, "gained %s%s in %s, to %s", up_to, risen, title, held);
    if (growth->count)
        g_string_append_printf(text, ": %s%s at %s each, %s in all", up_to,
                               format_number((double)growth->count, false), each, held);
    else if (growth->kind == GROWTH_GOES_ON && growth->each_bytes)
        g_string_append_printf(text, ", in steps of %s", each);
    if (growth->line)
        g_string_append_printf(text, ", made at %s", growth->line);
}

const char *growth_describe(const Growth *growth)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(int));
    add_claim(growth, g_array_append_val(ranks, growth->holder->rank), true, text);
    return text_keep(text->str);
}

static const char *cure_of_cache(const Growth *growth)
{
    if (growth->owner.owner == OWNER_HOST)
        return "It is free, and malloc_trim(0) gives it back.";
    const Process *process = growth->holder->process;
    for (int i = 1; i < (int)process->accounts->len; i++) {
        const Account *account = process_account(process, i);
        if (account->owner == OWNER_ALLOCATOR &&
            g_str_equal(process_site(process, account->site)->call, "cuMemAlloc"))
            return "Tensors hold little of that. PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True "
                   "keeps less.";
    }
    return "Tensors hold little of that, and torch.cuda.empty_cache() gives it back.";
}

/* `alike` are one finding on several ranks, the largest first. */
static void say_finding(const GPtrArray *alike, GPtrArray *lines)
{
    static const char *const words[GROWTH_KINDS] = {"GROWING: ", "Cache: ", "Rose: "};
    const Growth *growth = alike->pdata[0];
    g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(int));
    double seconds_left = NAN;
    bool are_equal = true;
    FOR_EACH (const Growth, other, alike) {
        g_array_append_val(ranks, other->holder->rank);
        seconds_left = fmin(seconds_left, other->seconds_left);
        are_equal &= other->owner.bytes == growth->owner.bytes;
    }
    g_array_sort(ranks, compare_ints);
    GString *line = g_string_new(words[growth->kind]);
    add_claim(growth, ranks, are_equal, line);
    g_string_append_c(line, '.');
    if (growth->kind == GROWTH_OF_CACHE)
        g_string_append_printf(line, " %s", cure_of_cache(growth));
    if (growth->kind == GROWTH_GOES_ON)
        g_string_append_printf(line, " That is %s a minute%s%s.", say_mib(growth->bytes_per_s * 60),
                               isnan(seconds_left) ? "" : ", and the GPU is full in ",
                               isnan(seconds_left) ? "" : say_time(seconds_left));
    g_ptr_array_add(lines, g_string_free(line, FALSE));
}

void verdict_say_findings(const GrowthVerdict *verdict, bool has_stacks, GPtrArray *lines)
{
    for (GrowthKind kind = 0; kind < GROWTH_KINDS; kind++) {
        g_autoptr(GHashTable) by_name = lists_new(g_str_hash, g_str_equal, g_free);
        g_autoptr(GPtrArray) lists = g_ptr_array_new();
        FOR_EACH_IN (Growth, growth, verdict->found[kind])
            lists_add(by_name, g_strjoin("\n", share_title(growth->owner), growth->line, NULL),
                      growth, lists);
        for (guint i = 0; i < MIN(lists->len, most_sentences[kind]); i++) {
            const Growth *growth = ((GPtrArray *)lists->pdata[i])->pdata[0];
            say_finding(lists->pdata[i], lines);
            say_stack(growth->holder->process, has_stacks ? growth->stack : 0, lines);
        }
        if (lists->len > most_sentences[kind])
            lines_add(lines, "And %u smaller; --format json has them all.",
                      lists->len - most_sentences[kind]);
    }
}
