# Ranks 2 and 5 of 8 keep 6 MiB at every validation pass.
ranks: 8
sweeps:
  - workload: planted_leak
    steps:
      - init
      - split: {comm: validation, ranks: [2, 5]}
      - repeat:
          times: 16
          check_leaks: true
          steps:
            - allreduce: {size: 64K, calls: 2, name: train}
            - allgather: {comm: validation, size: 64K, name: validate}
            - alloc: {size: 6M, ranks: [2, 5]}
