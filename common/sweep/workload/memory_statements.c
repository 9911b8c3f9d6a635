/* The statements that allocate, free and register buffers, and NVSHMEM's, which owns some. */
#include "sweep/workload/compiler.h"

/* A little is enough to show which readings see it, and a lot can hang a GPU. */
#define MAX_MANAGED_BYTES (256 * MIB)

static bool check_nvshmem_runs(const Statement *statement)
{
    return statement->compiler->nvshmem_init ||
           statement_fail(statement, "%s needs nvshmem_init first", statement->verb);
}

bool compile_allocation(const Statement *statement, Step *step)
{
    if (step->kind == STEP_NVSHMEM_MALLOC && !check_nvshmem_runs(statement))
        return false;
    step->bytes = DEFAULT_ALLOCATION_BYTES;
    step->leaves_free = value_get(statement->args, "leave_free") != NULL;
    if (step->leaves_free && value_get(statement->args, "size"))
        return statement_fail(statement, "give `size` or `leave_free`, not both");
    Handle *buffer = handle_make(statement, HANDLE_BUFFER);
    if (!buffer || !arg_ranks(statement, &step->members.ranks) ||
        !arg_size(statement, step->leaves_free ? "leave_free" : "size",
                  step->kind == STEP_MANAGED ? MAX_MANAGED_BYTES : MAX_ALLOCATION_BYTES,
                  &step->bytes))
        return false;
    buffer->made_by = step->kind;
    buffer->bytes = step->leaves_free ? 0 : step->bytes;
    buffer->ranks = step->members.ranks;
    step->buffer = buffer->number;
    return true;
}

bool compile_free(const Statement *statement, Step *step)
{
    Handle *buffer = handle_find(statement, HANDLE_BUFFER, "buffer");
    if (!buffer)
        return false;
    StepKind right = buffer->made_by == STEP_NVSHMEM_MALLOC ? STEP_NVSHMEM_FREE : STEP_FREE;
    if (step->kind != right)
        return statement_fail(statement, "the buffer '%s' came from %s; use %s", buffer->name,
                              step_kinds[buffer->made_by].word, step_kinds[right].word);
    step->buffer = buffer->number;
    return handle_end(statement, buffer);
}

bool compile_registration(const Statement *statement, Step *step)
{
    Handle *buffer = handle_find(statement, HANDLE_BUFFER, "buffer");
    Handle *comm = buffer ? handle_find_usable(statement, "comm") : NULL;
    if (!comm)
        return false;
    if (buffer->registered_with)
        return statement_fail(statement, "the buffer '%s' is registered already", buffer->name);
    if (step->kind == STEP_WINDOW_REGISTER && buffer->ranks.count)
        return statement_fail(statement, "a window needs the buffer '%s' on every rank",
                              buffer->name);
    buffer->registered_with = comm;
    buffer->registered_by = step->kind;
    step->buffer = buffer->number;
    comm->users++;
    step_set_comm(step, comm);
    return true;
}

bool compile_deregistration(const Statement *statement, Step *step)
{
    StepKind opposite = step->kind == STEP_DEREGISTER ? STEP_REGISTER : STEP_WINDOW_REGISTER;
    Handle *buffer = handle_find(statement, HANDLE_BUFFER, "buffer");
    if (!buffer)
        return false;
    if (!buffer->registered_with || buffer->registered_by != opposite)
        return statement_fail(statement, "%s: no %s of the buffer '%s' stands", statement->verb,
                              step_kinds[opposite].word, buffer->name);
    step->buffer = buffer->number;
    step_set_comm(step, buffer->registered_with);
    buffer->registered_with->users--;
    buffer->registered_with = NULL;
    return true;
}

bool compile_nvshmem_init(const Statement *statement, Step *step G_GNUC_UNUSED)
{
    Compiler *compiler = statement->compiler;
    if (compiler->nvshmem_init)
        return statement_fail(statement, "NVSHMEM runs since line %d; nvshmem_finalize it first",
                              compiler->nvshmem_init->line);
    compiler->nvshmem_init = statement->at;
    compiler->first_nvshmem_buffer = compiler->handles[HANDLE_BUFFER]->len;
    return true;
}

/* Its heap goes with it. */
bool compile_nvshmem_finalize(const Statement *statement, Step *step G_GNUC_UNUSED)
{
    Compiler *compiler = statement->compiler;
    const GPtrArray *buffers = compiler->handles[HANDLE_BUFFER];
    bool valid = check_nvshmem_runs(statement);
    for (guint i = compiler->first_nvshmem_buffer; valid && i < buffers->len; i++) {
        Handle *buffer = buffers->pdata[i];
        if (buffer->made_by == STEP_NVSHMEM_MALLOC && !buffer->ended_by)
            valid = handle_end(statement, buffer);
    }
    compiler->nvshmem_init = NULL;
    return valid;
}
