#include "hooks.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

long long setting(const char *name)
{
    const char *value = getenv(name);
    return value ? strtoll(value, NULL, 10) : 0;
}

bool described_bus_id(long long gpu, char *bus_id, size_t size)
{
    const char *list = getenv(TWIN_BUS_IDS);
    for (; list && gpu > 0; gpu--) {
        list = strchr(list, ' ');
        list += list != NULL;
    }
    return list && gpu == 0 && snprintf(bus_id, size, "%.*s", (int)strcspn(list, " "), list) > 0;
}

static atomic_bool has_read_settings;

bool settings_have_arrived(void)
{
    return has_read_settings || getenv(TWIN_NCCL);
}

/* A job that starts its own ranks may give each a host of its own. */
char *getenv_for_nccl(const char *name)
{
    has_read_settings = true;
    char imposed[128];
    snprintf(imposed, sizeof imposed, TWIN_IMPOSES "%s", name);
    return getenv(getenv(imposed) ? imposed : name);
}
