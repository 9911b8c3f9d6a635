#include "replay/omissions.h"

bool omission_is_harmless(const char *sentence)
{
    static const char *const harmless[] = {
        "Settings of the site: *",
        "These differed between ranks or inits, *",
        "The job had more than one NCCL, *",
        "The job has so many sizes that they are rounded up.",
        "The job passed the recorder's limit of sizes, so *",
        "A call of over 16G is replayed as *",
        "A data type that this ncclmem does not know is replayed as *",
        "A reduction of the job's own is replayed as *",
        "A send or receive in a graph is replayed as *",
        "The ranks of * captured different graphs. *",
        "Only some ranks ended *",
        "NCCL failed to make a communicator *",
        "The job reset its CUDA context *",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(harmless); i++) {
        if (g_pattern_match_simple(harmless[i], sentence))
            return true;
    }
    return false;
}

static void write_list(const char *key, StringSet *sentences, bool harmless, GString *out)
{
    bool is_first = true;
    for (GTreeNode *node = g_tree_node_first(sentences); node; node = g_tree_node_next(node)) {
        if (omission_is_harmless(g_tree_node_key(node)) != harmless)
            continue;
        if (is_first)
            g_string_append_printf(out, "    %s:\n", key);
        is_first = false;
        g_autoptr(GString) quoted = g_string_new(g_tree_node_key(node));
        g_string_replace(quoted, "\\", "\\\\", 0);
        g_string_replace(quoted, "\"", "\\\"", 0);
        g_string_append_printf(out, "      - \"%s\"\n", quoted->str);
    }
}

void omissions_write(StringSet *sentences, GString *out)
{
    write_list("omitted", sentences, false, out);
    write_list("approximated", sentences, true, out);
}
