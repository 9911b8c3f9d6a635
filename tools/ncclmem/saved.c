#include "saved.h"

#include "results/csv/reader.h"

void saved_clear(Saved *saved)
{
    g_clear_pointer(&saved->files, g_ptr_array_unref);
    g_clear_pointer(&saved->explanations, g_ptr_array_unref);
    g_clear_pointer(&saved->recordings, g_ptr_array_unref);
}

bool saved_is_explanation(const char *path)
{
    return path && g_regex_match_simple("\\.json$", path, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static bool read_one(const char *path, const Saved *saved, GError **error)
{
    if (is_recording(path)) {
        Recording *recording = recording_read(path, error);
        if (recording)
            g_ptr_array_add(saved->recordings, recording);
        return recording != NULL;
    }
    if (saved_is_explanation(path))
        return explanations_read(path, saved->explanations, error);
    Results *results = results_read(path, error);
    if (!results)
        return false;
    g_ptr_array_add(saved->files, results);
    return results->cases->len || fail(error, EXIT_BAD_INPUT, "%s has no rows", results->source);
}

bool saved_read(char **paths, Saved *saved, GError **error)
{
    *saved =
        (Saved){g_ptr_array_new_with_free_func((GDestroyNotify)results_free), explanations_new(),
                g_ptr_array_new_with_free_func((GDestroyNotify)recording_free)};
    while (*paths && read_one(*paths, saved, error))
        paths++;
    return !*paths;
}
