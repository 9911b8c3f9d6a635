/* The roots and the sends of a communicator that has changed its size. */
#include "replay/parts.h"

/* Each send of a group has buffers of its own. */
#define MOST_GROUP_BYTES (64 * MIB)

/* A member's place: in which block, where along the group that grows, and where inside of that. */
typedef struct {
    int block, along, inside;
} Place;

/* How a communicator numbers its places. */
typedef struct {
    int along, inside;
} Grid;

static Grid grid_of(const ReplayComm *comm, const Resizing *blocks, int block_ranks)
{
    int inside = MAX(blocks->stride / comm->grown_stride, 1);
    return (Grid){block_ranks / comm->grown_stride / inside, inside};
}

static Place place_of(Grid grid, int member)
{
    return (Place){member / grid.inside / grid.along, member / grid.inside % grid.along,
                   member % grid.inside};
}

static int member_at(Grid grid, Place place, int along)
{
    return (place.block * grid.along + MIN(along, grid.along - 1)) * grid.inside + place.inside;
}

/* How sends repeat along the group that grows. */
typedef enum { SIDE_BY_SIDE, FROM_ONE, TO_ONE, RING, CHAIN, PATTERNS } Pattern;

/* Makes `op` the send that the pattern has at `along`. False if it has none there. */
static bool move_send(Pattern pattern, Grid before, Grid grid, int along, Op *op)
{
    Place from = place_of(before, op->root);
    Place to = place_of(before, op->to);
    int step = to.along - from.along;
    int round = (step + before.along) % before.along;
    round -= 2 * round > before.along ? before.along : 0;
    const int ends[PATTERNS][2] = {
        [SIDE_BY_SIDE] = {along, along},
        [FROM_ONE] = {from.along, along},
        [TO_ONE] = {along, to.along},
        [RING] = {along, ((along + round) % grid.along + grid.along) % grid.along},
        [CHAIN] = {along, along + step},
    };
    op->root = member_at(grid, from, ends[pattern][0]);
    op->to = member_at(grid, to, ends[pattern][1]);
    return (pattern == SIDE_BY_SIDE || ends[pattern][0] != ends[pattern][1]) &&
           ends[pattern][1] >= 0 && ends[pattern][1] < grid.along;
}

static gpointer send_key(const ReplayComm *comm, const Op *op)
{
    return g_strdup_printf("%s %d %d", comm->name, op->root, op->to);
}

/* Whether the job made all of the pattern's sends. `*is_first` says if this is the first one. */
static bool follows(Pattern pattern, Grid grid, const ReplayStep *send, GHashTable *made,
                    bool *is_first)
{
    int step = place_of(grid, send->op.to).along - place_of(grid, send->op.root).along;
    int found = 0;
    int missing = 0;
    for (int along = 0; along < grid.along; along++) {
        Op op = send->op;
        if (!move_send(pattern, grid, grid, along, &op))
            continue;
        g_autofree char *key = send_key(send->comm, &op);
        if (!g_hash_table_contains(made, key))
            missing++;
        else if (!found++)
            *is_first = op.root == send->op.root && op.to == send->op.to;
    }
    if (pattern == SIDE_BY_SIDE || step == 0)
        return pattern == SIDE_BY_SIDE && step == 0;
    return !missing && (pattern == CHAIN ? ABS(step) == 1 : found > 1);
}

static void add_sends(Pattern pattern, Grid before, Grid after, ReplayStep send, GPtrArray *steps)
{
    GPtrArray *group = NULL;
    send.times = 1;
    for (int along = 0; along < after.along; along++) {
        ReplayStep moved = send;
        if (!move_send(pattern, before, after, along, &moved.op))
            continue;
        if (!group || group->len * send.op.bytes >= MOST_GROUP_BYTES)
            replay_steps_add(steps, (ReplayStep){.kind = STEP_COLLECTIVE})->steps = group =
                replay_steps_new();
        replay_steps_add(group, moved);
    }
}

/* The first send of a pattern stands for them all. */
static bool resize_send(const ReplayStep *send, const Resizing *blocks, GHashTable *made,
                        GPtrArray *steps)
{
    Grid before = grid_of(send->comm, blocks, blocks->before);
    bool is_known = false;
    for (Pattern pattern = 0; pattern < PATTERNS && !(pattern == CHAIN && is_known); pattern++) {
        bool is_first = false;
        if (!follows(pattern, before, send, made, &is_first))
            continue;
        is_known = true;
        if (is_first)
            add_sends(pattern, before, grid_of(send->comm, blocks, blocks->after), *send, steps);
    }
    return is_known;
}

/* Groups and captures share their lists, and each is to be moved once. */
/* NOLINTNEXTLINE(misc-no-recursion): a capture has groups, and those have calls. */
static void move_roots(GPtrArray *steps, const Resizing *blocks, GHashTable *moved)
{
    FOR_EACH (ReplayStep, step, steps) {
        if (step->steps && g_hash_table_add(moved, step->steps))
            move_roots(step->steps, blocks, moved);
        if (!replay_step_is_call(step) || step->op.kind == OP_SEND || !step->comm->grown_stride)
            continue;
        Place root = place_of(grid_of(step->comm, blocks, blocks->before), step->op.root);
        step->op.root = member_at(grid_of(step->comm, blocks, blocks->after), root, root.along);
    }
}

bool resize_calls(Replay *replay, const Resizing *blocks, GError **error)
{
    g_autoptr(GHashTable) moved = g_hash_table_new(NULL, NULL);
    move_roots(replay->steps, blocks, moved);
    g_autoptr(GPtrArray) old = replay->steps;
    replay->steps = replay_steps_new();
    g_autoptr(GHashTable) made = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH (const ReplayStep, step, old) {
        if (step->op.kind == OP_SEND)
            g_hash_table_add(made, send_key(step->comm, &step->op));
    }
    FOR_EACH (const ReplayStep, step, old) {
        if (step->op.kind != OP_SEND || !step->comm->grown_stride)
            replay_steps_add(replay->steps, *step);
        else if (!resize_send(step, blocks, made, replay->steps))
            return fail(error, EXIT_BAD_INPUT,
                        "the job is no grid that can change its size: in %s, the send from %d to "
                        "%d is part of no ring, chain or star",
                        step->comm->name, step->op.root, step->op.to);
    }
    return true;
}
