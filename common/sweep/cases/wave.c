#include "sweep/cases/wave.h"

#include <string.h>

typedef struct {
    int64_t bytes;
    int ranks;
} Load;

Wave wave_new(const Site *site, bool may_share)
{
    return (Wave){.site = site,
                  .may_share = may_share,
                  .gpus = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
}

void wave_clear(Wave *wave)
{
    g_hash_table_unref(wave->gpus);
}

static bool must_run_alone(const Plan *plan)
{
    return plan_has_step(plan, STEP_BANDWIDTH) || plan->reads_device || plan->fills_gpu;
}

int64_t wave_bytes_per_rank(const Plan *plan)
{
    g_autofree int64_t *buffers =
        g_new0(int64_t, plan_step(plan, PLAN_SETUP_STEPS - 1)->all_buffers + 1);
    int64_t held = 0;
    int64_t peak = 0;
    for (guint seq = PLAN_SETUP_STEPS; seq < plan->steps->len; seq++) {
        const Step *step = plan_step(plan, seq);
        if (step->bytes)
            held += buffers[step->buffer] = step->bytes;
        else if (step->kind == STEP_FREE)
            held -= buffers[step->buffer];
        peak = MAX(peak, held);
    }
    return ALLOWANCE_BYTES + 2 * plan_step(plan, PLAN_SETUP_STEPS - 1)->bytes + peak;
}

static bool is_like(const Site *part, const Site *alone)
{
    Layout here = site_layout(part, part->size);
    Layout there = site_layout(alone, alone->size);
    bool alike = memcmp(&here, &there, sizeof here) == 0 && part->gpus == alone->gpus;
    for (int rank = 0; alike && rank < part->size; rank++)
        alike = g_str_equal(part->seats[rank].gpu.name, alone->seats[rank].gpu.name);
    return alike;
}

static bool has_room(const Wave *wave, const Site *part, int64_t bytes)
{
    for (const Seat *seat = part->seats; seat < part->seats + part->size; seat++) {
        const Load *load = g_hash_table_lookup(wave->gpus, seat->gpu.uuid);
        if (load &&
            (!wave->may_share || load->bytes + (seat->turn + 1) * bytes > seat->gpu.total_bytes))
            return false;
    }
    return true;
}

static void take_seats(Wave *wave, const Site *part, int64_t bytes)
{
    for (const Seat *seat = part->seats; seat < part->seats + part->size; seat++) {
        Load *load = g_hash_table_lookup(wave->gpus, seat->gpu.uuid);
        if (!load)
            g_hash_table_insert(wave->gpus, g_strdup(seat->gpu.uuid), load = g_new0(Load, 1));
        load->bytes += bytes;
        load->ranks++;
    }
}

int wave_admit(Wave *wave, const Plan *plan)
{
    bool alone = must_run_alone(plan);
    if (wave->is_closed || (alone && wave->next))
        return -1;
    int64_t bytes = wave_bytes_per_rank(plan);
    g_autoptr(Site) usual = site_part(wave->site, 0, plan->ranks);
    for (int first = wave->next; first + plan->ranks <= wave->site->size; first++) {
        g_autoptr(Site) part = site_part(wave->site, first, plan->ranks);
        if (!is_like(part, usual) || !has_room(wave, part, bytes))
            continue;
        take_seats(wave, part, bytes);
        wave->next = first + plan->ranks;
        wave->is_closed = alone;
        return first;
    }
    return -1;
}

bool wave_has_company(const Wave *wave, int first, int ranks)
{
    g_autoptr(Site) part = site_part(wave->site, first, ranks);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    int on_its_gpus = 0;
    for (int rank = 0; rank < ranks; rank++) {
        Load *load = g_hash_table_lookup(wave->gpus, part->seats[rank].gpu.uuid);
        on_its_gpus += g_hash_table_add(seen, load) ? load->ranks : 0;
    }
    return on_its_gpus > ranks;
}
