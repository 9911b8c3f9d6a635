/* The variables by which `ncclmem record --nccl` has the recorder give a job another NCCL. */
#pragma once

/* The absolute path of the library, under a file name that the recorder knows as NCCL's. */
#define SWAP_PATH "NCCLMEM_RECORD_NCCL"

#define SWAP_RELEASE "NCCLMEM_RECORD_NCCL_RELEASE"

/* The functions that it has, with a space before and after each. */
#define SWAP_FUNCTIONS "NCCLMEM_RECORD_NCCL_FUNCTIONS"

/* How the name of each of NCCL's functions starts. */
#define SWAP_FUNCTION_PREFIX "nccl"
