#include "measure/supervisor/environment.h"

#include "base/process.h"
#include "measure/supervisor/launcher.h"
#include "measure/supervisor/nccl_log.h"

#include <pwd.h>
#include <unistd.h>

Words *environment_base(void)
{
    Words *environment = words_new();
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++) {
        if (!launcher_owns_variable(*name))
            words_set(environment, *name, g_getenv(*name));
    }
    return environment;
}

/* We read NCCL's log, so a user's wishes for it can add to ours but not replace them. */
static void add_log_settings(Words *settings, Words *environment)
{
    const char *more = words_get(environment, "NCCL_DEBUG_SUBSYS");
    bool adds = more && *more && *more != '^';
    g_autofree char *subsystems = g_strconcat(NCCL_LOG_SUBSYSTEMS, adds ? "," : NULL, more, NULL);
    bool traces = g_strcmp0(words_get(environment, "NCCL_DEBUG"), "TRACE") == 0;
    words_set(settings, "NCCL_DEBUG", traces ? "TRACE" : "INFO");
    words_set(settings, "NCCL_DEBUG_SUBSYS", subsystems);
    words_set(settings, "NCCL_DEBUG_FILE", "/dev/stdout");
}

static const Version *nccl_of(const Case *item)
{
    return item->nccl ? &item->nccl->version : NULL;
}

/* The first file to set a name wins. */
static void read_conf_file(const char *path, Words *settings, Words *origins)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (int i = 0; lines[i]; i++) {
        /* As NCCL does: nothing is trimmed, and a line with no "=" is passed over. */
        g_auto(GStrv) parts = g_strsplit(lines[i], "=", 2);
        if (lines[i][0] == '#' || g_strv_length(parts) < 2 || words_has(settings, parts[0]))
            continue;
        words_set(settings, parts[0], parts[1]);
        if (origins)
            words_set(origins, parts[0], text_format("%s:%d", path, i + 1));
    }
}

static const char *home_dir(Version version, Words *environment)
{
    if (version_at_least(version, 2, 30, 0))
        return words_get(environment, "HOME");
    const struct passwd *user = getpwuid(getuid());
    return user ? user->pw_dir : NULL;
}

/* From these files NCCL sets every variable that its environment leaves unset. */
static void read_conf(Version version, Words *environment, Words *settings, Words *origins)
{
    const char *chosen = words_get(environment, "NCCL_CONF_FILE");
    const char *home = home_dir(version, environment);
    if (chosen && *chosen && version_at_least(version, 2, 23, 0)) {
        read_conf_file(chosen, settings, origins);
    } else if (home) {
        g_autofree char *own = g_build_filename(home, ".nccl.conf", NULL);
        read_conf_file(own, settings, origins);
    }
    read_conf_file("/etc/nccl.conf", settings, origins);
}

static bool check_setting(const Case *item, const WordsIter *word, Words *fabric, Words *origins,
                          GError **error)
{
    bool silences = g_str_equal(word->name, "NCCL_DEBUG") && g_strcmp0(word->value, "INFO") != 0 &&
                    g_strcmp0(word->value, "TRACE") != 0;
    if (silences || g_str_equal(word->name, "NCCL_DEBUG_FILE"))
        return fail(error, EXIT_BAD_INPUT,
                    "--env %s: ncclmem needs NCCL's log, at INFO; use --log-dir to keep it",
                    word->name);
    if (words_has(fabric, word->name) && g_strcmp0(word->value, words_get(fabric, word->name)) != 0)
        return fail(error, EXIT_BAD_INPUT, "--env %s: the %s fabric sets this itself%s", word->name,
                    fabrics[item->fabric].name,
                    g_str_equal(word->name, "NCCL_IB_HCA") ? "; use --hca-list" : "");
    if (!word->value && words_has(origins, word->name))
        return fail(error, EXIT_BAD_INPUT,
                    "--env %s cannot unset it, because %s would set it again; remove that line, or "
                    "give a value",
                    word->name, words_get(origins, word->name));
    return true;
}

bool environment_check(const Case *item, const Staging *staging, GError **error)
{
    g_autoptr(Words) origins = words_new();
    g_tree_unref(environment_seen_in_case(item, origins));
    for (WordsIter word = {0}; words_next(item->env, &word);) {
        if (!check_setting(item, &word, staging->imposed, origins, error))
            return false;
    }
    for (guint i = 0; i < staging->preloads->len; i++) {
        const char *library = beside_program(staging->preloads->pdata[i]);
        if (!g_file_test(library, G_FILE_TEST_EXISTS))
            return fail(
                error, EXIT_CANNOT_MEASURE,
                "the %s fabric needs %s, which is missing; run the program where it was built",
                fabrics[item->fabric].name, library);
    }
    return true;
}

Words *environment_seen(const Version *nccl, Words *environment, Words *origins)
{
    g_autoptr(Words) all = words_new();
    if (nccl)
        read_conf(*nccl, environment, all, origins);
    words_merge(all, environment);
    Words *seen = words_new();
    for (WordsIter word = {0}; words_next(all, &word);) {
        if (g_str_has_prefix(word.name, "NCCL_") || g_str_has_prefix(word.name, "NVSHMEM_") ||
            g_str_has_prefix(word.name, "CUDA_"))
            words_set(seen, word.name, word.value);
    }
    return seen;
}

Words *environment_seen_in_case(const Case *item, Words *origins)
{
    g_autoptr(Words) environment = environment_base();
    words_merge(environment, item->env);
    g_autoptr(Words) own = environment_seen(nccl_of(item), environment, origins);
    Words *seen = item->machine ? words_copy(item->machine->env) : words_new();
    words_merge(seen, own);
    return seen;
}

static void prepend(Words *environment, const char *name, const char *entry)
{
    const char *old = words_get(environment, name);
    g_autofree char *value = g_strconcat(entry, old && *old ? ":" : NULL, old, NULL);
    words_set(environment, name, value);
}

/* By name, because LD_PRELOAD cannot hold a path with a space in it. */
void environment_preload(Words *environment, const char *library, bool audits)
{
    const char *path = beside_program(library);
    g_autofree char *folder = g_path_get_dirname(path);
    const char *name = path + strlen(folder) + 1;
    prepend(environment, "LD_LIBRARY_PATH", folder);
    prepend(environment, "LD_PRELOAD", name);
    if (audits)
        prepend(environment, "LD_AUDIT", name);
}

Words *environment_for_case(const Case *item, const Staging *staging, const char **inherited)
{
    Words *environment = environment_base();
    words_merge(environment, item->env);
    g_autoptr(Words) imposed = words_copy(staging->imposed);
    add_log_settings(imposed, environment);
    g_autoptr(Words) others = environment_seen(nccl_of(item), environment, NULL);
    words_remove(others, item->env);
    words_remove(others, imposed);
    *inherited = words_format(others);
    for (WordsIter word = {0}; words_next(staging->defaults, &word);) {
        if (!words_has(others, word.name) && !words_has(item->env, word.name))
            words_set(environment, word.name, word.value);
    }
    words_merge(environment, imposed);
    FOR_EACH (const char, library, staging->preloads)
        environment_preload(environment, library, g_strcmp0(library, staging->binder) == 0);
    return environment;
}
