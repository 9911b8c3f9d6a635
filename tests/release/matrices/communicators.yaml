# Each way to make more communicators, and the lazy connection that defers part of their cost.
sweeps:
  - bench: comm_sweep
    params:
      create: [init, split, split-shared]
    include:
      - params: {create: init}
        env: {NCCL_RUNTIME_CONNECT: 0}
