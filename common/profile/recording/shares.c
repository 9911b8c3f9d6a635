/* Who held what on a rank, at one of its moments. */
#include "profile/recording/process.h"

#include "base/sort.h"
#include "base/text.h"

#include <string.h>

#define OWNER_TITLE(constant, word, title) title,
const char *const owner_titles[OWNERS] = {OWNER_TABLE(OWNER_TITLE)};

void holder_advance(const Holder *holder, guint at, int64_t bytes[OWNERS])
{
    const Moment *moment = holder_moment(holder, at);
    for (guint i = at ? holder_moment(holder, at - 1)->charges : 0; i < moment->charges; i++) {
        const Charge *charge = &g_array_index(holder->charges, Charge, i);
        bytes[process_account(holder->process, charge->account)->owner] += charge->added_bytes;
    }
    /* These are read as a whole. Their accounts are parts of them. */
    bytes[OWNER_PINNED] = moment->pinned_bytes;
    bytes[OWNER_HOST] = moment->host_bytes;
}

void holder_find_peak(Holder *holder)
{
    int64_t bytes[OWNERS] = {0};
    for (guint at = 1; at < holder->moments->len; at++) {
        int64_t gpu_bytes = holder_moment(holder, at)->gpu_bytes;
        holder_advance(holder, at, bytes);
        if (!holder->peak || gpu_bytes > holder_peak_bytes(holder))
            holder->peak = at;
        holder->headroom_bytes = MAX(holder->headroom_bytes, gpu_bytes - bytes[OWNER_ALLOCATOR]);
    }
}

GArray *holder_charges_between(const Holder *holder, guint from, guint to)
{
    guint first = holder_moment(holder, from)->charges;
    guint end = holder_moment(holder, to)->charges;
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Charge));
    if (end > first)
        g_array_append_vals(all, &g_array_index(holder->charges, Charge, first), end - first);
    g_array_sort(all, compare_ints);
    GArray *net = g_array_new(FALSE, FALSE, sizeof(Charge));
    for (guint i = 0; i < all->len; i++) {
        Charge *charge = &g_array_index(all, Charge, i);
        if (i + 1 < all->len && charge[1].account == charge->account) {
            charge[1].added_bytes += charge->added_bytes;
            charge[1].added_count += charge->added_count;
        } else if (charge->added_bytes || charge->added_count) {
            g_array_append_vals(net, charge, 1);
        }
    }
    return net;
}

static int compare_shares(gconstpointer first, gconstpointer second)
{
    const Share *a = first;
    const Share *b = second;
    return a->owner != b->owner ? (int)a->owner - (int)b->owner : strcmp(a->name, b->name);
}

GArray *holder_shares(const Holder *holder, guint at)
{
    const Moment *moment = holder_moment(holder, at);
    const Share host[] = {{OWNER_PINNED, "", moment->pinned_bytes},
                          {OWNER_HOST, "", moment->host_bytes}};
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(Share));
    g_array_append_vals(parts, host, G_N_ELEMENTS(host));
    g_autoptr(GArray) held = holder_charges_between(holder, 0, at);
    FOR_EACH_IN (const Charge, charge, held) {
        const Account *account = process_account(holder->process, charge->account);
        Share part = {account->owner, account->name, charge->added_bytes};
        if (account->owner < OWNER_PINNED)
            g_array_append_val(parts, part);
    }
    return shares_merge(parts);
}

const char *share_title(Share share)
{
    if (!*share.name)
        return owner_titles[share.owner];
    if (share.owner == OWNER_ALLOCATOR)
        return text_format("%s's allocator", share.name);
    if (share.owner >= OWNER_PINNED)
        return text_format("%s: %s", share.owner == OWNER_HOST ? "host" : "pinned", share.name);
    return text_format("%s%s", share.owner == OWNER_MANAGED ? "managed memory of " : "",
                       share.name);
}

GArray *shares_merge(GArray *parts)
{
    g_array_sort(parts, compare_shares);
    GArray *shares = g_array_new(FALSE, FALSE, sizeof(Share));
    for (guint i = 0; i < parts->len; i++) {
        Share *part = &g_array_index(parts, Share, i);
        if (i + 1 < parts->len && compare_shares(part, part + 1) == 0)
            part[1].bytes += part->bytes;
        else if (part->bytes)
            g_array_append_vals(shares, part, 1);
    }
    return shares;
}

int64_t shares_bytes(const GArray *shares, Share like)
{
    guint at = 0;
    return g_array_binary_search((GArray *)shares, &like, compare_shares, &at)
               ? g_array_index(shares, Share, at).bytes
               : 0;
}
