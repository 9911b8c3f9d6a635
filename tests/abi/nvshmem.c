#include "same.h"

#include "sensors/nvshmem.h"

/* NVSHMEM's headers are written for C++, which has static_assert and these two types. */
#include <assert.h>
typedef short half, __nv_bfloat16; /* NOLINT(bugprone-reserved-identifier) */
#include <nvshmem_host.h>

SAME_VALUE(NVSHMEM_INIT_WITH_UNIQUE_ID, NVSHMEMX_INIT_WITH_UNIQUEID);
SAME_SIZE(UniqueId, nvshmemx_uniqueid_t);
SAME_VALUE(0, offsetof(nvshmemx_uniqueid_t, version));

SAME_SIZE(NvshmemIdArgs, nvshmemx_uniqueid_args_t);
SAME_FIELD(NvshmemIdArgs, version, nvshmemx_uniqueid_args_t, version);
SAME_FIELD(NvshmemIdArgs, id, nvshmemx_uniqueid_args_t, id);
SAME_FIELD(NvshmemIdArgs, rank, nvshmemx_uniqueid_args_t, myrank);
SAME_FIELD(NvshmemIdArgs, ranks, nvshmemx_uniqueid_args_t, nranks);

/* We claim the first version of each, which later releases go on reading. */
SAME_SIZE(NvshmemInitArgs, nvshmemx_init_args_v1);
SAME_FIELD(NvshmemInitArgs, version, nvshmemx_init_args_v1, version);
SAME_FIELD(NvshmemInitArgs, id_args, nvshmemx_init_args_v1, uid_args);

SAME_SIZE(NvshmemInitAttr, nvshmemx_init_attr_v1);
SAME_FIELD(NvshmemInitAttr, version, nvshmemx_init_attr_v1, version);
SAME_FIELD(NvshmemInitAttr, mpi_comm, nvshmemx_init_attr_v1, mpi_comm);
SAME_FIELD(NvshmemInitAttr, args, nvshmemx_init_attr_v1, args);

#define FUNCTIONS(X)                                                                               \
    X(get_unique_id, nvshmemx_get_uniqueid, int(Id *));                                            \
    X(init, nvshmemx_hostlib_init_attr, int(unsigned, Attributes *));                              \
    X(finalize, nvshmemx_hostlib_finalize, void(void));                                            \
    X(count_pes, nvshmem_n_pes, int(void));                                                        \
    X(allocate, nvshmem_malloc, void *(size_t));                                                   \
    X(release, nvshmem_free, void(void *))

#define OURS(ours, theirs, signature) HAS_SIGNATURE(*MEMBER(Nvshmem, ours), signature)
#define THEIRS(ours, theirs, signature) HAS_SIGNATURE(theirs, signature)

void our_functions(void)
{
    typedef UniqueId Id;
    typedef NvshmemInitAttr Attributes;
    FUNCTIONS(OURS);
}

void their_functions(void)
{
    typedef nvshmemx_uniqueid_t Id;
    typedef nvshmemx_init_attr_t Attributes;
    FUNCTIONS(THEIRS);
    HAS_SIGNATURE(nvshmemx_vendor_get_version_info, void(int *, int *, int *));
}
