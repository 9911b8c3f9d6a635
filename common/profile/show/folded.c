/* The fullest rank's peak as folded stacks, for flame graphs and speedscope. */
#include "profile/show/overview.h"

#include "profile/lines.h"
#include "profile/sources.h"

#include <inttypes.h>

/* A semicolon would start another frame. */
static void add_frame(GString *stack, const char *name)
{
    g_autofree char *text = g_strdelimit(g_strdup(name), ";", ',');
    g_string_append_printf(stack, "%s%s", stack->len ? ";" : "", text);
}

static void add_site(GString *stack, const Process *process, const CallSite *site)
{
    for (guint at = site->depth; at-- > 0;) {
        const Frame *frame = site_frame(process, site, at);
        const char *name = frame_name(process, frame);
        const char *library = basename(process_library(process, frame->library)->path);
        add_frame(stack, name ? name : text_format("%s+0x%x", library, frame->offset));
    }
    if (site->depth)
        add_frame(stack, site->call);
}

static void write_account(const Process *process, Charge charge, GString *out)
{
    const Account *account = process_account(process, charge.account);
    bool is_tensor = account->owner == OWNER_TENSORS;
    g_autoptr(GString) stack = g_string_new(is_tensor ? TENSORS_ALLOCATOR "'s allocator" : "");
    g_autoptr(GPtrArray) frames = stack_frames(process, account->stack);
    add_frame(stack, share_title((Share){account->owner, account->name, 0}));
    if (account->site && !is_tensor)
        add_frame(stack, cause_titles[charge_source(process, charge).cause]);
    for (guint i = 0; i < frames->len; i++)
        add_frame(stack, frames->pdata[i]);
    add_site(stack, process, process_site(process, account->site));
    g_string_append_printf(out, "%s %" PRId64 "\n", stack->str, charge.added_bytes);
}

/* In place of the allocator's segments: the tensors at their own peak, and the rest as cache. */
static bool write_tensors(const Overview *overview, GString *out)
{
    const Track *tensors = tracks_find(overview->tracks, OWNER_TENSORS, "");
    if (!tensors)
        return false;
    const Process *process = overview->fullest->process;
    g_autoptr(GArray) held = holder_charges_between(overview->fullest, 0, tensors->peak);
    FOR_EACH_IN (const Charge, charge, held) {
        if (process_account(process, charge->account)->owner == OWNER_TENSORS &&
            charge->added_bytes)
            write_account(process, *charge, out);
    }
    int64_t cache_bytes =
        shares_bytes(overview->shares, (Share){OWNER_ALLOCATOR, TENSORS_ALLOCATOR, 0}) -
        tensors->owner.bytes;
    if (cache_bytes > 0)
        g_string_append_printf(out, TENSORS_ALLOCATOR "'s allocator;cache %" PRId64 "\n",
                               cache_bytes);
    return true;
}

void overview_write_folded(const Overview *overview, GString *out)
{
    const Holder *holder = overview->fullest;
    const Process *process = holder->process;
    g_autoptr(GArray) held = holder_charges_between(holder, 0, holder->peak);
    /* A graph or module is freed at another site than made it, and then only the sum is true. */
    bool has_loss[OWNERS] = {0};
    FOR_EACH_IN (const Charge, charge, held)
        has_loss[process_account(process, charge->account)->owner] |= charge->added_bytes < 0;
    for (Owner owner = 0; owner_is_on_gpu(owner); owner++) {
        int64_t bytes = shares_bytes(overview->shares, (Share){owner, "", 0});
        if (has_loss[owner] && bytes > 0)
            g_string_append_printf(out, "%s %" PRId64 "\n", owner_titles[owner], bytes);
    }
    bool has_tensors = write_tensors(overview, out);
    FOR_EACH_IN (const Charge, charge, held) {
        const Account *account = process_account(process, charge->account);
        if (owner_is_on_gpu(account->owner) && !has_loss[account->owner] && charge->added_bytes &&
            !(has_tensors && owner_holds_tensors(account->owner, account->name)))
            write_account(process, *charge, out);
    }
}
