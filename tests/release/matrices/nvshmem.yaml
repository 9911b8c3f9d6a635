# NVSHMEM's init, and the settings that shrink it, singly and together.
sweeps:
  - bench: nvshmem
    include:
      - env: {NVSHMEM_DISABLE_NCCL: 1}
      - env: {NVSHMEM_CUMEM_GRANULARITY: 2097152}
      - env: {NVSHMEM_MAX_TEAMS: 7}
      - env: {NVSHMEM_DISABLE_NCCL: 1, NVSHMEM_CUMEM_GRANULARITY: 2097152, NVSHMEM_MAX_TEAMS: 7}
