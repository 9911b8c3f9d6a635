#include "measure/supervisor/part_sums.h"

/* Until the end, each sample of `ranks` has what its step added, and not a level. */
struct PartSums {
    const CaseRun *whole;
    Attempt *ranks;
    Sample once;
    bool *has_paid_once; /* by rank */
    bool is_extended;
    Status status;
    const char *why;
};

static Outcome *outcome_at(const Attempt *attempt, guint rank, guint seq)
{
    return &g_array_index(((const RankRun *)attempt->pdata[rank])->outcomes, Outcome, seq);
}

static void add_level(int64_t *to, int64_t level, int sign)
{
    *to = *to == UNKNOWN || level == UNKNOWN ? UNKNOWN : *to + sign * level;
}

static void add_levels(Sample *to, const Sample *sample, int sign)
{
#define ADD_HOST_LEVEL(constant, column, ...)                                                      \
    add_level(&to->host.column, sample->host.column, sign);
    HOST_METRIC_TABLE(ADD_HOST_LEVEL)
    add_level(&to->process_bytes, sample->process_bytes, sign);
}

/* The driver keeps the largest stack that any kernel needed, for each thread that can run. */
static int64_t stack_bytes(const PartSums *sums, const Sample *sample)
{
    int64_t bytes = sample->stack_limit_bytes * sums->whole->site->seats[0].gpu.threads;
    return (bytes + GRANULE_BYTES / 2) / GRANULE_BYTES * GRANULE_BYTES;
}

/* What the steps after `from` and up to `to` added, but for the stack. */
static Sample added_between(const PartSums *sums, const Attempt *attempt, guint rank, guint from,
                            guint to)
{
    const Sample *before = &outcome_at(attempt, rank, from)->sample;
    Sample added = outcome_at(attempt, rank, to)->sample;
    added.process_bytes -= stack_bytes(sums, &added) - stack_bytes(sums, before);
    add_levels(&added, before, -1);
    return added;
}

Status part_status(const Attempt *attempt, const char **why)
{
    Status status = STATUS_OK;
    const char *note = "NVML has no figure for each process here";
    for (guint rank = attempt->len; rank-- > 0;) {
        const RankRun *run = attempt->pdata[rank];
        guint seq = attempt_failed(attempt) ? run->outcomes->len - 1 : 0;
        if (rank_run_outcome(run, seq)->status == STATUS_OK ||
            g_str_has_prefix(run->notes->pdata[seq], NOTE_STOPPED))
            continue;
        status = rank_run_outcome(run, seq)->status;
        note = run->notes->pdata[seq];
    }
    if (why)
        *why = note;
    return status == STATUS_OK && outcome_at(attempt, 0, 0)->sample.process_bytes == UNKNOWN
               ? STATUS_FAILED
               : status;
}

PartSums *part_sums_new(const CaseRun *whole)
{
    return NEW(PartSums, whole, g_ptr_array_new_with_free_func((GDestroyNotify)rank_run_free),
               .has_paid_once = g_new0(bool, whole->item->ranks));
}

void part_sums_end(PartSums *sums, Status status, const char *why)
{
    if (!sums)
        return;
    sums->status = status;
    sums->why = g_intern_string(why);
}

void part_sums_start(PartSums *sums, const Attempt *attempt)
{
    const RankRun *alone = attempt->pdata[0];
    const char *why = NULL;
    Status status = part_status(attempt, &why);
    part_sums_end(sums, status, why);
    if (status == STATUS_OK)
        sums->once =
            added_between(sums, attempt, 0, PLAN_SETUP_STEPS - 1, alone->outcomes->len - 1);
    for (int rank = 0; rank < sums->whole->item->ranks; rank++) {
        RankRun *run = rank_run_new(alone->facts);
        run->sharers = sums->whole->item->ranks;
        run->facts.channels = UNKNOWN;
        for (guint seq = 0; seq < sums->whole->plan->steps->len; seq++) {
            bool is_setup = seq < MIN(PLAN_SETUP_STEPS, alone->outcomes->len);
            rank_run_add(run,
                         is_setup ? *rank_run_outcome(alone, seq)
                                  : (Outcome){STATUS_OK, UNKNOWN, UNKNOWN, {0}},
                         is_setup ? alone->notes->pdata[seq] : "");
        }
        g_ptr_array_add(sums->ranks, run);
    }
}

static const char *join_words(const char *some, const char *others)
{
    g_autoptr(StringSet) words = string_set_new();
    string_set_add_words(words, some);
    string_set_add_words(words, others);
    return string_set_join(words, " ");
}

static void add_facts(Facts *to, const Facts *facts)
{
    to->transport = join_words(to->transport, facts->transport);
    to->hcas = join_words(to->hcas, facts->hcas);
    to->modelled = join_words(to->modelled, facts->modelled);
    to->gpudirect = *to->gpudirect ? to->gpudirect : facts->gpudirect;
    to->channels = to->channels == UNKNOWN ? facts->channels : to->channels;
}

/* What PAT's further peers take. It connects all ranks alike. `*seq` gets the step that does so. */
static int64_t extend_by_pat(const PartSums *sums, const PartRun *run, const Attempt *half,
                             guint *seq)
{
    const Attempt *sizes[] = {half, run->attempt};
    guint steps = MIN(run->seqs->len, ((const RankRun *)half->pdata[0])->outcomes->len);
    int64_t held[2] = {0};
    int64_t peaks[2] = {0};
    int64_t widest = 0;
    for (guint at = PLAN_SETUP_STEPS; at < steps; at++) {
        int64_t gap = held[1] - held[0];
        for (int i = 0; i < 2; i++) {
            held[i] += added_between(sums, sizes[i], 0, at - 1, at).process_bytes;
            peaks[i] = MAX(peaks[i], held[i]);
        }
        *seq = held[1] - held[0] - gap > widest ? at : *seq;
        widest = MAX(widest, held[1] - held[0] - gap);
    }
    int64_t each =
        MAX(peaks[1] - peaks[0], 0) / (pat_peers(run->nodes) - pat_peers(run->nodes / 2));
    return (each + GRANULE_BYTES / 2) / GRANULE_BYTES * GRANULE_BYTES *
           (pat_peers(run->part->nodes) - pat_peers(run->nodes));
}

static void add_rank(PartSums *sums, const PartRun *run, guint rank, int64_t pat_bytes,
                     guint pat_seq)
{
    guint like = run->part->positions[rank] % run->attempt->len;
    const RankRun *measured = run->attempt->pdata[like];
    RankRun *whole = sums->ranks->pdata[rank];
    add_facts(&whole->facts, &measured->facts);
    if (run->nodes < run->part->nodes)
        whole->facts.modelled = join_words(whole->facts.modelled, MODELLED_EXTENDED);
    for (guint seq = PLAN_SETUP_STEPS; seq < run->seqs->len; seq++) {
        guint whole_seq = g_array_index(run->seqs, guint, seq);
        StepKind kind = plan_step(sums->whole->plan, whole_seq)->kind;
        Outcome *outcome = outcome_at(sums->ranks, rank, whole_seq);
        Sample added = added_between(sums, run->attempt, like, seq - 1, seq);
        added.process_bytes += seq == pat_seq ? pat_bytes : 0;
        added.process_bytes -= kind == STEP_DESTROY || kind == STEP_ABORT ? pat_bytes : 0;
        add_levels(&outcome->sample, &added, 1);
        if (step_kind_makes_comm(kind) && sums->has_paid_once[rank])
            add_levels(&outcome->sample, &sums->once, -1);
        sums->has_paid_once[rank] = true;
        outcome->sample.stack_limit_bytes =
            MAX(outcome->sample.stack_limit_bytes, added.stack_limit_bytes);
        outcome->status = MAX(outcome->status, rank_run_outcome(measured, seq)->status);
        const char *note =
            run->nodes < run->part->nodes && outcome->status == STATUS_OK
                ? text_format(NOTE_EXTENDED "%d nodes to %d", run->nodes, run->part->nodes)
                : measured->notes->pdata[seq];
        if (*note) {
            g_free(whole->notes->pdata[whole_seq]);
            whole->notes->pdata[whole_seq] = g_strdup(note);
        }
    }
}

void part_sums_add(PartSums *sums, const PartRun *run, const Attempt *half, const char *title)
{
    const char *why = NULL;
    Status status = part_status(half ? half : run->attempt, &why);
    part_sums_end(sums, status,
                  status == STATUS_SKIPPED ? why : text_format("in %s: %s", title, why));
    if (status != STATUS_OK)
        return;
    guint pat_seq = 0;
    int64_t pat_bytes = half ? extend_by_pat(sums, run, half, &pat_seq) : 0;
    sums->is_extended |= run->nodes < run->part->nodes;
    for (guint rank = 0; rank < sums->ranks->len; rank++) {
        if (run->part->positions[rank] != NO_GROUP)
            add_rank(sums, run, rank, pat_bytes, pat_seq);
    }
}

/* No law is known for the host's memory, so it has no figure once a part is extended. */
static void turn_into_levels(const PartSums *sums, guint rank)
{
    Sample level = outcome_at(sums->ranks, rank, PLAN_SETUP_STEPS - 1)->sample;
    level.device_used_bytes = level.nvml_device_bytes = UNKNOWN;
    level.host = sums->is_extended ? outcome_blank(STATUS_OK).sample.host : level.host;
    for (guint seq = PLAN_SETUP_STEPS; seq < sums->whole->plan->steps->len; seq++) {
        Sample *sample = &outcome_at(sums->ranks, rank, seq)->sample;
        level.process_bytes -= stack_bytes(sums, &level);
        level.stack_limit_bytes = MAX(level.stack_limit_bytes, sample->stack_limit_bytes);
        level.process_bytes += stack_bytes(sums, &level);
        add_levels(&level, sample, 1);
        *sample = level;
    }
}

static void end_early(const PartSums *sums, RankRun *run)
{
    guint kept = 0;
    while (kept < PLAN_SETUP_STEPS && rank_run_outcome(run, kept)->status == STATUS_OK)
        kept++;
    guint steps = sums->status == STATUS_SKIPPED ? run->outcomes->len : kept + 1;
    g_array_set_size(run->outcomes, kept);
    g_ptr_array_set_size(run->notes, (int)kept);
    while (run->outcomes->len < steps)
        rank_run_add(run, outcome_blank(sums->status), sums->why);
}

Attempt *part_sums_finish(PartSums *sums)
{
    Attempt *attempt = sums->ranks;
    for (guint rank = 0; rank < attempt->len; rank++) {
        if (sums->status == STATUS_OK)
            turn_into_levels(sums, rank);
        else
            end_early(sums, attempt->pdata[rank]);
    }
    g_free(sums->has_paid_once);
    g_free(sums);
    return attempt;
}
