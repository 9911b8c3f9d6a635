# A little of each kind of cost, on the system's NCCL. A first matrix to gate on.
sweeps:
  - bench: footprint
  - bench: comm_sweep
    params: {comms: 2}
    fabric: [auto, emulated-ib]
  - bench: graph_sweep
    params: {graphs: 8}
