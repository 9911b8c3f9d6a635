#include "suspects.h"

#include "accounts.h"
#include "model/gpu.h"

static struct {
    Suspect *running; /* the latest first */
    Suspect ended;
    bool has_ended;
} suspects[MAX_VISIBLE_GPUS];

void suspect_begin(int gpu, Suspect *suspect)
{
    suspect->earlier = suspects[gpu].running;
    suspects[gpu].running = suspect;
}

void suspect_end(int gpu, const Suspect *suspect)
{
    Suspect **link = &suspects[gpu].running;
    while (*link && *link != suspect)
        link = &(*link)->earlier;
    if (*link)
        *link = suspect->earlier;
    suspects[gpu].ended = *suspect;
    suspects[gpu].has_ended = true;
}

bool suspects_are_in_driver(int gpu)
{
    for (const Suspect *suspect = suspects[gpu].running; suspect; suspect = suspect->earlier) {
        if (!suspect->is_of_nccl)
            return true;
    }
    return false;
}

void suspects_charge(int gpu, int64_t bytes)
{
    const Suspect *suspect = suspects[gpu].has_ended ? &suspects[gpu].ended : suspects[gpu].running;
    AccountKey key = {.gpu = gpu,
                      .owner = suspect ? suspect->owner : OWNER_UNATTRIBUTED,
                      .name = "",
                      .site = suspect ? &suspect->site : NULL};
    if (bytes)
        account_charge(account_find(key), bytes, suspect && suspect->site.depth);
    suspects[gpu].has_ended = false;
}
