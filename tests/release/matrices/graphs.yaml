# The cost of a captured call across the releases in which it came and went, and two ways round it.
nccl: [2.18.3, 2.19.3, 2.21.5, 2.22.3]
sweeps:
  - bench: graph_sweep
    env:
      NCCL_CUMEM_ENABLE: [null, 0]

  - workload: grouped_graphs
    params: {graphs: 30, ops: 64}
    steps:
      - init
      - allreduce: {size: 4K}
      - repeat:
          times: $graphs
          steps:
            - capture:
                steps:
                  - group:
                      steps:
                        - allreduce: {size: 4K, calls: $ops}
      - launch
