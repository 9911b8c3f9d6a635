#include "base/process.h"

#include "base/text.h"
#include "config.h"

#include <string.h>
#include <sys/prctl.h>

void die_with_parent(gpointer signal)
{
    prctl(PR_SET_PDEATHSIG, GPOINTER_TO_INT(signal));
}

const char *beside_program(const char *name)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ? self : ".");
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return text_keep(path);
}

const char *companion_program(const char *name)
{
    g_autofree char *path = g_canonicalize_filename(name, beside_program(WHEEL_TO_PREFIX "/bin"));
    return IS_WHEEL && g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) ? g_intern_string(path) : name;
}

const char *shipped_names(const char *folder)
{
    g_autoptr(StringSet) names = string_set_new();
    g_autoptr(GDir) dir = g_dir_open(beside_program(folder), 0, NULL);
    for (const char *file = NULL; dir && (file = g_dir_read_name(dir));) {
        g_autofree char *stem = g_strndup(file, strcspn(file, "."));
        string_set_add(names, g_str_has_suffix(file, ".yaml") ? stem : "");
    }
    return string_set_join(names, ", ");
}

const char *shipped_path(const char *folder, const char *name)
{
    const char *path = beside_program(text_format("%s/%s.yaml", folder, name));
    return g_file_test(path, G_FILE_TEST_EXISTS) ? path : NULL;
}
