#include "profile/tracks.h"

#include "base/sort.h"
#include "profile/lines.h"

static void track_free(gpointer track)
{
    g_array_unref(((Track *)track)->held);
    g_free(track);
}

static guint hash_track(gconstpointer data)
{
    const Track *track = data;
    return g_str_hash(track->owner.name) + g_direct_hash(track->line) + track->owner.owner;
}

static gboolean are_one_track(gconstpointer first, gconstpointer second)
{
    const Track *a = first;
    const Track *b = second;
    return a->owner.owner == b->owner.owner && a->whole == b->whole && a->line == b->line &&
           g_str_equal(a->owner.name, b->owner.name);
}

/* Where one account's charges go. */
typedef struct {
    bool is_known;
    Track *owners, *lines; /* either may be NULL */
    int64_t bytes;
} Route;

typedef struct {
    const Holder *holder;
    GPtrArray *tracks;
    GHashTable *known;
    Route *routes; /* by account */
} Builder;

static Track *find_or_add(const Builder *builder, Track like)
{
    Track *track = g_hash_table_lookup(builder->known, &like);
    if (track)
        return track;
    like.held = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Held)), 1);
    track = g_memdup2(&like, sizeof like);
    g_hash_table_add(builder->known, track);
    g_ptr_array_add(builder->tracks, track);
    return track;
}

static Route route_of(const Builder *builder, const Account *account)
{
    Route route = {.is_known = true};
    Track like = {.owner = {account->owner, account->name, 0}};
    /* That one is read as a whole. */
    if (account->owner >= OWNER_PINNED && !*account->name)
        return route;
    like.whole = route.owners = find_or_add(builder, like);
    like.line = stack_line(builder->holder->process, account->stack);
    if (like.line || (account->owner == OWNER_TENSORS && account->site))
        route.lines = find_or_add(builder, like);
    return route;
}

static Held *last_held(const Track *track)
{
    return &g_array_index(track->held, Held, track->held->len - 1);
}

static void add_change(Track *track, guint moment, int64_t count, int64_t bytes)
{
    if (!track || (!count && !bytes))
        return;
    Held held = *last_held(track);
    if (held.moment != moment)
        g_array_set_size(track->held, track->held->len + 1);
    *last_held(track) = (Held){moment, held.count + count, held.bytes + bytes};
}

static void add_charge(const Builder *builder, guint moment, guint of_host, const Charge *charge)
{
    const Account *account = process_account(builder->holder->process, charge->account);
    Route *route = &builder->routes[charge->account];
    if (!route->is_known)
        *route = route_of(builder, account);
    moment = account->owner == OWNER_HOST ? of_host : moment;
    route->bytes += charge->added_bytes;
    add_change(route->owners, moment, charge->added_count, charge->added_bytes);
    add_change(route->lines, moment, charge->added_count, charge->added_bytes);
    if (route->lines && route->bytes > route->lines->stack_bytes) {
        route->lines->stack = account->stack;
        route->lines->stack_bytes = route->bytes;
    }
}

static void find_peak(Track *track)
{
    FOR_EACH_IN (const Held, held, track->held) {
        track->peak = held->bytes > track->owner.bytes ? held->moment : track->peak;
        track->owner.bytes = MAX(track->owner.bytes, held->bytes);
    }
}

GPtrArray *holder_tracks(const Holder *holder)
{
    g_autoptr(GHashTable) known = g_hash_table_new(hash_track, are_one_track);
    g_autofree Route *routes = g_new0(Route, holder->process->accounts->len);
    const Builder builder = {holder, g_ptr_array_new_with_free_func(track_free), known, routes};
    Track *pinned = find_or_add(&builder, (Track){.owner = {OWNER_PINNED, "", 0}});
    Track *host = find_or_add(&builder, (Track){.owner = {OWNER_HOST, "", 0}});
    for (guint at = 1; at < holder->moments->len; at++) {
        const Moment *moment = holder_moment(holder, at);
        /* The host's first reading comes late, and stands for the time before it too. */
        guint host_at = host->held->len > 1 ? at : 1;
        for (guint i = moment[-1].charges; i < moment->charges; i++)
            add_charge(&builder, at, host_at, &g_array_index(holder->charges, Charge, i));
        add_change(pinned, at, 0, moment->pinned_bytes - moment[-1].pinned_bytes);
        add_change(host, host_at, 0, moment->host_bytes - moment[-1].host_bytes);
    }
    FOR_EACH (Track, track, builder.tracks)
        find_peak(track);
    return builder.tracks;
}

const Track *tracks_find(const GPtrArray *tracks, Owner owner, const char *name)
{
    for (guint i = 0; i < tracks->len; i++) {
        if (are_one_track(tracks->pdata[i], &(Track){.owner = {owner, name, 0}}))
            return tracks->pdata[i];
    }
    return NULL;
}

Held track_at(const Track *track, guint moment)
{
    const Held *held = last_held(track);
    while (held->moment > moment)
        held--;
    return *held;
}

static int largest_first(gconstpointer a, gconstpointer b)
{
    return ORDER_OF(((const HeldLine *)b)->held.bytes, ((const HeldLine *)a)->held.bytes);
}

GArray *tracks_lines(const GPtrArray *tracks, const Holder *holder, guint moment)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(HeldLine));
    FOR_EACH (const Track, track, tracks) {
        if (!track->line)
            continue;
        guint peak = owner_is_on_gpu(track->owner.owner) ? holder->peak : track->whole->peak;
        HeldLine line = {track, track_at(track, moment == AT_PEAKS ? peak : moment)};
        /* A graph or module is freed at another line than made it, so only the sum is true. */
        if (line.held.bytes > 0 &&
            line.held.bytes <= track_at(track->whole, moment == AT_PEAKS ? peak : moment).bytes)
            g_array_append_val(lines, line);
    }
    g_array_sort(lines, largest_first);
    return lines;
}

GArray *tracks_own_peaks(const GPtrArray *tracks)
{
    g_autoptr(GArray) peaks = g_array_new(FALSE, FALSE, sizeof(Share));
    FOR_EACH (const Track, track, tracks) {
        if (!track->whole && !owner_is_on_gpu(track->owner.owner))
            g_array_append_vals(peaks, &track->owner, 1);
    }
    return shares_merge(peaks);
}
