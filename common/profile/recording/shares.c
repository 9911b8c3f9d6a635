/* Who held what on a rank, at one of its moments. */
#include "profile/recording/process.h"

#include <string.h>

#define OWNER_WORD(constant, word, title) word,
#define OWNER_TITLE(constant, word, title) title,
const char *const owner_words[OWNERS + 1] = {OWNER_TABLE(OWNER_WORD) NULL};
const char *const owner_titles[OWNERS] = {OWNER_TABLE(OWNER_TITLE)};

void holder_advance(const Holder *holder, guint at, int64_t bytes[OWNERS])
{
    const Moment *moment = holder_moment(holder, at);
    for (guint i = at ? holder_moment(holder, at - 1)->charges : 0; i < moment->charges; i++) {
        const Charge *charge = &g_array_index(holder->charges, Charge, i);
        bytes[process_account(holder->process, charge->account)->owner] += charge->added_bytes;
    }
    bytes[OWNER_PINNED] = moment->pinned_bytes;
    bytes[OWNER_HOST] = moment->host_bytes;
}

static int compare_shares(gconstpointer first, gconstpointer second)
{
    const Share *a = first;
    const Share *b = second;
    return a->owner != b->owner ? (int)a->owner - (int)b->owner : strcmp(a->name, b->name);
}

GArray *holder_shares(const Holder *holder, guint at)
{
    const Process *process = holder->process;
    const Moment *moment = holder_moment(holder, at);
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(Share));
    const Share host[] = {{OWNER_PINNED, "", moment->pinned_bytes},
                          {OWNER_HOST, "", moment->host_bytes}};
    g_array_append_vals(parts, host, 1);
    for (int i = 1; i < (int)process->accounts->len; i++) {
        const Account *account = process_account(process, i);
        g_array_append_vals(parts, &(Share){account->owner, account->name, 0}, 1);
    }
    g_array_append_vals(parts, &host[1], 1);
    for (guint i = 0; i < moment->charges; i++) {
        const Charge *charge = &g_array_index(holder->charges, Charge, i);
        g_array_index(parts, Share, charge->account).bytes += charge->added_bytes;
    }
    return shares_merge(parts);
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
