# A plan of vLLM's size, and a GPU so full that the first call runs out of memory.
ranks: 2
sweeps:
  - workload: many_graphs
    steps:
      - init
      - allreduce: {size: 4K}
      - repeat:
          times: 4000
          steps:
            - capture: {steps: [repeat: {times: 4, steps: [compute, allreduce: {size: 64K}]}]}
      - launch

  - workload: nearly_full
    params: {room: [1G, 64M]}
    steps: [init, alloc: {leave_free: $room}, allreduce]
