# Every kind of step but `managed`, and every data type. Needs four ranks.
ranks: 4
sweeps:
  - workload: types
    params:
      blocking: [true, false]
    steps:
      - init: {config: {blocking: $blocking}}
      - allreduce: {size: 1001, type: int8}
      - allgather: {size: 3, type: uint8}
      - reducescatter: {size: 4K, type: float16}
      - allreduce: {size: 4K, type: bfloat16, calls: 3}
      - broadcast: {size: 4K, type: int32}
      - reduce: {size: 4K, type: float64}
      - alltoall: {size: 4K, type: uint64}
      - sendrecv: {size: 4K, type: uint32}
      - group:
          steps:
            - allreduce: {size: 2K, type: int64}
            - allgather: {size: 8K, calls: 2}
            - sendrecv: {size: 1K}
      - split: {comm: pairs, groups: 2}
      - split: {comm: some, ranks: [1, 3]}
      - allreduce: {comm: pairs, size: 4K, name: in_pairs}
      - allgather: {comm: some, size: 4K, name: in_some}
      - capture:
          steps:
            - allreduce: {size: 4K, calls: 2}
            - group:
                steps:
                  - allgather: {comm: some, size: 4K}
      - upload
      - launch
      - graph_destroy
      - destroy: {comm: some}
      - abort: {comm: pairs}
      - destroy

  - workload: memory
    steps:
      - init: {config: {min_ctas: 1, max_ctas: 2, net_name: Socket}}
      - gather: {size: 4K}
      - scatter: {size: 4K}
      - alloc: {buffer: plain, size: 8M, ranks: 1-2}
      - mem_alloc: {size: 4M}
      - register
      - allreduce: {size: 1M, buffer: buffer}
      - deregister
      - window_register
      - allreduce: {size: 1M, buffer: buffer}
      - window_deregister
      - free
      - free: {buffer: plain}
      - suspend
      - resume
      - allreduce: {size: 4K}
      - destroy
