# Every pattern of bench_leak, and registration, which it does not cover.
sweeps:
  - bench: leak

  - workload: registration
    steps:
      - init
      - mem_alloc: {size: 4M}
      - repeat:
          times: 48
          check_leaks: true
          steps:
            - register
            - allreduce: {size: 1M, buffer: buffer}
            - deregister
