/* What came of running a case's plan once. */
#include "measure/supervisor/case_run.h"

Outcome outcome_blank(Status status)
{
    Sample none;
    for (size_t offset = 0; offset < sizeof none; offset += sizeof(int64_t))
        G_STRUCT_MEMBER(int64_t, &none, offset) = UNKNOWN;
    return (Outcome){status, UNKNOWN, UNKNOWN, none};
}

RankRun *rank_run_new(Facts facts)
{
    RankRun *run = g_new0(RankRun, 1);
    run->outcomes = g_array_new(FALSE, FALSE, sizeof(Outcome));
    run->notes = g_ptr_array_new_with_free_func(g_free);
    run->facts = facts;
    return run;
}

void rank_run_free(RankRun *run)
{
    if (!run)
        return;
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
