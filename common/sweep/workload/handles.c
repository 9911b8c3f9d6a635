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
    Handle *self = handle;
    g_free(self->name);
    g_ptr_array_unref(self->needs);
    g_free(self);
}

Handle *handle_make(Compiler *compiler, const Statement *statement, HandleKind kind)
{
    const char *name = kinds[kind].fallback;
    if (!arg_text(compiler, statement, kinds[kind].key, &name))
        return NULL;
    Handle *handle = g_new(Handle, 1);
    *handle = (Handle){.kind = kind,
                       .name = g_strdup(name),
                       .number = (int)compiler->handles[kind]->len,
                       .needs = g_ptr_array_new()};
    g_ptr_array_add(compiler->handles[kind], handle);
    return handle;
}

Handle *handle_find(const Compiler *compiler, const Statement *statement, HandleKind kind,
                    const char *key)
{
    const char *name = kinds[kind].fallback;
    if (!arg_text(compiler, statement, key, &name))
        return NULL;
    const Handle *dead = NULL;
    for (guint i = compiler->handles[kind]->len; i-- > 0;) {
        Handle *handle = compiler->handles[kind]->pdata[i];
        if (!g_str_equal(handle->name, name))
            continue;
        if (!handle->ended_by)
            return handle;
        dead = dead ? dead : handle;
    }
    if (dead)
        error_set(compiler->error, EXIT_BAD_INPUT, "%s: the %s '%s' was ended on line %d",
                  statement->verb, kinds[kind].noun, name, dead->ended_by->line);
    else
        error_set(compiler->error, EXIT_BAD_INPUT, "%s: no earlier step makes a %s '%s'",
                  statement->verb, kinds[kind].noun, name);
    value_locate(statement->at, compiler->error);
    return NULL;
}

Handle *handle_find_awake(const Compiler *compiler, const Statement *statement, const char *key)
{
    Handle *comm = handle_find(compiler, statement, HANDLE_COMM, key);
    if (!comm || !comm->is_suspended)
        return comm;
    error_set(compiler->error, EXIT_BAD_INPUT,
              "%s: the communicator '%s' is suspended; resume it first", statement->verb,
              comm->name);
    value_locate(statement->at, compiler->error);
    return NULL;
}

/* The live graph that captured the handle, or the buffer that is registered with it. */
static const Handle *find_dependent(const Compiler *compiler, const Handle *handle)
{
    for (HandleKind kind = HANDLE_GRAPH; handle->kind != HANDLE_GRAPH && kind < HANDLE_KINDS;
         kind++) {
        for (guint i = 0; i < compiler->handles[kind]->len; i++) {
            const Handle *other = compiler->handles[kind]->pdata[i];
            if (!other->ended_by &&
                (other->registered_with == handle || g_ptr_array_find(other->needs, handle, NULL)))
                return other;
        }
    }
    return NULL;
}

bool handle_end(Compiler *compiler, const Statement *statement, Handle *handle)
{
    const Handle *dependent = handle->registered_with ? handle : find_dependent(compiler, handle);
    /* NCCL would wait for ever for such a graph to be destroyed. */
    if (dependent && dependent->kind == HANDLE_GRAPH)
        return value_fail(statement->at, compiler->error,
                          "%s: the graph '%s' captured '%s'; graph_destroy it first",
                          statement->verb, dependent->name, handle->name);
    if (dependent)
        return value_fail(statement->at, compiler->error, "%s: the buffer '%s' is still registered",
                          statement->verb, dependent->name);
    handle->ended_by = statement->at;
    return true;
}
