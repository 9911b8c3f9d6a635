# What we measure
nccl: [2.20, 2.28.9]
repeat: 2
sweeps:
  - bench: footprint
  - bench: graph_sweep
    params: {graphs: [10, 30]}
    env:
      NCCL_CUMEM_ENABLE: [null, 0]
      NCCL_ALGO: "Ring"
  - workload: train
    steps:
      - init: {config: {blocking: false}}
      - allreduce:
          size: 1M
          calls: 1000
