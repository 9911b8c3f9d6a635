#include "topology.h"

#include "environment.h"

#include <stdatomic.h>
#include <string.h>

enum { NOT_YET, AT_THIS_INIT, DONE };
static atomic_int dump;

/* Each form of that function has the ranks second. */
void topology_note_call(const Call *call)
{
    static const char init[] = "ncclCommInitRank";
    if (dump == DONE || strncmp(call->name, init, strlen(init)) != 0)
        return;
    bool is_world = call->args[1].integer == environment()->ranks_of_one_node;
    dump = dump == NOT_YET ? (is_world ? AT_THIS_INIT : NOT_YET) : DONE;
}

Word topology_getenv(const Call *call)
{
    Word value = call_real(call);
    if (dump != AT_THIS_INIT || strcmp(call->args[0].pointer, "NCCL_TOPO_DUMP_FILE") != 0)
        return value;
    dump = DONE;
    if (!value.pointer && *environment()->topology)
        value.pointer = (char *)environment()->topology;
    return value;
}
