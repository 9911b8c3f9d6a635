# What newer releases allocate for a buffer, for `explain`. Ranks must reach each other by P2P.
ranks: 2
fabric: native
sweeps:
  - workload: features
    steps:
      - init: {config: {cta_policy: 2}}
      - mem_alloc: {size: 32M}
      - register
      - allreduce: {size: 8M, buffer: buffer}
      - deregister
      - window_register
      - allgather: {size: 8M, buffer: buffer}
      - window_deregister
      - suspend
      - resume
      - free
      - destroy
