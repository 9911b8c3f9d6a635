#include "measure/supervisor/case_run.h"

#include "model/canonical.h"

static Row shared_row(const CaseRun *case_run)
{
    const Case *item = case_run->item;
    CaseKey key = case_key(item, case_run->layout.nodes);
    Row row = row_blank();
    row.schema = SCHEMA_VERSION;
    row.bench = key.bench;
    row.params = key.params;
    row.env = key.env;
    row.fabric = key.fabric;
    row.ranks = key.ranks;
    row.nodes = key.nodes;
    row.label = case_library(item)->label;
    row.nccl = item->nccl && item->nccl->version.major ? version_format(item->nccl->version) : "";
    row.steps = case_run->plan->steps->len;
    row.facts.build = case_library(item)->build;
    if (item->benchmark->steps) {
        row.facts.workload = g_intern_string(plan_digest(case_run->plan));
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
}

Outcome outcome_blank(Status status)
{
    Sample none;
    for (size_t offset = 0; offset < sizeof none; offset += sizeof(int64_t))
        G_STRUCT_MEMBER(int64_t, &none, offset) = UNKNOWN;
    return (Outcome){status, UNKNOWN, UNKNOWN, none};
}

RankRun *rank_run_new(Facts facts)
{
    return NEW(RankRun, .outcomes = g_array_new(FALSE, FALSE, sizeof(Outcome)),
               .notes = owning_array_new(), .facts = facts);
}

void rank_run_free(RankRun *run)
{
    g_array_unref(run->outcomes);
    g_ptr_array_unref(run->notes);
    g_free(run->recording);
    g_free(run);
}

void rank_run_add(RankRun *run, Outcome outcome, const char *note)
{
    g_array_append_val(run->outcomes, outcome);
    g_ptr_array_add(run->notes, g_strdup(note));
}

static GVariant *pack(const RankRun *run)
{
    const char *texts[FACTS];
    for (Fact fact = 0; fact < FACTS; fact++)
        texts[fact] = G_STRUCT_MEMBER(const char *, &run->facts, fact_info[fact].offset);
    GVariant *outcomes = g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, run->outcomes->data,
                                                   run->outcomes->len * sizeof(Outcome), 1);
    GVariant *notes =
        g_variant_new_bytestring_array((const char *const *)run->notes->pdata, run->notes->len);
    return g_variant_new("(@ay@aay@aayxi^ayx)", outcomes, notes,
                         g_variant_new_bytestring_array(texts, FACTS), run->facts.channels,
                         run->sharers, run->recording ? run->recording : "", run->printf_bytes);
}

/* What is not packed is the same on every rank, and comes from `shared`. */
static RankRun *unpack(GVariant *packed, Facts shared)
{
    RankRun *run = rank_run_new(shared);
    g_autoptr(GVariant) outcomes = NULL;
    g_auto(GStrv) notes = NULL;
    g_auto(GStrv) texts = NULL;
    g_variant_get(packed, "(@ay^aay^aayxi^ayx)", &outcomes, &notes, &texts, &run->facts.channels,
                  &run->sharers, &run->recording, &run->printf_bytes);
    g_array_append_vals(run->outcomes, g_variant_get_data(outcomes), g_strv_length(notes));
    for (char **note = notes; *note; note++)
        g_ptr_array_add(run->notes, g_strdup(*note));
    for (Fact fact = 0; fact < FACTS; fact++)
        G_STRUCT_MEMBER(const char *, &run->facts, fact_info[fact].offset) =
            g_intern_string(texts[fact]);
    return run;
}

Attempt *attempt_gather(const Team *team, const RankRun *mine)
{
    g_autoptr(GPtrArray) packed = team_gather(team, pack(mine));
    Attempt *attempt = g_ptr_array_new_with_free_func((GDestroyNotify)rank_run_free);
    for (guint rank = 0; rank < packed->len; rank++)
        g_ptr_array_add(attempt, unpack(packed->pdata[rank], mine->facts));
    return attempt;
}

bool attempt_failed(const Attempt *attempt)
{
    const RankRun *run = attempt->pdata[0];
    return status_ends_case(rank_run_outcome(run, run->outcomes->len - 1)->status);
}
