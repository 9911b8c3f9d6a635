/* vLLM and SGLang set theirs inside the process, and a network plugin may inside the first init. */
#include "journal.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

static uint64_t first_hash, last_hash;

static bool is_setting(const char *variable)
{
    return fnmatch("@(NCCL|NVSHMEM|CUDA)_*", variable, FNM_EXTMATCH) == 0;
}

static void write_if_changed(const char *kind, uint64_t earlier_hash)
{
    last_hash = HASH_START;
    for (char **variable = environ; variable && *variable; variable++) {
        if (is_setting(*variable))
            last_hash = hash_bytes(last_hash, *variable, strlen(*variable) + 1);
    }
    if (last_hash == earlier_hash)
        return;
    journal_add("%s", kind);
    for (char **variable = environ; variable && *variable; variable++) {
        if (is_setting(*variable))
            journal_add_text(*variable);
    }
    journal_end();
}

void settings_write_before_init(void)
{
    write_if_changed("settings", last_hash);
    first_hash = first_hash ? first_hash : last_hash;
}

void settings_write_after_init(void)
{
    static bool is_written;
    if (!is_written)
        write_if_changed("settings_after_init", first_hash);
    is_written = true;
}
