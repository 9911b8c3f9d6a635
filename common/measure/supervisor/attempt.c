#include "measure/supervisor/attempt.h"

/* Outcomes, notes, the Usage, inherited, set_inside, recording and printf_bytes. */
#define PACKED_TYPE "(ayasxsssssssx)"
#define PACKED_FORMAT "(@ay@asxsssssssx)"

Outcome outcome_blank(Status status)
{
    Sample none;
    for (size_t offset = 0; offset < sizeof none; offset += sizeof(int64_t))
        G_STRUCT_MEMBER(int64_t, &none, offset) = UNKNOWN;
    return (Outcome){status, UNKNOWN, UNKNOWN, none};
}

RankRun *rank_run_new(void)
{
    RankRun *run = g_new0(RankRun, 1);
    run->outcomes = g_array_new(FALSE, FALSE, sizeof(Outcome));
    run->notes = g_ptr_array_new_with_free_func(g_free);
    run->usage.channels = UNKNOWN;
    return run;
}

void rank_run_free(RankRun *run)
{
    if (!run)
        return;
    g_array_unref(run->outcomes);
    g_ptr_array_unref(run->notes);
    usage_clear(&run->usage);
    g_free(run->inherited);
    g_free(run->set_inside);
    g_free(run->recording);
    g_free(run);
}

void rank_run_add(RankRun *run, Outcome outcome, const char *note)
{
    g_array_append_val(run->outcomes, outcome);
    g_ptr_array_add(run->notes, g_strdup(note));
}

void rank_run_fail_at(RankRun *run, guint seq, const char *note)
{
    g_array_set_size(run->outcomes, seq);
    g_ptr_array_set_size(run->notes, (int)seq);
    rank_run_add(run, outcome_blank(STATUS_FAILED), note);
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static GVariant *pack_array(GArray *array)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, array->data,
                                     (gsize)array->len * g_array_get_element_size(array), 1);
}

static void unpack_array(GVariant *bytes, GArray *array)
{
    g_array_append_vals(array, g_variant_get_data(bytes),
                        (guint)(g_variant_get_size(bytes) / g_array_get_element_size(array)));
}

GBytes *rank_run_pack(const RankRun *run)
{
    const Usage *usage = &run->usage;
    g_autoptr(GVariant) packed = g_variant_ref_sink(
        g_variant_new(PACKED_FORMAT, pack_array(run->outcomes),
                      g_variant_new_strv((const char *const *)run->notes->pdata, run->notes->len),
                      usage->channels, or_empty(usage->transport), or_empty(usage->net_plugin),
                      or_empty(usage->hcas), or_empty(usage->gpudirect), or_empty(run->inherited),
                      or_empty(run->set_inside), or_empty(run->recording), run->printf_bytes));
    return g_variant_get_data_as_bytes(packed);
}

static RankRun *rank_run_unpack(GBytes *bytes)
{
    g_autoptr(GVariant) packed =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(PACKED_TYPE), bytes, TRUE));
    g_autoptr(GVariant) outcomes = NULL;
    g_autoptr(GVariant) notes = NULL;
    RankRun *run = rank_run_new();
    Usage *usage = &run->usage;
    g_variant_get(packed, PACKED_FORMAT, &outcomes, &notes, &usage->channels, &usage->transport,
                  &usage->net_plugin, &usage->hcas, &usage->gpudirect, &run->inherited,
                  &run->set_inside, &run->recording, &run->printf_bytes);
    unpack_array(outcomes, run->outcomes);
    g_autofree const char **texts = g_variant_get_strv(notes, NULL);
    for (const char **text = texts; *text; text++)
        g_ptr_array_add(run->notes, g_strdup(*text));
    return run;
}

Attempt *attempt_unpack(const GPtrArray *packed)
{
    Attempt *attempt = g_ptr_array_new_with_free_func((GDestroyNotify)rank_run_free);
    for (guint rank = 0; rank < packed->len; rank++)
        g_ptr_array_add(attempt, rank_run_unpack(packed->pdata[rank]));
    return attempt;
}

bool attempt_failed(const Attempt *attempt)
{
    const RankRun *run = attempt->pdata[0];
    return status_ends_case(rank_run_outcome(run, run->outcomes->len - 1)->status);
}
