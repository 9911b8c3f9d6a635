# What the last release of each series costs.
cuda: 12
nccl: [2.16, 2.17, 2.18, 2.19, 2.20, 2.21, 2.22, 2.23, 2.24, 2.25, 2.26, 2.27, 2.28, 2.29, 2.30,
       2.31, 2.32]
sweeps:
  - bench: footprint
  - bench: comm_sweep
    params: {comms: 3}
    # Where ranks share a GPU, releases before 2.30.3 skip `native`.
    fabric: [socket, emulated-ib, native]
  - bench: graph_sweep
