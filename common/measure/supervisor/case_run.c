#include "measure/supervisor/case_run.h"

static Row shared_row(const CaseRun *case_run)
{
    const Case *item = case_run->item;
    CaseKey key = case_key(item, case_run->layout.nodes);
    g_autofree char *version = item->nccl && item->nccl->version.major
                                   ? version_format(item->nccl->version)
                                   : g_strdup("");
    g_autofree char *digest = case_workload_digest(item);
    Row row = row_blank();
    row.schema = SCHEMA_VERSION;
    row.bench = key.bench;
    row.params = key.params;
    row.env = key.env;
    row.fabric = key.fabric;
    row.ranks = key.ranks;
    row.nodes = key.nodes;
    row.label = case_library(item)->label;
    row.nccl = g_intern_string(version);
    row.steps = case_run->plan->steps->len;
    row.facts.build = case_library(item)->build;
    row.facts.workload = g_intern_string(digest);
    if (item->benchmark->steps) {
        row.facts.omitted = item->benchmark->omitted;
        row.facts.approximated = item->benchmark->approximated;
    }
    return row;
}

CaseRun case_run_new(const Case *item, const Options *options, const Node *node, const Site *site,
                     int first)
{
    Site *part = site_part(site, first, item->ranks);
    if (item->machine && site_layout(part, item->ranks).nodes == 1)
        site_share_first_gpu(part);
    CaseRun case_run = {.item = item, .options = options, .node = node, .site = part};
    case_run.plan = options_plan(options, item);
    case_run.layout = site_layout(part, item->ranks);
    case_run.row = shared_row(&case_run);
    return case_run;
}

void case_run_clear(CaseRun *case_run)
{
    plan_free(case_run->plan);
    site_free(case_run->site);
    g_free(case_run->log_path);
}
