/* Prints replays as a matrix, with loops. No other file of this folder knows its syntax. */
#include "replay/parts.h"

#include "model/members.h"
#include "model/names.h"
#include "model/release.h"

/* NCCL allocates at a call's first use, so a few calls show what all of them would. */
#define MOST_CALLS 8

#define LONGEST_ROUND 64

/* How many equal rounds of that length follow each other from `at` on. */
static guint count_rounds(const GPtrArray *steps, guint at, guint length)
{
    guint end = at + length;
    while (end < steps->len && replay_steps_equal(steps->pdata[end - length], steps->pdata[end]))
        end++;
    return (end - at) / length;
}

/* NULL if no round of that length repeats. */
static GPtrArray *fold_rounds(const GPtrArray *steps, guint length)
{
    g_autoptr(GPtrArray) folded = replay_steps_new();
    for (guint at = 0; at < steps->len;) {
        guint times = count_rounds(steps, at, length);
        if (times == 1) {
            replay_steps_add(folded, *(ReplayStep *)steps->pdata[at++]);
            continue;
        }
        g_autoptr(GPtrArray) round = replay_steps_new();
        for (guint i = at; i < at + length; i++)
            replay_steps_add(round, *(ReplayStep *)steps->pdata[i]);
        replay_steps_add(folded, (ReplayStep){.kind = STEP_CYCLE, .times = times, .steps = round});
        at += times * length;
    }
    return folded->len < steps->len ? g_steal_pointer(&folded) : NULL;
}

/*
 * A new list, with a repeat for each run of equal steps, or of equal runs of them. Inner loops come
 * first. A round that held one is shorter once that is folded.
 */
static GPtrArray *fold_steps(GPtrArray *steps)
{
    g_ptr_array_ref(steps);
    for (guint length = 1; length <= MIN(LONGEST_ROUND, steps->len / 2); length++) {
        GPtrArray *folded = fold_rounds(steps, length);
        if (folded) {
            g_ptr_array_unref(steps);
            steps = folded;
            length = 0;
        }
    }
    return steps;
}

static const char *verb_of(const ReplayStep *step)
{
    if (step->kind == STEP_CYCLE)
        return "repeat";
    if (!replay_step_is_call(step))
        return step_kinds[step->kind].name;
    return step->op.kind == OP_SEND ? "send" : collective_names[step->op.collective];
}

static bool is_world(const ReplayComm *comm)
{
    return g_str_equal(comm->name, "world");
}

static char *join(GPtrArray *items)
{
    g_ptr_array_add(items, NULL);
    return g_strjoinv(", ", (char **)items->pdata);
}

static void add_creation_keys(const ReplayComm *comm, int all_ranks, GPtrArray *keys)
{
    if (comm->parent && !is_world(comm->parent))
        lines_add(keys, "from: %s", comm->parent->name);
    const char *ranks =
        format_ranges(&g_array_index(comm->ranks, int, 0), comm->ranks->len, MAX_RANK_RANGES);
    if ((int)comm->ranks->len < all_ranks)
        lines_add(keys, "ranks: [%s]", ranks);
    if (comm->groups > 1)
        lines_add(keys, "groups: %d", comm->groups);
    if (comm->stride > 1)
        lines_add(keys, "stride: %d", comm->stride);
    g_autoptr(Words) config = words_parse(comm->config);
    g_autoptr(GPtrArray) fields = owning_array_new();
    for (WordsIter field = {0}; words_next(config, &field);)
        lines_add(fields, "%s: %s", field.name, field.value);
    g_autofree char *list = join(fields);
    if (*list)
        lines_add(keys, "config: {%s}", list);
}

static void add_call_keys(const Op *op, int64_t times, GPtrArray *keys)
{
    if (op->kind == OP_SEND)
        lines_add(keys, "from: %d, to: %d", op->root, op->to);
    else if (op->root)
        lines_add(keys, "root: %d", op->root);
    lines_add(keys, "size: %s", format_size(op->bytes));
    if (op->type != TYPE_FLOAT32)
        lines_add(keys, "type: %s", type_names[op->type]);
    if (op->reduction != REDUCTION_SUM)
        lines_add(keys, "op: %s", reduction_names[op->reduction]);
    if (times > 1)
        lines_add(keys, "calls: %d", (int)MIN(times, MOST_CALLS));
}

/* NOLINTBEGIN(misc-no-recursion): a repeat at least halves its steps, so they are never deep. */

/* On one line: "verb: {key: value, steps: [...]}". */
static char *format_step(const ReplayStep *step, int ranks)
{
    g_autoptr(GPtrArray) keys = owning_array_new();
    bool creates = step->comm && step_kind_makes_comm(step->kind);
    if (step->comm && (!is_world(step->comm) || (creates && step->comm->parent)))
        lines_add(keys, "comm: %s", step->comm->name);
    if (step->graph)
        lines_add(keys, "graph: graph%d", step->graph);
    if (creates)
        add_creation_keys(step->comm, ranks, keys);
    else if (replay_step_is_call(step))
        add_call_keys(&step->op, step->times, keys);
    else if (step->kind == STEP_CYCLE)
        lines_add(keys, "times: %" G_GINT64_FORMAT, step->times);
    if (step->steps) {
        g_autoptr(GPtrArray) folded = fold_steps(step->steps);
        g_autoptr(GPtrArray) items = owning_array_new();
        for (guint i = 0; i < folded->len; i++)
            g_ptr_array_add(items, format_step(folded->pdata[i], ranks));
        g_autofree char *inner = join(items);
        lines_add(keys, "steps: [%s]", inner);
    }
    g_autofree char *list = join(keys);
    return *list ? g_strdup_printf("%s: {%s}", verb_of(step), list) : g_strdup(verb_of(step));
}

static void write_steps(const GPtrArray *steps, int ranks, int indent, GString *out)
{
    g_string_append_printf(out, "%*ssteps:\n", indent, "");
    FOR_EACH (const ReplayStep, step, steps) {
        g_string_append_printf(out, "%*s  - ", indent, "");
        if (step->kind == STEP_CYCLE) {
            g_string_append_printf(out, "repeat:\n%*stimes: %" G_GINT64_FORMAT "\n", indent + 6, "",
                                   step->times);
            write_steps(step->steps, ranks, indent + 6, out);
            continue;
        }
        g_autofree char *line = format_step(step, ranks);
        g_string_append(out, line);
        if (step->times > (replay_step_is_call(step) ? MOST_CALLS : 1))
            g_string_append_printf(out, " # the job made %" G_GINT64_FORMAT, step->times);
        g_string_append_c(out, '\n');
    }
}
/* NOLINTEND(misc-no-recursion) */

static void write_axes(const Replay *replay, const char *indent, GString *out)
{
    const char *release = version_format(version_from_code(replay->version));
    g_string_append_printf(out, "%snccl: %s # to gate upgrades, give --nccl\n%sranks: %d\n", indent,
                           replay->version ? release : "system", indent, replay->ranks);
    if (g_tree_nnodes(replay->env))
        g_string_append_printf(out, "%senv:\n", indent);
    for (WordsIter word = {0}; words_next(replay->env, &word);)
        g_string_append_printf(out, "%s  %s: \"%s\"\n", indent, word.name, word.value);
}

static void write_omissions(const char *key, StringSet *sentences, bool harmless, GString *out)
{
    bool is_first = true;
    FOR_EACH_KEY (sentence, sentences) {
        if (omission_is_harmless(sentence) != harmless)
            continue;
        if (is_first)
            g_string_append_printf(out, "    %s:\n", key);
        is_first = false;
        g_autoptr(GString) quoted = g_string_new(sentence);
        g_string_replace(quoted, "\\", "\\\\", 0);
        g_string_replace(quoted, "\"", "\\\"", 0);
        g_string_append_printf(out, "      - \"%s\"\n", quoted->str);
    }
}

char *replays_to_yaml(const GPtrArray *replays, int attempts)
{
    GString *out = g_string_new("# What a job asked of NCCL, from `ncclmem record`. The job's own "
                                "memory and kernels are not here.\n");
    if (replays->len == 1)
        write_axes(replays->pdata[0], "", out);
    g_string_append(out, "sweeps:\n");
    for (guint i = 0; i < replays->len; i++) {
        const Replay *replay = replays->pdata[i];
        if (attempts > 1)
            g_string_append_printf(out, "  # Attempt %d of %d, and %d more like it.\n",
                                   replay->attempt, attempts, replay->alike);
        if (i)
            g_string_append_printf(out, "  - workload: job%u\n", i + 1);
        else
            g_string_append(out, "  - workload: job\n");
        if (replays->len > 1)
            write_axes(replay, "    ", out);
        write_omissions("omitted", replay->left_out, false, out);
        write_omissions("approximated", replay->left_out, true, out);
        g_autoptr(GPtrArray) folded = fold_steps(replay->steps);
        write_steps(folded, replay->ranks, 4, out);
    }
    return g_string_free(out, FALSE);
}
