#include "replay/replay.h"

#include "model/release.h"
#include "replay/omissions.h"
#include "replay/script.h"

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

/* One attempt as a workload, which also stands for those that are alike. */
typedef struct {
    int attempt, alike;
    char *axes, *steps;
    char *likeness; /* the two, less how often each call was made */
    StringSet *left_out;
} Replay;

static void replay_free(gpointer data)
{
    Replay *replay = data;
    g_free(replay->axes);
    g_free(replay->steps);
    g_free(replay->likeness);
    g_tree_unref(replay->left_out);
    g_free(replay);
}

static char *write_axes(Script *script)
{
    int code = ((const Communicator *)script->recording->comms->pdata[0])->first->version;
    g_autofree char *release = version_format(version_from_code(code));
    GString *axes = g_string_new(NULL);
    g_string_printf(axes, "nccl: %s # to gate upgrades, give --nccl\nranks: %u\n",
                    code ? release : "system", script->ranks->len);
    settings_write(script->recording, script->left_out, axes);
    return g_string_free(axes, FALSE);
}

/* NULL if the attempt has no communicator. It adds to `left_out` even then. */
static Replay *replay_new(const Recording *attempt, GPtrArray *left_out)
{
    recording_collect_gaps(attempt, left_out);
    g_autoptr(Script) script = shortest_script(attempt);
    g_autofree char *axes = script->steps->len ? write_axes(script) : NULL;
    collect_unreplayed(script);
    string_set_copy_to(script->left_out, left_out);
    if (!axes)
        return NULL;
    const char *steps = write_steps(script);
    g_autofree char *both = g_strconcat(axes, steps, NULL);
    g_autoptr(GRegex) counts = g_regex_new("(, calls: \\d+)?}( # the job made \\d+)?$",
                                           G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    Replay *replay = g_new(Replay, 1);
    *replay = (Replay){.attempt = attempt->attempt,
                       .axes = g_steal_pointer(&axes),
                       .steps = g_strdup(steps),
                       .likeness = g_regex_replace_literal(counts, both, -1, 0, "}", 0, NULL),
                       .left_out = string_set_new()};
    return replay;
}

/* Takes `replay`, and returns the one that stands for it. */
static Replay *add_distinct(GPtrArray *replays, Replay *replay)
{
    for (guint i = 0; i < replays->len; i++) {
        Replay *known = replays->pdata[i];
        if (g_str_equal(known->likeness, replay->likeness)) {
            known->alike++;
            replay_free(replay);
            return known;
        }
    }
    g_ptr_array_add(replays, replay);
    return replay;
}

/* The attempt that held most comes first. What one with no replay lacks goes to the next that has
 * one, or else to the last. */
static GPtrArray *distinct_replays(const Recording *recording, GPtrArray *left_out)
{
    GPtrArray *replays = g_ptr_array_new_with_free_func(replay_free);
    Replay *latest = NULL;
    guint given = left_out->len;
    for (guint i = 0; i <= recording->others->len; i++) {
        Replay *replay = replay_new(i ? recording->others->pdata[i - 1] : recording, left_out);
        latest = replay ? add_distinct(replays, replay) : latest;
        for (; latest && given < left_out->len; given++)
            string_set_add(latest->left_out, left_out->pdata[given]);
    }
    return replays;
}

static void write_workload(const Replay *replay, guint position, bool has_own_axes, int attempts,
                           GString *out)
{
    if (attempts > 1)
        g_string_append_printf(out, "  # Attempt %d of %d, and %d more like it.\n", replay->attempt,
                               attempts, replay->alike);
    if (position)
        g_string_append_printf(out, "  - workload: job%u\n", position + 1);
    else
        g_string_append(out, "  - workload: job\n");
    g_auto(GStrv) axes = g_strsplit(has_own_axes ? replay->axes : "", "\n", -1);
    for (char **line = axes; *line && **line; line++)
        g_string_append_printf(out, "    %s\n", *line);
    omissions_write(replay->left_out, out);
    g_string_append_printf(out, "    steps:%s\n", replay->steps);
}

char *replay_write(const Recording *recording, GPtrArray *left_out, GError **error)
{
    g_autoptr(GPtrArray) replays = distinct_replays(recording, left_out);
    if (!replays->len) {
        error_set(error, EXIT_BAD_INPUT, "%s has no NCCL communicator to replay%s%s",
                  recording->path, left_out->len ? ". " : "",
                  left_out->len ? (char *)left_out->pdata[0] : "");
        return NULL;
    }
    bool has_several = replays->len > 1;
    GString *out = g_string_new("# What a job asked of NCCL, from `ncclmem record`. The job's own "
                                "memory and kernels are not here.\n");
    g_string_append_printf(out, "%ssweeps:\n",
                           has_several ? "" : ((const Replay *)replays->pdata[0])->axes);
    for (guint i = 0; i < replays->len; i++)
        write_workload(replays->pdata[i], i, has_several, recording->attempts, out);
    return g_string_free(out, FALSE);
}
