/* Follows the life of each communicator, graph and buffer through a workload. */
#include "sweep/workload/compiler.h"

static const struct {
    const char *key, *noun, *fallback;
} kinds[HANDLE_KINDS] = {
    [HANDLE_COMM] = {"comm", "communicator", "world"},
    [HANDLE_GRAPH] = {"graph", "graph", "graph"},
    [HANDLE_BUFFER] = {"buffer", "buffer", "buffer"},
};

void handle_free(gpointer handle)
{
    g_ptr_array_unref(((Handle *)handle)->needs);
    g_free(handle);
}

Handle *handle_make(const Statement *statement, HandleKind kind)
{
    Compiler *compiler = statement->compiler;
    const char *name = field_text(statement->args, kinds[kind].key, kinds[kind].fallback);
    Handle *before = g_hash_table_lookup(compiler->latest[kind], name);
    Handle *handle =
        NEW(Handle, .kind = kind, .name = name, .number = (int)compiler->handles[kind]->len,
            .made_at = statement->at, .hides = before && !before->ended_by ? before : NULL,
            .needs = g_ptr_array_new());
    g_ptr_array_add(compiler->handles[kind], handle);
    g_hash_table_insert(compiler->latest[kind], (char *)handle->name, handle);
    return handle;
}

Handle *handle_find(const Statement *statement, HandleKind kind, const char *key)
{
    const char *name = field_text(statement->args, key, kinds[kind].fallback);
    Handle *handle = g_hash_table_lookup(statement->compiler->latest[kind], name);
    if (handle && !handle->ended_by)
        return handle;
    if (handle)
        (void)statement_fail(statement, "%s: the %s '%s' was ended on line %d", statement->verb,
                             kinds[kind].noun, name, handle->ended_by->line);
    else
        (void)statement_fail(statement, "%s: no earlier step makes a %s '%s'", statement->verb,
                             kinds[kind].noun, name);
    return NULL;
}

Handle *handle_find_usable(const Statement *statement, const char *key)
{
    Handle *comm = handle_find(statement, HANDLE_COMM, key);
    if (!comm || !(comm->is_suspended || comm->hides_ranks))
        return comm;
    if (comm->is_suspended)
        (void)statement_fail(statement, "%s: the communicator '%s' is suspended; resume it first",
                             statement->verb, comm->name);
    else
        (void)statement_fail(
            statement,
            "%s: the communicators of lines %d and %d are both '%s', and their ranks differ; "
            "make them in one step with `groups` or `stride`, or give each a name",
            statement->verb, comm->hides->made_at->line, comm->made_at->line, comm->name);
    return NULL;
}

void handle_need(Handle *graph, Handle *needed)
{
    if (!graph || g_ptr_array_find(graph->needs, needed, NULL))
        return;
    g_ptr_array_add(graph->needs, needed);
    needed->users++;
}

void handle_drop_needs(Handle *graph)
{
    while (graph->needs->len)
        ((Handle *)g_ptr_array_steal_index_fast(graph->needs, 0))->users--;
}

/* The live graph that captured the handle, or the buffer that is registered with it. */
static const Handle *find_user(const Compiler *compiler, const Handle *handle)
{
    for (HandleKind kind = HANDLE_GRAPH; handle->users && kind < HANDLE_KINDS; kind++) {
        FOR_EACH (const Handle, other, compiler->handles[kind]) {
            if (other->registered_with == handle || g_ptr_array_find(other->needs, handle, NULL))
                return other;
        }
    }
    return handle->registered_with ? handle : NULL;
}

bool handle_end(const Statement *statement, Handle *handle)
{
    const Compiler *compiler = statement->compiler;
    bool is_forced = false;
    if (!field_flag(statement->args, "force", &is_forced))
        return false;
    const Handle *user = is_forced ? NULL : find_user(compiler, handle);
    /* NCCL would wait for ever for such a graph to be destroyed. */
    if (user && user->kind == HANDLE_GRAPH)
        return statement_fail(statement, "%s: the graph '%s' captured '%s'; graph_destroy it first",
                              statement->verb, user->name, handle->name);
    if (user)
        return statement_fail(statement, "%s: the buffer '%s' is still registered", statement->verb,
                              user->name);
    handle_drop_needs(handle);
    if (handle->registered_with)
        handle->registered_with->users--;
    handle->registered_with = NULL;
    handle->ended_by = statement->at;

    /* nvshmem_finalize also ends buffers that a later one hides. */
    Handle *latest = g_hash_table_lookup(compiler->latest[handle->kind], handle->name);
    while (latest->ended_by && latest->hides)
        latest = latest->hides;
    g_hash_table_insert(compiler->latest[handle->kind], (char *)latest->name, latest);
    return true;
}

void step_set_comm(Step *step, const Handle *comm)
{
    const char *end = NULL;
    step->comm = comm->number;
    g_strlcpy(step->comm_name, comm->name, sizeof step->comm_name);
    g_utf8_validate(step->comm_name, -1, &end);
    step->comm_name[end - step->comm_name] = '\0';
}
