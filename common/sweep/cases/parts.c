#include "sweep/cases/parts.h"

#include "base/lists.h"
#include "base/text.h"

/* Each rank has a row for each step. */
#define MOST_ROWS 4000000

#define SIZE_FACTOR 4

static void part_free(gpointer data)
{
    Part *part = data;
    g_array_unref(part->gpus);
    g_free(part->positions);
    g_free(part);
}

static bool has_one_rank_a_node(const Part *part)
{
    return (int)part->gpus->len == part->nodes;
}

/* Its `members` are ranks, in order. `known` has the communicator's parts by how they lie. */
static Part *add_group(const Case *item, const Step *step, const GPtrArray *members,
                       GHashTable *known, GPtrArray *parts)
{
    int per_node = item->machine->gpus;
    g_autoptr(GArray) gpus = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GString) shape = g_string_new(NULL);
    /* A count of HCAs starts at the first GPU, so the first group holds most. A list may not. */
    int before = case_gpu(item, GPOINTER_TO_INT(members->pdata[0]));
    int offset = words_has(item->params, "hca_list") ? 0 : before % per_node;
    int nodes = 1;
    for (guint i = 0; i < members->len; i++) {
        int own = case_gpu(item, GPOINTER_TO_INT(members->pdata[i]));
        nodes += own / per_node != before / per_node;
        before = own;
        int gpu = (nodes - 1) * per_node + own % per_node;
        g_array_append_val(gpus, gpu);
        g_string_append_printf(shape, "%d/%d ", nodes, gpu - offset);
    }
    Part *part = g_hash_table_lookup(known, shape->str);
    if (!part) {
        part = NEW(Part, step, g_array_ref(gpus), nodes, g_new(int, item->ranks), false);
        for (int rank = 0; rank < item->ranks; rank++)
            part->positions[rank] = NO_GROUP;
        g_hash_table_insert(known, g_strdup(shape->str), part);
        g_ptr_array_add(parts, part);
    }
    for (guint i = 0; i < members->len; i++)
        part->positions[GPOINTER_TO_INT(members->pdata[i])] = (int)i;
    return part;
}

/* The communicator's largest call of each collective. Returns its making, or its last plain call.
 */
static guint find_largest(const Plan *plan, int comm, int64_t largest[COLLECTIVES])
{
    guint last = 0;
    for (guint seq = 0; seq < plan->steps->len; seq++) {
        const Step *step = plan_step(plan, seq);
        last = step_kind_makes_comm(step->kind) && step->comm == comm ? seq : last;
        for (const Op *op = plan_ops(plan, step); op && op < plan_ops(plan, step) + step->op_count;
             op++) {
            if (op->kind != OP_COLLECTIVE || op->comm != comm)
                continue;
            largest[op->collective] = MAX(largest[op->collective], op->bytes);
            last = step_kind_is(step->kind, HAS_GRAPH) ? last : seq;
        }
    }
    return last;
}

GPtrArray *case_parts(const Case *item, const Plan *plan)
{
    GPtrArray *parts = g_ptr_array_new_with_free_func(part_free);
    FOR_EACH_IN (const Step, step, plan->steps) {
        if (!step_kind_makes_comm(step->kind))
            continue;
        const Groups *groups = plan->groups->pdata[step->comm];
        g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        g_autoptr(GHashTable) by_leader = lists_new(NULL, NULL, NULL);
        g_autoptr(GPtrArray) lists = g_ptr_array_new();
        for (int rank = 0; rank < item->ranks; rank++) {
            int leader = groups_leader(groups, rank);
            if (leader != NO_GROUP)
                lists_add(by_leader, GINT_TO_POINTER(leader), GINT_TO_POINTER(rank), lists);
        }
        int64_t largest[COLLECTIVES] = {0};
        find_largest(plan, step->comm, largest);
        bool gathers = largest[COLLECTIVE_ALLGATHER] || largest[COLLECTIVE_REDUCESCATTER];
        FOR_EACH (const GPtrArray, members, lists) {
            Part *part = add_group(item, step, members, known, parts);
            part->may_use_pat = gathers && has_one_rank_a_node(part);
        }
    }
    return parts;
}

Case part_case(const Case *item, const Part *part, int nodes)
{
    Case sized = *item;
    sized.gpus = &g_array_index(part->gpus, int, 0);
    sized.nodes = nodes;
    sized.ranks = 0;
    while (sized.ranks < (int)part->gpus->len &&
           sized.gpus[sized.ranks] < nodes * item->machine->gpus)
        sized.ranks++;
    return sized;
}

int part_most_nodes(const Case *item, const Part *part, int nodes)
{
    if (nodes == part->nodes && part->gpus->len <= MOST_TWIN_RANKS)
        return nodes;
    nodes = 1 << (g_bit_storage(nodes) - 1);
    while (nodes > FEWEST_NODES_TO_EXTEND &&
           part_case(item, part, nodes).ranks > MOST_TWIN_RANKS / 2)
        nodes /= 2;
    return nodes;
}

/* With one rank a node, rings and trees share more links below 8. PAT's law takes two sizes. */
int part_fewest_nodes(const Part *part)
{
    int lone_nodes = part->may_use_pat ? 16 : 8;
    return MIN(part->nodes, has_one_rank_a_node(part) ? lone_nodes : FEWEST_NODES_TO_EXTEND);
}

int parts_ranks(const Case *item, const Plan *plan, bool at_least)
{
    g_autoptr(GPtrArray) parts = case_parts(item, plan);
    int most = 1;
    FOR_EACH (const Part, part, parts) {
        int nodes = at_least ? part_fewest_nodes(part) : part_most_nodes(item, part, part->nodes);
        most = MAX(most, part_case(item, part, nodes).ranks);
    }
    return most;
}

/* A plan for one part, as it is being made. */
typedef struct {
    const Case *sized;
    const Part *part;
    const Plan *whole;
    int *graphs;       /* for each of the whole plan's, how many of the part's come before it */
    GHashTable *sends; /* that it has made, if it is smaller than its group */
} Cut;

/* A send between nodes stays one, to the next node on that side. False if it repeats another. */
static bool fold_send(const Cut *cut, Op *op)
{
    int ranks = cut->sized->ranks;
    int per_node = ranks / cut->sized->nodes;
    bool crosses = op->root / per_node != op->to / per_node;
    int direction = op->to > op->root ? 1 : -1;
    op->root %= ranks;
    op->to %= ranks;
    if (crosses && op->root / per_node == op->to / per_node)
        op->to = (op->to + direction * per_node + ranks) % ranks;
    return g_hash_table_add(cut->sends, GINT_TO_POINTER(op->root * ranks + op->to));
}

/* The job's own kernels go with the step's first communicator. */
static void cut_ops(const Cut *cut, const Step *step, GArray *ops)
{
    const Op *all = plan_ops(cut->whole, step);
    int first_comm = 0;
    for (int i = step->op_count; i-- > 0;)
        first_comm = op_communicates(&all[i]) ? all[i].comm : first_comm;
    for (int i = 0; i < step->op_count; i++) {
        Op op = all[i];
        if ((op_communicates(&op) ? op.comm : first_comm) != cut->part->made_by->comm ||
            (op.kind == OP_SEND && cut->sized->nodes < cut->part->nodes &&
             !step_kind_is(step->kind, HAS_GRAPH) && !fold_send(cut, &op)))
            continue;
        op.root %= cut->sized->ranks;
        op.to %= cut->sized->ranks;
        op.comm = op.shared_calls = 0;
        op.offset = 0;
        g_array_append_val(ops, op);
    }
}

#define OR_IS_SET(field, since) || step->config.field.is_set

/* A child with no configuration has its parent's. */
static Config config_of(const Step *step)
{
    const Step *earlier = step;
    while (step->kind != STEP_INIT && !(*step->config.net_name CONFIG_FIELDS(OR_IS_SET))) {
        earlier--;
        if (step_kind_makes_comm(earlier->kind) && earlier->comm == step->parent)
            step = earlier;
    }
    return step->config;
}

/* Makes `*step` the part's own, with no name, so that parts which are alike have one digest. */
static bool cut_step(const Cut *cut, Step *step, GArray *ops)
{
    Step whole = *step;
    *step = (Step){.kind = whole.kind};
    if (step_kind_makes_comm(whole.kind))
        *step = (Step){.kind = STEP_INIT, .config = config_of(cut->part->made_by)};
    if (step_kind_is(whole.kind, HAS_COMM))
        return whole.comm == cut->part->made_by->comm;
    if (cut->sized->nodes < cut->part->nodes || !g_str_equal(whole.name, OTHER_ALGORITHMS))
        cut_ops(cut, &whole, ops);
    if (!step_kind_is(whole.kind, HAS_GRAPH))
        return ops->len || whole.kind == STEP_CYCLE;
    int *before = &cut->graphs[whole.graph];
    if (whole.kind == STEP_CAPTURE)
        before[1] = before[0] + (ops->len > 0);
    int count = before[MAX(whole.graphs, 1)] - before[0];
    step->graph = before[0];
    step->graphs = MIN(whole.graphs, count);
    return count && (ops->len || !whole.op_count);
}

Plan *part_plan(const Case *sized, const Part *part, const Plan *whole, GArray *seqs)
{
    Plan *plan = plan_new(sized->ranks);
    g_autofree int *graphs = g_new0(int, plan_step(whole, PLAN_SETUP_STEPS - 1)->all_graphs + 1);
    g_autoptr(GHashTable) sends = g_hash_table_new(NULL, NULL);
    const Cut cut = {sized, part, whole, graphs, sends};
    for (guint seq = 0; seq < whole->steps->len; seq++) {
        Step step = *plan_step(whole, seq);
        g_autoptr(GArray) ops = g_array_new(FALSE, FALSE, sizeof(Op));
        if (seq >= PLAN_SETUP_STEPS && !cut_step(&cut, &step, ops))
            continue;
        if (ops->len)
            plan_add_ops(plan, step, &g_array_index(ops, Op, 0), (int)ops->len);
        else if (seq >= PLAN_SETUP_STEPS)
            plan_add(plan, step);
        g_array_append_val(seqs, seq);
    }
    return plan;
}

static bool is_set_to_one(const Case *item, const char *name)
{
    const char *inherited = g_getenv(name) ? g_getenv(name) : words_get(item->machine->env, name);
    return g_strcmp0(words_has(item->env, name) ? words_get(item->env, name) : inherited, "1") == 0;
}

const char *parts_obstacle(const Case *item, const Plan *plan)
{
    bool may_share = is_set_to_one(item, "NCCL_COMM_SPLIT_SHARE_RESOURCES") ||
                     is_set_to_one(item, "NCCL_COMM_SHRINK_SHARE_RESOURCES");
    for (guint seq = PLAN_SETUP_STEPS; seq < plan->steps->len; seq++) {
        const Step *step = plan_step(plan, seq);
        bool has_buffers = step_kind_is(step->kind, HAS_BUFFER);
        for (int i = 0; i < step->op_count; i++)
            has_buffers |= plan_ops(plan, step)[i].kind == OP_ALLOC;
        if (has_buffers)
            return "it has buffers of its own";
        may_share |= step->config.split_share.value == 1 || step->config.shrink_share.value == 1;
        if (may_share && (step->kind == STEP_SPLIT || step->kind == STEP_SHRINK))
            return "its communicators share their resources";
    }
    if ((int64_t)plan->steps->len * item->ranks > MOST_ROWS)
        return "its steps times its ranks are over " G_STRINGIFY(MOST_ROWS);
    return plan_has_step(plan, STEP_INIT) ? NULL : "it has no communicator";
}

/* Only these have a choice of algorithm. More nodes choose as a smaller message would. */
static void add_smaller_calls(Plan *plan, const Step *made_by)
{
    static const Collective choosy[] = {COLLECTIVE_ALLREDUCE, COLLECTIVE_ALLGATHER,
                                        COLLECTIVE_REDUCESCATTER};
    int64_t largest[COLLECTIVES] = {0};
    guint last = find_largest(plan, made_by->comm, largest);
    g_autoptr(GArray) ops = g_array_new(FALSE, FALSE, sizeof(Op));
    for (size_t i = 0; i < G_N_ELEMENTS(choosy); i++) {
        for (int64_t bytes = largest[choosy[i]] / SIZE_FACTOR; bytes >= (int64_t)sizeof(float);
             bytes /= SIZE_FACTOR)
            g_array_append_vals(ops, &(Op){bytes, .collective = choosy[i], .comm = made_by->comm},
                                1);
    }
    if (!ops->len)
        return;
    Step step = {.kind = STEP_COLLECTIVE, .name = OTHER_ALGORITHMS, .index = made_by->comm + 1};
    g_strlcpy(step.comm_name, made_by->comm_name, sizeof step.comm_name);
    plan_add_ops(plan, step, &g_array_index(ops, Op, 0), (int)ops->len);
    step = *plan_step(plan, plan->steps->len - 1);
    g_array_set_size(plan->steps, plan->steps->len - 1);
    g_array_insert_val(plan->steps, last + 1, step);
}

void plan_add_other_algorithms(const Case *item, Plan *plan)
{
    g_autoptr(GPtrArray) parts = case_parts(item, plan);
    g_autoptr(GArray) wide = g_array_new(FALSE, FALSE, sizeof(Step));
    FOR_EACH (const Part, part, parts) {
        if (part->nodes > FEWEST_NODES_TO_EXTEND &&
            (!wide->len || g_array_index(wide, Step, wide->len - 1).comm != part->made_by->comm))
            g_array_append_vals(wide, part->made_by, 1);
    }
    FOR_EACH_IN (const Step, step, wide)
        add_smaller_calls(plan, step);
}
