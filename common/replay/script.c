/* Gathers every rank's calls and graphs into one list of steps. */
#include "replay/script.h"

#include "base/sort.h"

const char *script_text(Script *script, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert_const(script->texts, text);
}

const char *script_statement(Script *script, const char *verb, ...)
{
    g_autoptr(GString) keys = g_string_new(NULL);
    va_list arguments;
    va_start(arguments, verb);
    for (const char *key = NULL; (key = va_arg(arguments, const char *));)
        g_string_append(g_string_append(keys, keys->len && *key ? ", " : ""), key);
    va_end(arguments);
    return keys->len ? script_text(script, "%s: {%s}", verb, keys->str)
                     : script_text(script, "%s", verb);
}

ScriptStep *script_step(Script *script, const char *key, EventKind kind, int64_t time_us)
{
    ScriptStep *step = g_hash_table_lookup(script->step_of, key);
    if (!step) {
        step = g_new(ScriptStep, 1);
        *step = (ScriptStep){.kind = kind, .time_us = time_us};
        g_ptr_array_add(script->steps, step);
        g_hash_table_insert(script->step_of, (char *)key, step);
    }
    step->time_us = kind == EVENT_CALL ? MIN(step->time_us, time_us) : MAX(step->time_us, time_us);
    return step;
}

/* What is known of one process while its events are gone through. */
typedef struct {
    Script *script;
    const Process *process;
    GHashTable *counts;      /* how often each text has come up, and each CommName in a graph */
    const Phrase **captures; /* by call */
    const char **graphs;     /* the key of each */
} Reader;

/* A key for the nth time that this rank does what the text says. */
static const char *next_key(const Reader *reader, const Holder *holder, const char *text)
{
    const char *own =
        script_text(reader->script, "%p %p", (const void *)holder, (const void *)text);
    int count = GPOINTER_TO_INT(g_hash_table_lookup(reader->counts, own)) + 1;
    g_hash_table_insert(reader->counts, (char *)own, GINT_TO_POINTER(count));
    return script_text(reader->script, "%p %d", (const void *)text, count);
}

static void add_call(const Reader *reader, int number, int64_t time_us)
{
    Script *script = reader->script;
    const RecordedCall *call = process_call(reader->process, number);
    g_autoptr(GPtrArray) phrases = g_ptr_array_new();
    phrases_of_call(script, reader->process, call, phrases);
    for (guint i = 0; i < phrases->len; i++) {
        const Phrase *phrase = phrases->pdata[i];
        const char *key =
            script_text(script, "%p %p", (const void *)phrase->family, (const void *)phrase->text);
        ScriptStep *step = script_step(script, key, EVENT_CALL, time_us);
        script->calls += !step->phrase;
        step->phrase = phrase;
        step->made = MAX(step->made, call->made);
    }
}

static void count_graph(const Reader *reader, const Phrase *phrase, bool is_new)
{
    for (guint i = 0; i < phrase->comms->len; i++) {
        CommName *name = phrase->comms->pdata[i];
        int own = GPOINTER_TO_INT(g_hash_table_lookup(reader->counts, name)) + 1;
        g_hash_table_insert(reader->counts, name, GINT_TO_POINTER(own));
        name->most_graphs = MAX(name->most_graphs, own);
        name->graphs += is_new;
    }
}

static void add_graph_event(const Reader *reader, const Event *event, int64_t time_us)
{
    Script *script = reader->script;
    int capture = g_array_index(reader->process->graphs, int, event->number);
    if (!reader->captures[capture])
        reader->captures[capture] =
            phrase_of_capture(script, reader->process, process_call(reader->process, capture));
    const Phrase *phrase = reader->captures[capture];
    if (!phrase->text)
        return;
    if (event->kind == EVENT_GRAPH)
        reader->graphs[event->number] = next_key(reader, phrase->holder, phrase->text);
    const char *key = reader->graphs[event->number];
    time_us = event->kind == EVENT_LAUNCH ? 0 : time_us;
    ScriptStep *step =
        event->kind == EVENT_GRAPH_DESTROY
            ? script_step(script, script_text(script, "end of %s", key), event->kind, time_us)
            : script_step(script, key, EVENT_GRAPH, time_us);
    if (event->kind == EVENT_GRAPH)
        count_graph(reader, phrase, !step->phrase);
    step->phrase = phrase;
    step->is_launched |= event->kind == EVENT_LAUNCH;
}

static void add_suspension(const Reader *reader, const Event *event, int64_t time_us)
{
    Script *script = reader->script;
    const Member *member = process_member(reader->process, event->number);
    CommName *name = script_name_of(script, member);
    if (!name)
        return;
    const char *text = script_statement(script, event->kind == EVENT_SUSPEND ? "suspend" : "resume",
                                        comm_key(script, name), NULL);
    ScriptStep *step =
        script_step(script, next_key(reader, member->holder, text), event->kind, time_us);
    step->text = text;
    step->comm = name;
}

static void add_events(Script *script, const Process *process)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    g_autofree const Phrase **captures = g_new0(const Phrase *, process->calls->len);
    g_autofree const char **graphs = g_new0(const char *, process->graphs->len);
    Reader reader = {script, process, counts, captures, graphs};
    for (guint i = 0; i < process->events->len; i++) {
        const Event *event = &g_array_index(process->events, Event, i);
        int64_t time_us = event->replay_us;
        if (event->kind == EVENT_CALL)
            add_call(&reader, event->number, time_us);
        else if (event->kind == EVENT_SUSPEND || event->kind == EVENT_RESUME)
            add_suspension(&reader, event, time_us);
        else if (event->kind >= EVENT_GRAPH)
            add_graph_event(&reader, event, time_us);
    }
}

static void phrase_free(gpointer data)
{
    g_ptr_array_unref(((Phrase *)data)->comms);
    g_free(data);
}

static int compare_times(gconstpointer a, gconstpointer b)
{
    return ORDER_OF((*(ScriptStep *const *)a)->time_us, (*(ScriptStep *const *)b)->time_us);
}

Script *script_new(const Recording *recording, int size_bits)
{
    Script *script = g_new(Script, 1);
    *script = (Script){.recording = recording,
                       .size_bits = size_bits,
                       .ranks = g_array_new(FALSE, FALSE, sizeof(int)),
                       .texts = g_string_chunk_new(4096),
                       .names = g_ptr_array_new_with_free_func(g_free),
                       .phrases = g_ptr_array_new_with_free_func(phrase_free),
                       .steps = g_ptr_array_new_with_free_func(g_free),
                       .name_of = g_hash_table_new(NULL, NULL),
                       .step_of = g_hash_table_new(NULL, NULL),
                       .left_out = string_set_new()};
    for (guint i = 0; i < recording->holders->len; i++) {
        const Holder *holder = recording->holders->pdata[i];
        if (holder->has_comms)
            g_array_append_val(script->ranks, holder->rank);
    }
    script_add_comms(script);
    for (guint i = 0; i < recording->processes->len; i++)
        add_events(script, recording->processes->pdata[i]);
    for (guint i = 0; i < script->names->len; i++) {
        const CommName *name = script->names->pdata[i];
        if (name->graphs > name->most_graphs)
            string_set_add(script->left_out,
                           script_text(script,
                                       "The ranks of %s captured different graphs. Each has all %d "
                                       "in the replay, and had at most %d.",
                                       name->name, name->graphs, name->most_graphs));
    }
    g_ptr_array_sort(script->steps, compare_times);
    return script;
}

void script_free(Script *script)
{
    if (!script)
        return;
    g_array_unref(script->ranks);
    g_string_chunk_free(script->texts);
    g_ptr_array_unref(script->names);
    g_ptr_array_unref(script->phrases);
    g_ptr_array_unref(script->steps);
    g_hash_table_unref(script->name_of);
    g_hash_table_unref(script->step_of);
    g_tree_unref(script->left_out);
    g_free(script);
}
