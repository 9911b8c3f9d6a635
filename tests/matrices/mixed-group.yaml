# A small collective and a send/recv in one group, which crashes NCCL's kernel before 2.23.
sweeps:
  - workload: mixed_group
    ranks: 4
    env:
      NCCL_PROTO: [null, Simple]
    steps:
      - init
      - group:
          steps:
            - allreduce: {size: 2K}
            - sendrecv: {size: 1K}
