#include "sweep/recording/replay.h"

#include "model/release.h"
#include "sweep/recording/script.h"

#include <string.h>

/* NCCL allocates at a call's first use, so a few rounds show what all of them would. */
#define MOST_ROUNDS 8

/* With more distinct calls than this, their sizes are rounded. */
#define MOST_CALLS 200

typedef struct {
    const Phrase *phrase;
    const char *key; /* "graph: graph3" */
    int live;
} GraphName;

/* The steps as text, each valid after those before it. */
typedef struct {
    Script *script;
    GPtrArray *lines;
    GPtrArray *graphs;
    GHashTable *graph_of; /* from its text */
} Writer;

static void add_line(const Writer *writer, const char *text)
{
    g_ptr_array_add(writer->lines, (char *)text);
}

static void resume(const Writer *writer, CommName *name)
{
    if (name && name->is_suspended) {
        add_line(writer,
                 script_statement(writer->script, "resume", comm_key(writer->script, name), NULL));
        name->is_suspended = false;
    }
}

static GraphName *graph_named(const Writer *writer, const Phrase *phrase)
{
    GraphName *graph = g_hash_table_lookup(writer->graph_of, phrase->text);
    if (!graph) {
        const char *key = script_text(writer->script, "graph: graph%u", writer->graphs->len + 1);
        graph = g_memdup2(&(GraphName){phrase, key, 0}, sizeof *graph);
        g_ptr_array_add(writer->graphs, graph);
        g_hash_table_insert(writer->graph_of, (char *)phrase->text, graph);
    }
    return graph;
}

static void destroy_graphs(const Writer *writer, GraphName *graph, int most)
{
    for (; most > 0 && graph->live; most--, graph->live--)
        add_line(writer, script_statement(writer->script, "graph_destroy", graph->key, NULL));
}

static void write_use(const Writer *writer, const ScriptStep *step)
{
    Script *script = writer->script;
    const Phrase *phrase = step->phrase;
    for (guint i = 0; i < phrase->comms->len; i++)
        resume(writer, phrase->comms->pdata[i]);
    if (step->kind == EVENT_GRAPH) {
        GraphName *graph = graph_named(writer, phrase);
        graph->live++;
        add_line(writer, script_text(script, "capture: {%s, steps: %s}", graph->key, phrase->text));
        if (step->is_launched)
            add_line(writer, script_statement(script, "launch", graph->key, NULL));
        return;
    }
    int rounds = phrase->takes_calls ? (int)MIN(step->made, MOST_ROUNDS) : 1;
    const char *text = rounds > 1 ? script_text(script, "%.*s, calls: %d}",
                                                (int)strlen(phrase->text) - 1, phrase->text, rounds)
                                  : phrase->text;
    add_line(writer,
             step->made > rounds
                 ? script_text(script, "%s # the job made %" G_GINT64_FORMAT, text, step->made)
                 : text);
}

static void write_step(const Writer *writer, const ScriptStep *step)
{
    switch (step->kind) {
    case EVENT_CALL:
    case EVENT_GRAPH:
    case EVENT_LAUNCH:
        resume(writer, step->comm);
        if (step->phrase)
            write_use(writer, step);
        else
            add_line(writer, step->text);
        break;
    case EVENT_GRAPH_DESTROY:
        destroy_graphs(writer, graph_named(writer, step->phrase), 1);
        break;
    case EVENT_RESUME:
        resume(writer, step->comm);
        break;
    case EVENT_SUSPEND:
        if (!step->comm->is_suspended)
            add_line(writer, step->text);
        step->comm->is_suspended = true;
        break;
    case EVENT_DESTROY:
    case EVENT_ABORT:
        /* NCCL would wait for these for ever. */
        for (guint i = 0; i < writer->graphs->len; i++) {
            GraphName *graph = writer->graphs->pdata[i];
            destroy_graphs(writer, graph,
                           graph->live && g_ptr_array_find(graph->phrase->comms, step->comm, NULL)
                               ? G_MAXINT
                               : 0);
        }
        add_line(writer, step->text);
        step->comm->is_suspended = false;
    }
}

static const char *write_steps(Script *script)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    g_autoptr(GPtrArray) graphs = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) graph_of = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < script->steps->len; i++)
        write_step(&(Writer){script, lines, graphs, graph_of}, script->steps->pdata[i]);
    script_fold(script, lines, true);
    return script_list(script, (char **)lines->pdata, lines->len, "      ");
}

static Script *shortest_script(const Recording *recording)
{
    static const int size_bits[] = {63, 3, 1};
    Script *script = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(size_bits) && (!script || script->calls > MOST_CALLS);
         i++) {
        script_free(script);
        script = script_new(recording, size_bits[i]);
    }
    return script;
}

static void collect_unreplayed(Script *script)
{
    const Recording *recording = script->recording;
    g_autofree char *unwrapped = recording_gaps_named(recording, "unwrapped");
    g_autoptr(StringSet) releases = recording_releases(recording);
    if (unwrapped)
        string_set_add(script->left_out, script_text(script, "The job's calls to %s.", unwrapped));
    if (g_tree_nnodes(releases) > 1)
        string_set_add(script->left_out,
                       "The job had more than one NCCL, and the replay has the first for all.");
    for (guint i = 0; i < recording->processes->len; i++) {
        const Process *process = recording->processes->pdata[i];
        if (process->is_cut || process->is_damaged)
            string_set_add(script->left_out,
                           "What came after the place where a file is cut or damaged.");
        for (int j = 1; j < (int)process->accounts->len; j++)
            string_set_add(script->left_out, process_account(process, j)->owner == OWNER_NVSHMEM
                                                 ? "The job's use of NVSHMEM."
                                                 : "");
    }
    string_set_add(script->left_out, g_tree_nnodes(recording->unread)
                                         ? "What is in a file that could not be read."
                                         : "");
}

char *replay_write(const Recording *recording, GPtrArray *left_out, GError **error)
{
    if (recording->attempts > 1)
        lines_add(left_out,
                  "The job was started %d times. This is attempt %d, and the others are left out.",
                  recording->attempts, recording->attempt);
    recording_collect_gaps(recording, left_out);
    g_autoptr(Script) script = shortest_script(recording);
    if (!script->steps->len) {
        error_set(error, EXIT_BAD_INPUT, "%s has no NCCL communicator to replay%s%s",
                  recording->path, left_out->len ? ". " : "",
                  left_out->len ? (char *)left_out->pdata[0] : "");
        return NULL;
    }
    g_autoptr(GString) axes = g_string_new(NULL);
    int code = ((const Communicator *)recording->comms->pdata[0])->first->version;
    g_autofree char *release = version_format(version_from_code(code));
    g_string_append_printf(axes, "nccl: %s # to gate upgrades, give --nccl\nranks: %u\n",
                           code ? release : "system", script->ranks->len);
    settings_write(recording, script->left_out, axes);
    collect_unreplayed(script);
    string_set_copy_to(script->left_out, left_out);

    GString *out = g_string_new("# What a job asked of NCCL, from `ncclmem record`. The job's own "
                                "memory and kernels are not here.\n");
    for (guint i = 0; i < left_out->len; i++)
        g_string_append_printf(out, "%s#   %s\n", i ? "" : "# Not replayed as it was:\n",
                               (char *)left_out->pdata[i]);
    g_string_append_printf(out, "%ssweeps:\n  - workload: job\n    steps:%s\n", axes->str,
                           write_steps(script));
    return g_string_free(out, FALSE);
}
