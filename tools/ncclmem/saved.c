#include "saved.h"

#include "results/csv/reader.h"

bool saved_is_explanation(const char *path)
{
    return path && text_has(path, "(?i)\\.json$");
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
    *saved = *LASTING(Saved, g_ptr_array_new(), explanations_new(), g_ptr_array_new());
    while (*paths && read_one(*paths, saved, error))
        paths++;
    return !*paths;
}
