/* Runs one plan in fresh workers, one per rank, in step with each other. */
#include "measure/supervisor/case_run.h"

#include "measure/supervisor/child.h"
#include "measure/supervisor/environment.h"
#include "model/recording.h"

#include <errno.h>
#include <glib/gstdio.h>

/* Supervisors tell each other this often whether their workers are still busy, or have failed. */
#define TICK_MS 25

/* The first rank to fail may not be the cause, so the others get this long to report. */
#define GRACE_TICKS 12

/* A long case says this often where it is. */
#define PROGRESS_US (5 * G_TIME_SPAN_SECOND)

typedef struct {
    const CaseRun *case_run;
    const Seat *seat;
    Child *child;
    Request request;
    bool has_process_figure, cannot_load;
    int culprit; /* once a step has failed */
    Status culprit_status;
    guint seq;
    gint64 start_us, next_word_us;
} Executor;

static void show_progress(Executor *executor)
{
    const CaseRun *case_run = executor->case_run;
    gint64 now_us = g_get_monotonic_time();
    if (case_run->lane || case_run->rank || now_us < executor->next_word_us)
        return;
    const Step *step = plan_step(case_run->plan, executor->seq);
    say("  after %d s, at step %u of %u: %s",
        (int)((now_us - executor->start_us) / G_TIME_SPAN_SECOND), executor->seq + 1,
        case_run->plan->steps->len, step_title(step->name, step->index));
    executor->next_word_us = now_us + PROGRESS_US;
}

/*
 * Returns when every worker has answered, which is how ranks meet, or soon after any has failed. A
 * rank whose worker hangs on a failed peer learns of it here, with no message of its own.
 */
static bool wait_for_all(Executor *executor)
{
    const Team *team = executor->case_run->team;
    Child *child = executor->child;
    enum { BUSY, BLAME };
    int state[2];
    int grace = GRACE_TICKS;
    do {
        child_poll(child, TICK_MS);
        show_progress(executor);
        Status status = child->reply.status;
        state[BUSY] = child->busy;
        /* The largest is the gravest failure, on the lowest rank that has it. */
        state[BLAME] =
            status_ends_case(status) ? (int)(status + 1) * team->size - 1 - team->rank : 0;
        team_max(team, state, G_N_ELEMENTS(state));
    } while (state[BUSY] && (!state[BLAME] || grace-- > 0));

    executor->culprit = team->size - 1 - state[BLAME] % team->size;
    executor->culprit_status = state[BLAME] / team->size;
    return !state[BLAME];
}

/* Ranks for which `mine` is false ask nothing, and wait for those that do. */
static bool exchange_if(Executor *executor, bool mine, RequestKind kind)
{
    executor->request.kind = kind;
    if (mine)
        child_send(executor->child, &executor->request);
    return wait_for_all(executor);
}

static bool exchange(Executor *executor, RequestKind kind)
{
    return exchange_if(executor, true, kind);
}

/* The leader of each group makes its id. NVSHMEM has one group, which rank 0 leads. */
static bool share_unique_ids(Executor *executor)
{
    const Team *team = executor->case_run->team;
    int leader = executor->request.membership.leader;
    if (!exchange_if(executor, team->rank == leader, REQUEST_UNIQUE_ID))
        return false;
    g_autofree UniqueId *ids = g_new(UniqueId, team->size);
    team_share(team, &executor->child->reply.id, ids, sizeof *ids);
    executor->request.id = ids[MAX(leader, 0)];
    return true;
}

/* Puts the step in the request, with what the worker cannot know of the other ranks. */
static void pose_step(Executor *executor, const Step *step)
{
    const CaseRun *case_run = executor->case_run;
    Request *request = &executor->request;
    request->step = *step;
    request->membership = step_kind_makes_comm(step->kind)
                              ? plan_membership(case_run->plan, step, request->rank)
                              : (Membership){0};
    request->fillers = 0;
    for (int rank = 0; step->leaves_free && rank < request->ranks; rank++)
        request->fillers += rank_set_has(&step->members.ranks, rank) &&
                            seats_share_gpu(&case_run->site->seats[rank], executor->seat);
}

/* Workers on one GPU take turns, so that each sees only its own probe. */
static bool find_workers_in_nvml(Executor *executor)
{
    const CaseRun *case_run = executor->case_run;
    for (int turn = 0; turn < case_run->layout.most_on_a_gpu; turn++) {
        if (!exchange_if(executor, executor->seat->turn == turn, REQUEST_FIND_SELF))
            return false;
    }
    /*
     * An entry is a worker's own only if each worker on the GPU found another. Otherwise it may be
     * that of an MPS server, which one of them has just started.
     */
    int64_t mine = executor->child->reply.nvml_pid;
    g_autofree int64_t *pids = g_new(int64_t, case_run->team->size);
    team_share(case_run->team, &mine, pids, sizeof mine);
    executor->has_process_figure = true;
    for (int rank = 0; rank < case_run->team->size; rank++) {
        if (rank != case_run->rank && (pids[rank] == mine || pids[rank] == UNKNOWN) &&
            seats_share_gpu(&case_run->site->seats[rank], executor->seat))
            executor->has_process_figure = false;
    }
    return true;
}

static bool load_library(Executor *executor, const Library *library, RequestKind kind)
{
    g_strlcpy(executor->request.path, library ? library->path : "", sizeof executor->request.path);
    executor->cannot_load = library && !exchange(executor, kind);
    return !executor->cannot_load;
}

/* Rank 0 does it for all. It takes a second context, but only in the first case. */
static void weigh_printf(Executor *executor, RankRun *run)
{
    static PrintfCost cost;
    bool weighs = executor->request.rank == 0;
    executor->request.printf_cost = cost;
    if (exchange_if(executor, weighs, REQUEST_WEIGH_PRINTF) && weighs) {
        cost = executor->child->reply.printf_cost;
        run->printf_bytes = cost.paid_bytes;
    }
}

static bool load_workers(Executor *executor)
{
    if (!wait_for_all(executor))
        return false;
    node_place_worker(executor->case_run->node, executor->child->pid, &executor->seat->gpu);
    return load_library(executor, executor->case_run->item->nccl, REQUEST_LOAD_NCCL) &&
           load_library(executor, executor->case_run->item->nvshmem, REQUEST_LOAD_NVSHMEM);
}

/* Adds the step's outcome to `run`, unless it fails on some rank. */
static bool run_step(Executor *executor, const Step *step, RankRun *run)
{
    const Reply *reply = &executor->child->reply;
    pose_step(executor, step);
    nccl_log_forget_warnings(executor->child->log);
    if ((step->kind == STEP_CONTEXT && !load_workers(executor)) ||
        (step_kind_is(step->kind, NEEDS_ID) && !share_unique_ids(executor)) ||
        !exchange(executor, REQUEST_STEP))
        return false;

    Outcome outcome = outcome_blank(reply->status);
    outcome.microseconds = (int64_t)(reply->step.seconds * G_USEC_PER_SEC);
    /* Ranks that take turns on a GPU time that, and not the network. */
    if (executor->case_run->layout.most_on_a_gpu == 1)
        outcome.bus_bytes_per_s = reply->step.bus_bytes_per_s;
    g_autofree char *note = child_note(executor->child);

    if ((step->kind == STEP_CONTEXT && !find_workers_in_nvml(executor)) ||
        !exchange(executor, REQUEST_SAMPLE))
        return false;
    outcome.sample = reply->sample;
    if (!executor->has_process_figure)
        outcome.sample.process_bytes = outcome.sample.gpu_processes = UNKNOWN;
    rank_run_add(run, outcome, note);
    return true;
}

/* What to do about a worker's own failure, or "". */
static const char *advise(const Executor *executor, Status status, const char *note)
{
    const Case *item = executor->case_run->item;
    if (status == STATUS_OOM && item->machine)
        return "; a twin's ranks share one GPU, so try --parts on, or fewer communicators";
    if (text_has(note, "no kernel image|named symbol not found|invalid device function"))
        return "; this build of the library has no code for this GPU, so use a newer release. If "
               "the cache has had this one for long, remove it there and fetch it again";
    return executor->child->log->cannot_pin
               ? "; raise the limit on locked memory, with `ulimit -l unlimited`"
               : "";
}

static void add_failure(const Executor *executor, RankRun *run)
{
    static const char *const verbs[] = {
        [STATUS_TIMEOUT] = "timed out",
        [STATUS_FAILED] = "failed",
        [STATUS_OOM] = "ran out of memory",
        [STATUS_CRASHED] = "crashed",
    };
    Status own = executor->child->reply.status;
    g_autofree char *note = child_note(executor->child);
    if (status_ends_case(own))
        rank_run_add(run, outcome_blank(own),
                     text_format("%s%s%s", executor->cannot_load ? NOTE_CANNOT_LOAD : "", note,
                                 advise(executor, own, note)));
    else
        rank_run_add(run, outcome_blank(STATUS_FAILED),
                     text_format(NOTE_STOPPED "rank %d %s", executor->culprit,
                                 verbs[executor->culprit_status]));
}

static FILE *open_log(const CaseRun *case_run)
{
    FILE *file = case_run->log_path ? fopen(case_run->log_path, "we") : NULL;
    if (file) {
        setvbuf(file, NULL, _IOLBF, 0);
        fprintf(file, "# %s\n", case_title(case_run->item));
    } else if (case_run->log_path) {
        say("warning: cannot write %s: %s", case_run->log_path, g_strerror(errno));
    }
    return file;
}

static void run_plan(const CaseRun *case_run, Words *environment, const char *topology,
                     RankRun *run)
{
    const Seat *seat = &case_run->site->seats[case_run->rank];
    g_autoptr(Child) child =
        child_start(environment, topology, case_run->plan->ops, case_run->options->timeout_s);
    child->log_file = open_log(case_run);
    Executor executor = {
        .case_run = case_run,
        .seat = seat,
        .child = child,
        .request = {.rank = case_run->rank,
                    .ranks = case_run->team->size,
                    .ranks_on_gpu = case_run->layout.most_on_a_gpu,
                    .lane = case_run->lane,
                    .gpu = seat->gpu},
        .start_us = g_get_monotonic_time(),
        .next_word_us = g_get_monotonic_time() + PROGRESS_US,
    };
    bool runs = true;
    for (; runs && executor.seq < case_run->plan->steps->len; executor.seq++)
        runs = run_step(&executor, plan_step(case_run->plan, executor.seq), run);
    if (!runs)
        add_failure(&executor, run);
    else if (case_run->options->explain)
        weigh_printf(&executor, run);
    if (child->log_file && (ferror(child->log_file) | fclose(child->log_file)))
        say("warning: %s is cut short, as it could not all be written; is the disk full?",
            case_run->log_path);
    const Library *nccl = case_run->item->nccl;
    g_autoptr(Words) given = environment_seen(nccl ? &nccl->version : NULL, environment, NULL);
    nccl_log_usage(child->log, given, &run->facts);
}

/* Adds the recorder to the worker's environment. Returns a new folder for its file, or NULL. */
static char *start_recording(const Case *item, Words *environment)
{
    char *folder = g_dir_make_tmp("ncclmem-XXXXXX", NULL);
    if (!folder)
        return NULL;
    words_set(environment, RECORDER_FOLDER, folder);
    words_set(environment, RECORDER_STEPS, item->nccl ? item->nccl->path : "");
    /* It comes before a twin, and so sees only the calls that reach the driver. */
    environment_preload(environment, RECORDER_DIR "/" RECORDER_LIBRARY, true);
    return folder;
}

/* The text of that file, or NULL. The folder is removed. */
static char *take_recording(const char *folder)
{
    char *text = NULL;
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!text && g_str_has_suffix(name, RECORDING_SUFFIX))
            g_file_get_contents(path, &text, NULL, NULL);
        g_unlink(path);
    }
    g_rmdir(folder);
    return text;
}

Attempt *executor_run(CaseRun *case_run)
{
    g_autoptr(RankRun) run = rank_run_new(case_run->row.facts);
    const Seat *seat = &case_run->site->seats[case_run->rank];
    run->facts.gpu = seat->gpu.name;
    run->facts.driver = seat->view.visible.driver;
    run->facts.host = seat->view.host;
    for (int rank = 0; rank < case_run->site->size; rank++)
        run->sharers += seats_share_gpu(&case_run->site->seats[rank], seat);
    g_autofree char *random = g_uuid_string_random();
    g_strlcpy(case_run->token, random, sizeof case_run->token);
    team_broadcast(case_run->team, 0, case_run->token, sizeof case_run->token);
    g_auto(Staging) staging = fabric_stage(case_run);
    run->facts.modelled = staging.modelled;
    g_autoptr(Words) environment =
        environment_for_case(case_run->item, &staging, &run->facts.inherited);
    g_autofree char *folder =
        case_run->options->explain ? start_recording(case_run->item, environment) : NULL;
    if (staging.skip) {
        for (guint seq = 0; seq < case_run->plan->steps->len; seq++)
            rank_run_add(run, outcome_blank(STATUS_SKIPPED), staging.skip);
    } else {
        run_plan(case_run, environment, staging.topology, run);
    }
    run->recording = folder ? take_recording(folder) : NULL;
    /* The gather also keeps the next case from starting while a worker of this one holds memory. */
    return attempt_gather(case_run->team, run);
}
