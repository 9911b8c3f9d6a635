/* Jobs for tests, from a short description. */
#pragma once

#include "base/quantity.h"
#include "sweep/site/site.h"

#define MOST_RANKS 16

/* Each word is a rank: its node, then the GPUs that it sees there. "0AB 0AB 1A". Each GPU has 8
 * GiB. */
static inline Site *site_of(const char *description, int hcas)
{
    g_auto(GStrv) words = g_strsplit(description, " ", -1);
    g_autofree View *views = g_new0(View, MOST_RANKS);
    for (int rank = 0; words[rank]; rank++) {
        View *view = &views[rank];
        view->node = (guchar)words[rank][0];
        view->hcas = hcas;
        for (const char *gpu = words[rank] + 1; *gpu; gpu++) {
            Gpu *seen = &view->visible.gpus[view->visible.count++];
            g_snprintf(seen->uuid, 3, "%c%c", view->node, *gpu);
            seen->name[0] = g_ascii_islower(*gpu) ? 'o' : '\0'; /* of another model */
            seen->total_bytes = 8 * GIB;
        }
    }
    return site_new(views, (int)g_strv_length(words));
}
