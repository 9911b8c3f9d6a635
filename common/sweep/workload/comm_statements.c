/* The statements that make, end, suspend and resume communicators. */
#include "sweep/workload/compiler.h"

/* The first of `ranks` that is not among `members`, or -1. A gap starts only where a range ends. */
static int first_outsider(const Statement *statement, const RankSet *ranks, const RankSet *members)
{
    int size = statement->compiler->plan->ranks;
    RankSet all = {1, {{0, MAX(size - 1, 0)}}};
    if (!ranks->count && !size)
        return -1;
    ranks = ranks->count ? ranks : &all;
    for (int i = 0; i < ranks->count + members->count; i++) {
        int rank =
            i < ranks->count ? ranks->ranges[i].first : members->ranges[i - ranks->count].last + 1;
        if (rank_set_has(ranks, rank) && !rank_set_has(members, rank))
            return rank;
    }
    return -1;
}

/* `parent` is NULL for an init. */
static bool make_comm(const Statement *statement, const Handle *parent, Step *step)
{
    Grouping *members = &step->members;
    Handle *comm = handle_make(statement, HANDLE_COMM);
    if (!comm || !arg_ranks(statement, &members->ranks) ||
        !arg_count(statement, "groups", 1, G_MAXINT, &members->groups) ||
        !arg_count(statement, "stride", 1, G_MAXINT, &members->stride) ||
        !arg_flag(statement, "alone", &members->alone) || !arg_config(statement, &step->config))
        return false;
    if (members->alone && (members->groups || members->stride))
        return statement_fail(statement,
                              "`alone` makes groups of one, so it takes no `groups` or `stride`");
    step_set_comm(step, comm);
    comm->ranks = parent && !members->ranks.count ? parent->ranks : members->ranks;
    int outsider = parent ? first_outsider(statement, &comm->ranks, &parent->ranks) : -1;
    if (outsider >= 0)
        return statement_fail(statement, "%s: rank %d is not a member of '%s'", statement->verb,
                              outsider, parent->name);
    /* To give it its parent's name says that it takes the parent's place. */
    const Handle *hidden = comm->hides;
    comm->hides_ranks =
        hidden && hidden != parent &&
        (first_outsider(statement, &hidden->ranks, &comm->ranks) >= 0 || hidden->hides_ranks);
    return true;
}

bool compile_init(const Statement *statement, Step *step)
{
    return make_comm(statement, NULL, step);
}

bool compile_child_comm(const Statement *statement, Step *step)
{
    const Handle *parent = handle_find_usable(statement, "from");
    if (!parent)
        return false;
    if (!value_get(statement->args, "comm"))
        return statement_fail(statement, "%s needs `comm`, the new one's name", statement->verb);
    step->parent = parent->number;
    if (!make_comm(statement, parent, step))
        return false;
    bool is_unknown =
        !statement->compiler->plan->ranks && !parent->ranks.count && step->members.ranks.count;
    return step->kind != STEP_SHRINK || is_unknown ||
           first_outsider(statement, &parent->ranks, &step->members.ranks) >= 0 ||
           statement_fail(
               statement,
               "shrink needs `ranks`, those that stay, and NCCL needs at least one to leave");
}

bool compile_end_comm(const Statement *statement, Step *step)
{
    Handle *comm = handle_find(statement, HANDLE_COMM, "comm");
    if (comm)
        step_set_comm(step, comm);
    return comm && handle_end(statement, comm);
}

bool compile_suspension(const Statement *statement, Step *step)
{
    Handle *comm = handle_find(statement, HANDLE_COMM, "comm");
    if (!comm)
        return false;
    if (comm->is_suspended == (step->kind == STEP_SUSPEND))
        return statement_fail(statement, "the communicator '%s' is %s suspended", comm->name,
                              comm->is_suspended ? "already" : "not");
    comm->is_suspended = !comm->is_suspended;
    step_set_comm(step, comm);
    return true;
}
