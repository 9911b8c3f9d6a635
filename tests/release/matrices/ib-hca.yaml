# The cost of each HCA, and the settings that cap it. With no HCA, they are emulated.
sweeps:
  - bench: ib_hca_sweep
    include:
      - env: {NCCL_MAX_CTAS: 4}
      - env: {NCCL_BUFFSIZE: 1048576}
