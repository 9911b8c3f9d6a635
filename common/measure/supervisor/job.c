#include "measure/supervisor/job.h"

Job job_new(const Case *item, const Options *options, const Node *node, const Site *site, int first)
{
    Site *part = site_part(site, first, item->ranks);
    return (Job){.item = item,
                 .options = options,
                 .node = node,
                 .plan = options_plan(options, item),
                 .site = part,
                 .layout = site_layout(part, item->ranks)};
}

void job_clear(Job *job)
{
    plan_free(job->plan);
    site_free(job->site);
    g_free(job->log_path);
}

Row job_row(const Job *job, GStringChunk *strings)
{
    const Case *item = job->item;
    const Seat *seat = &job->site->seats[0];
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
    row.nodes = job->layout.nodes;
    row.steps = job->plan->steps->len;
    row.facts.gpu = seat->gpu.name;
    row.facts.build = case_library(item)->build;
    g_autofree char *digest = case_workload_digest(item);
    row.facts.workload = g_string_chunk_insert(strings, digest);
    return row;
}
