/* What NCCL is shown of the machine, and the parameters that go with that. */
#pragma once

#include "model/param.h"
#include "sweep/site/site.h"

typedef enum {
    FABRIC_AUTO,
    FABRIC_NATIVE,
    FABRIC_SOCKET,
    FABRIC_IB,
    FABRIC_EMULATED_IB,
} Fabric;

/* Indexed by Fabric, and NULL-terminated. */
extern const char *const fabric_names[];

/* Every benchmark of NCCL takes these. The list ends with an empty entry. */
enum { PARAM_HCAS, PARAM_HCA_LIST, PARAM_LINK_RATE, PARAM_GPUDIRECT, FABRIC_PARAMS };
extern const Param fabric_params[];

/* The HCAs of an emulated node when none are asked for: those of a usual 8-GPU server. */
#define DEFAULT_EMULATED_HCAS 8

/* What `auto` stands for. `wants_hcas` says that the case is about HCAs, so must go through some.
 */
Fabric fabric_choose(const Layout *layout, bool wants_hcas);

/* Whether timings over this fabric say anything about the machine. */
bool fabric_is_timed(Fabric fabric);

/* By its name, as a result file has it. */
static inline bool fabric_is_emulated(const char *fabric)
{
    return g_str_equal(fabric, fabric_names[FABRIC_EMULATED_IB]);
}
