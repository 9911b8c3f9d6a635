#include "bisect/search.h"

/* The untried position that is nearest to the middle, free ones first, or -1. */
static int choose(Range range, const bool *unusable, const Prober *prober)
{
    int best = -1;
    int least = G_MAXINT;
    for (int position = range.last_old + 1; position < range.first_new; position++) {
        int cost = ABS(2 * position - range.last_old - range.first_new) +
                   (prober->is_free(position, prober->data) ? 0 : 2 * range.first_new);
        if (!unusable[position] && cost < least) {
            best = position;
            least = cost;
        }
    }
    return best;
}

bool search_narrow(Range *range, const Prober *prober, GError **error)
{
    g_autofree bool *unusable = g_new0(bool, range->first_new);
    for (int position = 0; (position = choose(*range, unusable, prober)) >= 0;) {
        Side side = SIDE_UNUSABLE;
        if (!prober->probe(position, &side, prober->data, error))
            return false;
        if (side == SIDE_UNUSABLE)
            unusable[position] = true;
        else if (side == SIDE_OLD)
            range->last_old = position;
        else
            range->first_new = position;
    }
    return true;
}

Side search_side(int64_t figure, int64_t at_old, int64_t at_new)
{
    return ABS(figure - at_old) <= ABS(figure - at_new) ? SIDE_OLD : SIDE_NEW;
}
