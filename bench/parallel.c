/* What the process groups of a tensor-, pipeline-, data- and expert-parallel job cost together. */
#include "benchmarks.h"
#include "tables/summary.h"

#define MOST_WAYS 4096

#define WAYS(fallback_ways)                                                                        \
    .kind = PARAM_COUNT, .min = 1, .max = MOST_WAYS, .fallback = fallback_ways

static const char *const creations[] = {"init", "split", NULL};

static const Param params[] = {
    {.name = "create",
     .kind = PARAM_CHOICE,
     .choices = creations,
     .fallback = "init",
     .implied = "init",
     .help = "Each group at its first use, as PyTorch does; or all split at the start, as with its "
             "device_id"},
    {.name = "tp", WAYS("2"), .help = "Ranks in a tensor-parallel group: neighbours"},
    {.name = "dp", WAYS("1"), .help = "Ranks in a data-parallel group"},
    {.name = "pp", WAYS("1"), .help = "Stages of the pipeline"},
    {.name = "ep", WAYS("1"), .help = "Ranks in an expert-parallel group: neighbours in a stage"},
    {.name = "size",
     MESSAGE_SIZE,
     .fallback = "4M",
     .implied = "4M",
     .help = "A middling message, such as a layer's activations"},
    {0},
};

static int ways(Words *values, const char *name)
{
    const char *text = words_get(values, name);
    return text ? (int)g_ascii_strtoll(text, NULL, 10) : 1;
}

static int count_ranks(Words *values, GError **error)
{
    int64_t stage = (int64_t)ways(values, "tp") * ways(values, "dp");
    int64_t ranks = stage * ways(values, "pp");
    if (stage % ways(values, "ep"))
        return fail(error, EXIT_BAD_INPUT, "ep=%d must divide tp x dp, which is %d",
                    ways(values, "ep"), (int)stage);
    if (ranks > MAX_CASE_RANKS)
        return fail(error, EXIT_BAD_INPUT, "tp x dp x pp must be at most %d ranks", MAX_CASE_RANKS);
    return (int)ranks;
}

/* A loss, and the metrics of a validation pass. */
static void add_scalars(const Case *item, int comm, Plan *steps)
{
    (void)item;
    Op op = {.comm = comm, .bytes = sizeof(float)};
    plan_add_call(steps, op, "_tiny", 0);
    op.collective = COLLECTIVE_ALLGATHER;
    plan_add_call(steps, op, "_tiny", 0);
}

/* Activations or gradients, whole or sharded, and their norm. */
static void add_tensors(const Case *item, int comm, Plan *steps)
{
    int64_t bytes = case_number(item, "size");
    traffic_add_mix(steps, comm, 0, bytes, traffic_large_bytes(bytes));
}

/* Activations to the next stage, and gradients back. */
static void add_handovers(const Case *item, int comm, Plan *steps)
{
    int count = 2 * (ways(item->params, "pp") - 1);
    g_autofree Op *ops = g_new(Op, count);
    for (int i = 0; i < count; i++)
        ops[i] = (Op){.kind = OP_SEND,
                      .comm = comm,
                      .bytes = case_number(item, "size"),
                      .root = i / 2 + i % 2,
                      .to = i / 2 + 1 - i % 2,
                      .group = 1};
    plan_add_ops(steps, (Step){.kind = STEP_COLLECTIVE, .name = "send"}, ops, count);
}

/* Tokens to their experts. */
static void add_tokens(const Case *item, int comm, Plan *steps)
{
    Op op = {.collective = COLLECTIVE_ALLTOALL, .comm = comm, .bytes = case_number(item, "size")};
    plan_add_call(steps, op, "", 0);
}

typedef struct {
    const char *name;
    int ranks;
    Grouping members;
    void (*add_traffic)(const Case *, int comm, Plan *);
} Group;

/* Gives the steps from `first` on to a communicator, whose name then starts theirs: "tp_init". */
static void name_steps(Plan *plan, guint first, const char *comm)
{
    for (guint seq = first; seq < plan->steps->len; seq++) {
        Step *step = &g_array_index(plan->steps, Step, seq);
        g_autofree char *name = g_strconcat(comm, "_", step->name, NULL);
        g_strlcpy(step->name, name, sizeof step->name);
        g_strlcpy(step->comm_name, comm, sizeof step->comm_name);
    }
}

static void plan(const Case *item, Plan *steps)
{
    int tp = ways(item->params, "tp");
    int dp = ways(item->params, "dp");
    int pp = ways(item->params, "pp");
    int ep = ways(item->params, "ep");
    /* Ranks count up through tp, then dp, then pp, as Megatron-LM's do. */
    const Group all[] = {
        {"world", 0, {.groups = 1}, add_scalars},
        {"tp", tp, {.groups = dp * pp}, add_tensors},
        {"dp", dp, {.groups = pp, .stride = tp}, add_tensors},
        {"pp", pp, {.stride = tp * dp}, add_handovers},
        {"ep", ep, {.groups = tp * dp * pp / ep}, add_tokens},
    };
    bool splits = case_choice(item, &params[0]);
    for (int pass = 0; pass <= splits; pass++) {
        int comm = 0;
        for (const Group *group = all; group < all + G_N_ELEMENTS(all); group++) {
            if (group->ranks == 1)
                continue;
            guint first = steps->steps->len;
            if (pass == 0)
                plan_add(steps, (Step){.kind = splits && comm ? STEP_SPLIT : STEP_INIT,
                                       .comm = comm,
                                       .members = group->members});
            if (pass == splits)
                group->add_traffic(item, comm, steps);
            name_steps(steps, first, group->name);
            comm++;
        }
    }
}

static void summarise(const GPtrArray *cases, GString *out)
{
    Summary *summary = owner_table_write(cases, "GPU memory of a job's groups", out);
    summary_write_notes(summary, out);
}

const Benchmark parallel_benchmark = {
    .name = "parallel",
    .summary = "Measures each process group of a parallel job, and their total.",
    .params = params,
    .count_ranks = count_ranks,
    .plan = plan,
    .summarise = summarise,
};
