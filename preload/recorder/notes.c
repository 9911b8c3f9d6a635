#include "journal.h"

#include "map.h"

#include <string.h>

void note_lack_locked(const char *kind, const char *name)
{
    static Map written;
    uint64_t key = hash_bytes(hash_bytes(HASH_START, kind, strlen(kind)), name, strlen(name));
    if (map_find(&written, key) || !map_add(&written, key, sizeof key))
        return;
    journal_add("%s", kind);
    journal_add_text(name);
    journal_end();
}

void note_lack(const char *kind, const char *name)
{
    recorder_lock();
    note_lack_locked(kind, name);
    recorder_unlock();
}
