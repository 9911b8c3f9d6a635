#include "measure/supervisor/readings.h"

static const RankRun *run_of(const GPtrArray *attempts, guint attempt, guint rank)
{
    const Attempt *runs = attempts->pdata[attempt];
    return runs->pdata[rank];
}

/* How far a reading moved: across one step, and since the set-up. */
typedef struct {
    int64_t step, so_far;
} Movement;

static Movement movement(const RankRun *run, guint seq, size_t field)
{
    const guint steps[] = {seq, seq - 1, MIN(seq, PLAN_SETUP_STEPS) - 1};
    int64_t levels[G_N_ELEMENTS(steps)];
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        levels[i] = G_STRUCT_MEMBER(int64_t, &rank_run_outcome(run, steps[i])->sample, field);
    return (Movement){known_difference(levels[0], levels[1]),
                      known_difference(levels[0], levels[2])};
}

#define DEVICE offsetof(Sample, device_used_bytes)
#define PROCESS offsetof(Sample, process_bytes)

static bool is_close(int64_t a, int64_t b)
{
    return a != UNKNOWN && b != UNKNOWN && ABS(a - b) <= GRANULE_BYTES;
}

/* The totals too, or a granule's drift at each step would add up unseen. */
static bool agree(Movement a, Movement b)
{
    return is_close(a.step, b.step) && is_close(a.so_far, b.so_far);
}

Figure readings_figure(const Plan *plan, const GPtrArray *attempts, guint rank, guint seq)
{
    const RankRun *run = run_of(attempts, attempts->len - 1, rank);
    const Sample *after = &rank_run_outcome(run, seq)->sample;
    Reading device_wide = run->sharers > 1 ? READING_DIVIDED : READING_DEVICE;
    /* Before its context exists a process holds nothing, and cannot ask what the device holds. */
    if (seq == 0)
        return (Figure){after->process_bytes == UNKNOWN ? device_wide : READING_PROCESS,
                        after->process_bytes, true};

    const Sample *before = &rank_run_outcome(run, seq - 1)->sample;
    Movement process =
        plan->reads_device ? (Movement){UNKNOWN, UNKNOWN} : movement(run, seq, PROCESS);
    bool has_company = run->sharers > 1 || before->gpu_processes > 1 || after->gpu_processes > 1;
    if (has_company && process.step != UNKNOWN)
        return (Figure){READING_PROCESS, process.step, true};

    Movement device = movement(run, seq, DEVICE);
    bool confirmed = agree(device, process);
    for (guint earlier = 0; earlier + 1 < attempts->len; earlier++)
        confirmed |= agree(device, movement(run_of(attempts, earlier, rank), seq, DEVICE));
    /* Something that NVML does not list is moving the device's figure, but it cannot move ours. */
    if (!confirmed && process.step != UNKNOWN)
        return (Figure){READING_PROCESS, process.step, false};
    bool disturbed = !confirmed && attempts->len > 1;
    return (Figure){disturbed ? READING_DISTURBED : device_wide, device.step / run->sharers,
                    confirmed};
}

bool readings_need_another_attempt(const Plan *plan, const GPtrArray *attempts)
{
    const Attempt *last = attempts->pdata[attempts->len - 1];
    if (attempts->len == MAX_ATTEMPTS || attempt_failed(last))
        return false;
    for (guint rank = 0; rank < last->len; rank++) {
        const RankRun *run = last->pdata[rank];
        for (guint seq = PLAN_SETUP_STEPS; seq < run->outcomes->len; seq++) {
            if (rank_run_outcome(run, seq)->status == STATUS_OK &&
                !readings_figure(plan, attempts, rank, seq).confirmed)
                return true;
        }
    }
    return false;
}
