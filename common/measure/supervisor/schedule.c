/* Runs a sweep's cases, in waves of up to --jobs at once, and brings their rows to rank 0. */
#include "measure/supervisor/supervisor.h"

#include "results/csv/reader.h"
#include "sweep/cases/wave.h"

#include <string.h>

/* One repeat of one case, and its place in a wave. */
typedef struct {
    guint run; /* counts the repeats of all cases, from 0 */
    int first;
    bool has_company;
} Slot;

static const Case *case_of(const Schedule *schedule, guint run)
{
    return schedule->cases->pdata[run / schedule->options->repeat];
}

/* Fills `slots` with the runs from `*next` on that can start now, and returns how many they are. */
static int fill_wave(const Schedule *schedule, guint *next, Slot *slots)
{
    const Options *options = schedule->options;
    g_auto(Wave) wave = wave_new(schedule->site, schedule->may_share);
    int count = 0;
    for (; *next < schedule->cases->len * options->repeat && count < options->jobs; ++*next) {
        if (schedule->spared[*next / options->repeat])
            continue;
        const Case *item = case_of(schedule, *next);
        /* A wave reckons with each seat's own GPU, and a twin takes its first seat's for all. */
        bool moves_seats = item->machine && schedule->site->gpus > 1;
        if (count && (moves_seats || item->parts == PARTS_ON))
            break;
        if (item->parts == PARTS_ON) {
            slots[0] = (Slot){.run = (*next)++};
            return 1;
        }
        g_autoptr(Plan) plan = options_plan(options, item);
        slots[count] = (Slot){.run = *next, .first = wave_admit(&wave, plan)};
        if (slots[count].first < 0)
            break;
        wave.is_closed |= moves_seats;
        count++;
    }
    for (Slot *slot = slots; slot < slots + count; slot++)
        slot->has_company =
            wave_has_company(&wave, slot->first, case_of(schedule, slot->run)->ranks);
    return count;
}

/* The slot that has this rank, or -1. */
static int find_lane(const Schedule *schedule, const Slot *slots, int count, int rank)
{
    int order = schedule->site->seats[rank].order;
    for (int lane = 0; lane < count; lane++) {
        if (order >= slots[lane].first &&
            order < slots[lane].first + case_of(schedule, slots[lane].run)->ranks)
            return lane;
    }
    return -1;
}

/* The team's rank 0 has two texts to tell: the rows, and a line of progress. Others have none. */
static GVariant *run_slot(const Schedule *schedule, const Team *team, const Slot *slot, int lane,
                          int *company)
{
    const Options *options = schedule->options;
    gint64 start_us = g_get_monotonic_time();
    g_auto(CaseRun) case_run = case_run_new(case_of(schedule, slot->run), options, &schedule->node,
                                            schedule->site, slot->first);
    case_run.team = team;
    case_run.rank = team->rank;
    case_run.lane = lane;
    case_run.known_parts = schedule->known_parts;
    case_run.has_company = slot->has_company;
    if (options->log_dir)
        case_run.log_path =
            text_format("%s/run%u-rank%d.log", options->log_dir, slot->run + 1, team->rank);
    case_run.row.repeat = slot->run % options->repeat;
    g_autoptr(GString) csv = g_string_new(NULL);
    const char *remark = measure(&case_run, csv, schedule->explanations);
    *company = case_run.company;
    if (!remark)
        return g_variant_new_bytestring_array(NULL, 0);
    const char *title = case_title(case_run.item);
    g_autofree char *line = g_strdup_printf(
        "[%u/%u] %s (%.1f s): %s", slot->run + 1, schedule->cases->len * options->repeat, title,
        (double)(g_get_monotonic_time() - start_us) / G_USEC_PER_SEC, remark);
    return g_variant_new_bytestring_array((const char *[]){csv->str, line}, 2);
}

/*
 * Collective over the world: ranks that no case needs sleep until the others are done. Rank 0 gets
 * each slot's news, and every rank each slot's Company.
 */
static GPtrArray *run_wave(const Schedule *schedule, const Slot *slots, int count, int *company)
{
    const Team *world = &schedule->world;
    int lane = find_lane(schedule, slots, count, world->rank);
    g_auto(Team) team = team_split(world, lane);
    memset(company, 0, count * sizeof *company);
    GVariant *mine = lane < 0 ? g_variant_new_bytestring_array(NULL, 0)
                              : run_slot(schedule, &team, &slots[lane], lane, &company[lane]);
    team_max(world, company, count);
    g_autoptr(GPtrArray) all = team_gather(world, mine);
    GPtrArray *news = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_ptr_array_set_size(news, count);
    for (guint rank = 0; rank < all->len; rank++) {
        if (g_variant_n_children(all->pdata[rank]))
            news->pdata[find_lane(schedule, slots, count, (int)rank)] =
                g_variant_dup_bytestring_array(all->pdata[rank], NULL);
    }
    return news;
}

static bool add_row(const Row *row, guint line, void *results, GError **error)
{
    return results_add(results, row, line, error);
}

static void keep_rows(const Schedule *schedule, const char *rows, GError **error)
{
    g_autoptr(GString) csv = g_string_new(rows);
    if (schedule->output && !output_append(schedule->output, csv, error))
        return;
    g_string_truncate(csv, 0);
    row_write_header(csv);
    g_string_append(csv, rows);
    rows_read_text(csv->str, csv->len, schedule->results->source, add_row, schedule->results,
                   error);
}

/* Collective over the world, of which only rank 0 has `news`. */
static bool publish(const Schedule *schedule, char **news, GError **error)
{
    if (news) {
        keep_rows(schedule, news[0], error);
        say("%s", news[1]);
    }
    return team_agree(&schedule->world, error);
}

static bool run_alone(Schedule *schedule, guint run, Company why, GError **error)
{
    if (why == COMPANY_BLINDING && schedule->may_share && schedule->world.rank == 0)
        say("warning: NVML has no per-process readings here, so cases cannot share a GPU");
    schedule->may_share &= why != COMPANY_BLINDING;
    int company = 0;
    g_autoptr(GPtrArray) news = run_wave(schedule, &(Slot){.run = run}, 1, &company);
    return publish(schedule, news->pdata[0], error);
}

static void warn_of_too_few_ranks(const Schedule *schedule)
{
    int fewest = G_MAXINT;
    FOR_EACH (const Case, item, schedule->cases)
        fewest = MIN(fewest, item->ranks);
    int jobs = schedule->options->jobs;
    if (schedule->world.rank == 0 && jobs > MAX(schedule->world.size / fewest, 1))
        say("warning: --jobs %d needs %d MPI ranks, and there are %d", jobs, jobs * fewest,
            schedule->world.size);
}

bool schedule_run(Schedule *schedule, GError **error)
{
    const Options *options = schedule->options;
    g_autofree Slot *slots = g_new(Slot, options->jobs);
    g_autofree int *company = g_new(int, options->jobs);
    warn_of_too_few_ranks(schedule);
    guint next = 0;
    for (int count = 0; (count = fill_wave(schedule, &next, slots));) {
        g_autoptr(GPtrArray) news = run_wave(schedule, slots, count, company);
        for (int lane = 0; lane < count; lane++) {
            if (company[lane] == COMPANY_HARMLESS
                    ? !publish(schedule, news->pdata[lane], error)
                    : !run_alone(schedule, slots[lane].run, company[lane], error))
                return false;
        }
    }
    return true;
}
