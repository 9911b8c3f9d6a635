/*
 * A replay at another size. The ranks are a grid, in which a group is `size` ranks that are
 * `stride` apart. One group grows, so the block of neighbours that it spans does too. Groups inside
 * a block stay as they are, those across blocks move apart, and those that hold a block grow.
 */
#include "replay/parts.h"

#include "model/members.h"

typedef struct {
    int size, stride;
} Shape;

static bool is_undivided(const ReplayComm *comm)
{
    while (comm && comm->groups <= 1 && comm->stride <= 1)
        comm = comm->parent;
    return !comm;
}

/* Its stride counts among the ranks that take part. The size is 0 if the groups are uneven. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the job's splits of splits. */
static Shape shape_of(const ReplayComm *comm)
{
    Shape outer =
        is_undivided(comm->parent) ? (Shape){(int)comm->ranks->len, 1} : shape_of(comm->parent);
    int parts = MAX(comm->groups, 1) * MAX(comm->stride, 1);
    bool is_even = outer.size % parts == 0 &&
                   (is_undivided(comm->parent) || comm->ranks->len == comm->parent->ranks->len);
    int size = is_even ? outer.size / parts : 0;
    return (Shape){size, size > 1 ? outer.stride * MAX(comm->stride, 1) : 1};
}

static const char *describe(const ReplayComm *comm)
{
    Shape shape = shape_of(comm);
    const char *apart = shape.stride > 1 ? text_format(", %d apart", shape.stride) : "";
    return text_format("%d x %d ranks%s", (int)comm->ranks->len / shape.size, shape.size, apart);
}

static bool has_sends(const Replay *replay, const ReplayComm *comm)
{
    FOR_EACH (const ReplayStep, step, replay->steps) {
        if (step->comm == comm && step->op.kind == OP_SEND)
            return true;
    }
    return false;
}

/* The widest stride, but a pipeline's only if there is no other. With none, the world. */
static Shape choose_growing(const Replay *replay, const char *name)
{
    Shape chosen = {name ? 0 : replay->ranks, 1};
    bool is_pipeline = true;
    FOR_EACH (const ReplayComm, comm, replay->comms) {
        Shape shape = shape_of(comm);
        bool sends = has_sends(replay, comm);
        bool is_better = sends == is_pipeline ? shape.stride > chosen.stride : is_pipeline;
        if ((int)comm->ranks->len == replay->ranks &&
            (name ? g_str_equal(comm->own_name, name) : shape.stride > 1 && is_better)) {
            chosen = shape;
            is_pipeline = sends;
        }
    }
    return chosen;
}

/* Replaces the ranks by the same blocks at their new size. False unless they are whole blocks. */
static bool resize_ranks(GArray *ranks, const Resizing *blocks)
{
    g_autoptr(GArray) old = g_array_copy(ranks);
    g_array_set_size(ranks, 0);
    for (guint at = 0; at < old->len; at += blocks->before) {
        const int *first = &g_array_index(old, int, at);
        if (*first % blocks->before || at + blocks->before > old->len ||
            first[blocks->before - 1] != *first + blocks->before - 1)
            return false;
        for (int i = 0; i < blocks->after; i++)
            g_array_append_vals(ranks, &(int){*first / blocks->before * blocks->after + i}, 1);
    }
    return true;
}

/* Its parent has been resized. False if its groups cut across the blocks. */
static bool resize_comm(ReplayComm *comm, Shape shape, const Resizing *blocks)
{
    int span = shape.size * shape.stride;
    bool fits = span < blocks->before ? blocks->before % span == 0 && blocks->after % span == 0
                                      : span % blocks->before == 0;
    if (shape.stride >= blocks->before) {
        fits &= shape.stride % blocks->before == 0;
        shape.stride = shape.stride / blocks->before * blocks->after;
    } else if (span >= blocks->before) {
        fits &= blocks->before % shape.stride == 0 && blocks->after % shape.stride == 0;
        shape.size = span / blocks->before * blocks->after / shape.stride;
    }
    if (!fits || !resize_ranks(comm->ranks, blocks))
        return false;
    Shape outer =
        is_undivided(comm->parent) ? (Shape){(int)comm->ranks->len, 1} : shape_of(comm->parent);
    comm->stride = MAX(shape.stride / outer.stride, 1);
    comm->groups = outer.size / shape.size / comm->stride;
    return true;
}

static bool refuse(const ReplayComm *comm, const char *why, GError **error)
{
    const char *ranks =
        format_ranges(&g_array_index(comm->ranks, int, 0), comm->ranks->len, MAX_RANK_RANGES);
    return fail(error, EXIT_BAD_INPUT,
                "the job is no grid that can change its size: %s, of ranks %s, %s", comm->name,
                ranks, why);
}

static bool resize_comms(Replay *replay, const Resizing *blocks, Table *layout, GError **error)
{
    g_autofree Shape *shapes = g_new(Shape, replay->comms->len);
    g_autofree const char **before = g_new(const char *, replay->comms->len);
    for (guint i = 0; i < replay->comms->len; i++) {
        ReplayComm *comm = replay->comms->pdata[i];
        g_autoptr(GArray) ranks = g_array_copy(comm->ranks);
        shapes[i] = shape_of(comm);
        if (!shapes[i].size || !resize_ranks(ranks, blocks))
            return refuse(
                comm, shapes[i].size ? "has only some of the ranks that grow" : "has uneven groups",
                error);
        before[i] = describe(comm);
    }
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < replay->comms->len; i++) {
        ReplayComm *comm = replay->comms->pdata[i];
        if (!resize_comm(comm, shapes[i], blocks))
            return refuse(comm, "has groups that would be uneven at that size", error);
        comm->grown_stride = shape_of(comm).size == shapes[i].size ? 0 : shapes[i].stride;
        if (!g_hash_table_add(names, (char *)comm->name))
            continue;
        table_cell(layout, "%s", comm->name);
        table_cell(layout, "%s", before[i]);
        table_cell(layout, "%s", describe(comm));
    }
    return true;
}

bool replay_resize(Replay *replay, const ReplayRequest *request, GError **error)
{
    Shape growing = choose_growing(replay, request->grow);
    if (growing.size < 2)
        return fail(
            error, EXIT_BAD_INPUT,
            "%s is no communicator of all ranks in groups of 2 or more; `ncclmem show` lists them",
            request->grow ? request->grow : "world");
    int unit = replay->ranks / growing.size;
    if (request->ranks % unit)
        return fail(error, EXIT_BAD_INPUT,
                    "%d ranks are no multiple of the %d that the job's other groups need",
                    request->ranks, unit);
    Resizing blocks = {growing.stride, growing.stride * growing.size,
                       growing.stride * (request->ranks / unit)};
    g_autoptr(Table) layout =
        TABLE_OF("<Groups", text_format("<as recorded, on %d ranks", replay->ranks),
                 text_format("<on %d ranks", request->ranks));
    if (!resize_comms(replay, &blocks, layout, error) || !resize_calls(replay, &blocks, error))
        return false;
    table_write(layout, request->layout);
    omission_add(replay->left_out, "The job had %d ranks, and its message sizes are not scaled.",
                 replay->ranks);
    replay->ranks = request->ranks;
    return true;
}
