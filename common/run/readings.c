#include "run/readings.h"

#include "plan/plan.h"

static const RankRun *run_of(const GPtrArray *attempts, guint attempt, guint rank)
{
    const Attempt *runs = attempts->pdata[attempt];
    return runs->pdata[rank];
}

static int64_t device_delta(const RankRun *run, guint seq)
{
    return known_difference(rank_run_outcome(run, seq)->sample.device_used_bytes,
                            rank_run_outcome(run, seq - 1)->sample.device_used_bytes);
}

static bool agree(int64_t a, int64_t b)
{
    return a != UNKNOWN && b != UNKNOWN && ABS(a - b) <= GRANULE_BYTES;
}

Figure readings_figure(const GPtrArray *attempts, guint rank, guint seq, int sharers)
{
    const RankRun *run = run_of(attempts, attempts->len - 1, rank);
    const Sample *after = &rank_run_outcome(run, seq)->sample;
    Reading device_wide = sharers > 1 ? READING_DIVIDED : READING_DEVICE;
    /* Before its context exists a process holds nothing, and cannot ask what the device holds. */
    if (seq == 0)
        return (Figure){after->process_bytes == UNKNOWN ? device_wide : READING_PROCESS,
                        after->process_bytes, true};

    const Sample *before = &rank_run_outcome(run, seq - 1)->sample;
    int64_t process = known_difference(after->process_bytes, before->process_bytes);
    bool has_company = sharers > 1 || before->gpu_processes > 1 || after->gpu_processes > 1;
    if (has_company && process != UNKNOWN)
        return (Figure){READING_PROCESS, process, true};

    int64_t device = device_delta(run, seq);
    bool confirmed = agree(device, process);
    for (guint earlier = 0; earlier + 1 < attempts->len; earlier++)
        confirmed |= agree(device, device_delta(run_of(attempts, earlier, rank), seq));
    /* Something that NVML does not list is moving the device's figure, but it cannot move ours. */
    if (!confirmed && process != UNKNOWN)
        return (Figure){READING_PROCESS, process, false};
    bool disturbed = !confirmed && attempts->len > 1;
    return (Figure){disturbed ? READING_DISTURBED : device_wide, device / sharers, confirmed};
}

bool readings_need_another_attempt(const GPtrArray *attempts, const int *sharers)
{
    const Attempt *last = attempts->pdata[attempts->len - 1];
    if (attempts->len == MAX_ATTEMPTS || attempt_failed(last))
        return false;
    for (guint rank = 0; rank < last->len; rank++) {
        const RankRun *run = last->pdata[rank];
        for (guint seq = PLAN_SETUP_STEPS; seq < run->outcomes->len; seq++) {
            if (rank_run_outcome(run, seq)->status == STATUS_OK &&
                !readings_figure(attempts, rank, seq, sharers[rank]).confirmed)
                return true;
        }
    }
    return false;
}
