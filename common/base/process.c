#include "base/process.h"

#include <sys/prctl.h>

void die_with_parent(gpointer signal)
{
    prctl(PR_SET_PDEATHSIG, GPOINTER_TO_INT(signal));
}

char *beside_program(const char *name)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ? self : ".");
    return g_build_filename(folder, name, NULL);
}
