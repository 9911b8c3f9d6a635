#include "measure/supervisor/nccl_conf.h"

#include <pwd.h>
#include <unistd.h>

static const char *home_dir(Version version, Words *environment)
{
    if (version_at_least(version, 2, 30, 0))
        return words_get(environment, "HOME");
    const struct passwd *user = getpwuid(getuid());
    return user ? user->pw_dir : NULL;
}

GStrv nccl_conf_paths(Version version, Words *environment)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    const char *chosen = words_get(environment, "NCCL_CONF_FILE");
    const char *home = home_dir(version, environment);
    if (chosen && *chosen && version_at_least(version, 2, 23, 0)) {
        g_strv_builder_add(paths, chosen);
    } else if (home) {
        g_autofree char *own = g_build_filename(home, ".nccl.conf", NULL);
        g_strv_builder_add(paths, own);
    }
    g_strv_builder_add(paths, "/etc/nccl.conf");
    return g_strv_builder_end(paths);
}

void nccl_conf_read(const char *const *paths, Words *settings, Words *origins)
{
    for (; *paths; paths++) {
        g_autofree char *text = NULL;
        if (!g_file_get_contents(*paths, &text, NULL, NULL))
            continue;
        g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
        for (int i = 0; lines[i]; i++) {
            /* As NCCL does: nothing is trimmed, and a line with no "=" is passed over. */
            g_auto(GStrv) parts = g_strsplit(lines[i], "=", 2);
            if (lines[i][0] == '#' || g_strv_length(parts) < 2 || words_has(settings, parts[0]))
                continue;
            g_autofree char *origin = g_strdup_printf("%s:%d", *paths, i + 1);
            words_set(settings, parts[0], parts[1]);
            if (origins)
                words_set(origins, parts[0], origin);
        }
    }
}
