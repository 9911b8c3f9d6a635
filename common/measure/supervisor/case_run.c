#include "measure/supervisor/case_run.h"

CaseRun case_run_new(const Case *item, const Options *options, const Node *node, const Site *site,
                     int first)
{
    Site *part = site_part(site, first, item->ranks);
    return (CaseRun){.item = item,
                     .options = options,
                     .node = node,
                     .plan = options_plan(options, item),
                     .site = part,
                     .layout = site_layout(part, item->ranks)};
}

void case_run_clear(CaseRun *case_run)
{
    plan_free(case_run->plan);
    site_free(case_run->site);
    g_free(case_run->log_path);
}

Row case_run_row(const CaseRun *case_run, GStringChunk *strings)
{
    const Case *item = case_run->item;
    const Seat *seat = &case_run->site->seats[0];
    g_autofree char *params = case_params_text(item);
    g_autofree char *env = words_format(item->env);
    g_autofree char *version = item->nccl && item->nccl->version.major
                                   ? version_format(item->nccl->version)
                                   : g_strdup("");
    Row row = row_blank();
    row.schema = SCHEMA_VERSION;
    row.bench = item->benchmark->name;
    row.params = g_string_chunk_insert(strings, params);
    row.env = g_string_chunk_insert(strings, env);
    row.label = case_library(item)->label;
    row.nccl = g_string_chunk_insert(strings, version);
    row.fabric = fabric_names[item->fabric];
    row.ranks = item->ranks;
    row.nodes = case_run->layout.nodes;
    row.steps = case_run->plan->steps->len;
    row.facts.gpu = seat->gpu.name;
    row.facts.build = case_library(item)->build;
    g_autofree char *digest = case_workload_digest(item);
    row.facts.workload = g_string_chunk_insert(strings, digest);
    return row;
}
