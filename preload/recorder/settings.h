/* The job's variables for NCCL, NVSHMEM and CUDA. Both functions are locked. */
#pragma once

void settings_write_before_init(void);

/* Call it once a communicator is ready, when NCCL's threads no longer change them. */
void settings_write_after_init(void);
