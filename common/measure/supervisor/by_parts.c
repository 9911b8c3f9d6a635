/* Runs a case's parts one after another, each at the largest size that fits. */
#include "measure/supervisor/part_sums.h"

#include "measure/fabrics/staging.h"
#include "measure/supervisor/environment.h"
#include "model/canonical.h"

typedef struct {
    const CaseRun *whole;
    const char *circumstances;
    PartSums *sums; /* on rank 0 */
} Runner;

static Attempt *run_on_its_ranks(const Runner *runner, const Case *sized, Plan *plan, guint number)
{
    CaseRun run = *runner->whole;
    g_auto(Team) team = team_split(run.team, run.rank < sized->ranks ? 0 : -1);
    if (!team.size)
        return g_ptr_array_new();
    g_autoptr(Site) site = site_part(run.site, 0, sized->ranks);
    run.site = site;
    run.item = sized;
    run.plan = plan;
    run.team = &team;
    if (run.log_path)
        run.log_path = text_format("%s.%u", run.log_path, number);
    Attempt *attempt = executor_run(&run);
    if (run.rank == 0)
        fabric_check(&run, attempt);
    return attempt;
}

/* All of a case that bears on its parts, but for its plan. */
static const char *circumstances_of(const Case *item)
{
    g_autoptr(Words) all = environment_seen_in_case(item, NULL);
    words_merge(all, item->env);
    for (const Param *param = fabric_params; param->name; param++)
        words_set(all, param->name, words_get(item->params, param->name));
    return text_format("%s %s %s %d", item->nccl->path, item->machine->name, words_format(all),
                       item->nodes > 1);
}

/* Every rank gets `*status`, and only rank 0 the runs. Parts that are alike are run once. */
static const Attempt *run_once(const Runner *runner, const Case *sized, Plan *plan,
                               const char *title, Status *status)
{
    g_autoptr(GString) key = g_string_new(plan_digest(plan));
    g_string_append_printf(key, " %s %d", runner->circumstances, (int)runner->whole->row.repeat);
    for (int rank = 0; rank < sized->ranks; rank++)
        g_string_append_printf(key, " %d", sized->gpus[rank]);
    Attempt *attempt = g_hash_table_lookup(runner->whole->known_parts, key->str);
    /* A rank that sat out an earlier case knows fewer than rank 0. */
    guint number = attempt ? 0 : g_hash_table_size(runner->whole->known_parts) + 1;
    team_broadcast(runner->whole->team, 0, &number, sizeof number);
    if (number) {
        if (runner->sums)
            say("  %s: %d rank%s on %d node%s", title, sized->ranks, plural(sized->ranks),
                sized->nodes, plural(sized->nodes));
        attempt = run_on_its_ranks(runner, sized, plan, number);
        g_hash_table_insert(runner->whole->known_parts, g_strdup(key->str), attempt);
    }
    *status = runner->sums ? part_status(attempt, NULL) : STATUS_OK;
    team_broadcast(runner->whole->team, 0, status, sizeof *status);
    return attempt;
}

/* False if its ranks are too many for the launch or, by an estimate, for the GPU. */
static bool run_if_it_fits(const Runner *runner, PartRun *run, const char *title, Status *status)
{
    const CaseRun *whole = runner->whole;
    Case sized = part_case(whole->item, run->part, run->nodes);
    if (sized.ranks > whole->team->size)
        return false;
    g_autoptr(Plan) plan =
        part_plan(&sized, run->part, whole->plan, g_array_set_size(run->seqs, 0));
    bool is_smallest = run->nodes <= FEWEST_NODES_TO_EXTEND;
    if (sized.ranks * twin_bytes_per_rank(&sized, plan, is_smallest) >
        whole->site->seats[0].gpu.total_bytes)
        return false;
    run->attempt = run_once(runner, &sized, plan, title, status);
    return *status != STATUS_OOM;
}

/* False once the case has ended. PAT's law has two unknowns, and so takes two sizes. */
static bool add_part(const Runner *runner, const Part *part, const char *title)
{
    g_autoptr(GArray) seqs = g_array_new(FALSE, FALSE, sizeof(guint));
    PartRun run = {part, part_most_nodes(runner->whole->item, part, part->nodes), .seqs = seqs};
    Status status = STATUS_OK;
    while (!run_if_it_fits(runner, &run, title, &status)) {
        if (run.nodes <= part_fewest_nodes(part)) {
            part_sums_end(runner->sums, STATUS_OOM,
                          text_format("%s does not fit on this GPU", title));
            return false;
        }
        run.nodes = part_most_nodes(runner->whole->item, part, run.nodes - 1);
    }
    g_autoptr(GArray) half_seqs = g_array_new(FALSE, FALSE, sizeof(guint));
    PartRun half = {part, run.nodes / 2, .seqs = half_seqs};
    if (part->may_use_pat && run.nodes < part->nodes && status == STATUS_OK)
        run_if_it_fits(runner, &half, title, &status);
    if (runner->sums)
        part_sums_add(runner->sums, &run, half.attempt, title);
    return status == STATUS_OK;
}

Attempt *run_by_parts(const CaseRun *whole)
{
    g_autoptr(GPtrArray) parts = case_parts(whole->item, whole->plan);
    const Runner runner = {whole, circumstances_of(whole->item),
                           whole->rank == 0 ? part_sums_new(whole) : NULL};

    Case alone = *whole->item;
    alone.ranks = alone.nodes = 1;
    alone.gpus = (const int[]){0};
    g_autoptr(Plan) plan = plan_new(1);
    plan_add(plan, (Step){.kind = STEP_INIT});
    plan_add(plan, (Step){.kind = STEP_DESTROY});
    Status status = STATUS_OK;
    const Attempt *attempt = run_once(&runner, &alone, plan, "NCCL's own code", &status);
    if (runner.sums)
        part_sums_start(runner.sums, attempt);

    bool goes_on = status == STATUS_OK;
    for (guint i = 0; goes_on && i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        const char *name = part->made_by->comm_name;
        goes_on =
            add_part(&runner, part,
                     text_format("part %u of %u%s%s", i + 1, parts->len, *name ? ", " : "", name));
    }
    return runner.sums ? part_sums_finish(runner.sums) : g_ptr_array_new();
}
