/* Runs a fuzz target on each file of the folder CORPUS: its seeds, and what fuzzing has found. */
#include "fuzz.h"

static void replay(gconstpointer path)
{
    g_autofree char *bytes = NULL;
    gsize length = 0;
    g_assert_true(g_file_get_contents(path, &bytes, &length, NULL));
    LLVMFuzzerTestOneInput((const uint8_t *)bytes, length);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_autoptr(GDir) dir = g_dir_open(CORPUS, 0, NULL);
    int files = 0;
    for (const char *name = NULL; (name = g_dir_read_name(dir)); files++) {
        g_autofree char *test = g_strconcat("/replay/", name, NULL);
        g_test_add_data_func_full(test, g_build_filename(CORPUS, name, NULL), replay, g_free);
    }
    g_assert_cmpint(files, >, 0);
    return g_test_run();
}
