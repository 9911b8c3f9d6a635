#include "suspects.h"

#include "model/gpu.h"
#include "threads.h"

#include <sys/param.h>

static struct {
    Suspect *running; /* the latest first */
    Suspect ended;
    bool has_ended;
    Account *imported;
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
    if (suspect->is_cleared)
        return;
    Suspect *ended = &suspects[gpu].ended;
    if (!suspects[gpu].has_ended)
        *ended = *suspect;
    else if (ended->owner != suspect->owner)
        *ended = (Suspect){.owner = OWNER_UNATTRIBUTED};
    else if (ended->site.call && site_hash(&ended->site) != site_hash(&suspect->site))
        ended->site = (Site){0};
    else if (ended->site.stack != suspect->site.stack)
        ended->site.stack = 0;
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

void suspect_import(int gpu, Account *account)
{
    suspects[gpu].imported = account;
}

void suspects_charge(int gpu, int64_t bytes)
{
    Suspect nobody = {.owner = OWNER_UNATTRIBUTED};
    Suspect *suspect = suspects[gpu].has_ended ? &suspects[gpu].ended : suspects[gpu].running;
    suspects[gpu].has_ended = false;
    Account *imported = suspect ? NULL : suspects[gpu].imported;
    int64_t own_bytes =
        bytes > 0 && !account_count(imported) ? 0 : MAX(bytes, -account_bytes(imported));
    account_charge(imported, own_bytes, 0);
    bytes -= own_bytes;
    suspect = suspect ? suspect : &nobody;
    if (!bytes)
        return;
    const Site *site = suspect->site.call ? &suspect->site : NULL;
    account_charge(account_find((AccountKey){gpu, NO_COMM, suspect->owner, "", site}), bytes,
                   suspect->site.depth && !suspect->is_counted);
    suspect->is_counted = true;
}
