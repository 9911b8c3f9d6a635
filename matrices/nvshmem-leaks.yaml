# Whether NVSHMEM gives back what its init and its heap took.
sweeps:
  - workload: nvshmem_restart
    steps:
      - repeat:
          times: 16
          check_leaks: true
          steps: [nvshmem_init, nvshmem_malloc, nvshmem_free, nvshmem_finalize]
