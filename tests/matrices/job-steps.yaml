# The steps and keys that every-step.yaml leaves out. Needs four ranks.
ranks: 4
sweeps:
  - workload: members
    params:
      blocking: [true, false]
    steps:
      - init: {config: {blocking: $blocking}}
      - init: {comm: pair, ranks: [1, 2], name: make_pair}
      - init: {comm: tp, groups: 2}
      - split: {comm: dp, stride: 2, name: make_dp}
      - split: {comm: few, ranks: 0-1, groups: 2}
      - shrink: {comm: left, ranks: [0, 2, 3]}
      - allgather: {comm: pair, size: 4K}
      - allgather: {comm: tp, size: 4K}
      - allgather: {comm: dp, size: 4K}
      - allgather: {comm: few, size: 4K}
      - allgather: {comm: left, size: 6K}
      - send: {from: 3, to: 1, size: 8K}
      - send: {comm: dp, from: 1, to: 0, size: 8K, calls: 2}
      - group:
          steps:
            - send: {from: 0, to: 1, size: 2K}
            - send: {from: 1, to: 0, size: 2K}
            - send: {from: 2, to: 2, size: 2K}
      - barrier
      - destroy: {comm: left}
      - destroy: {comm: few}
      - destroy: {comm: dp}
      - destroy: {comm: tp}
      - destroy: {comm: pair}
      - destroy

  - workload: operands
    steps:
      - init: {ranks: 0-2}
      - broadcast: {size: 4K, root: 2, type: bf16}
      - reduce: {size: 4K, root: 1, op: max, type: int8}
      - gather: {size: 6K, root: 2, type: fp16}
      - scatter: {size: 6K, root: 1}
      - allreduce: {size: 4K, op: min, type: uint32}
      - allreduce: {size: 4K, op: prod, type: bf16}
      - allreduce: {size: 4K, op: avg}
      - allreduce: {size: 4K, op: avg, type: int32}
      - reducescatter: {size: 6K, op: avg, type: fp16}
      - allreduce: {size: 4K, type: float8_e4m3}
      - allreduce: {size: 4K, op: avg, type: float8_e5m2}
      - allgather: {size: 6K, type: float8_e5m2}
      - destroy

  - workload: graphs
    steps:
      - init
      - compute: {calls: 3}
      - allreduce: {size: 4K}
      - capture:
          graph: layers
          steps:
            - repeat: {times: 40, steps: [compute, allreduce: {size: 4K}]}
      - launch: {graph: layers}
      - graph_update: {graph: layers}
      - launch: {graph: layers}
      - capture:
          graph: scratch
          steps:
            - alloc: {buffer: kept, size: 32M}
            - repeat: {times: 3, steps: [alloc: {size: 64M}, compute, free]}
      - launch: {graph: scratch, name: launch_scratch}
      - graph_destroy: {graph: scratch}
      - graph_destroy: {graph: layers}
      - destroy

  - workload: misuse
    steps:
      - init
      - mem_alloc: {size: 4M}
      - register
      - allreduce: {size: 1M, buffer: buffer}
      - destroy: {force: true}
      - free: {force: true}

  - workload: newest_config
    steps:
      - init:
          config:
            {launch_order_implicit: 1, rma_signals: 1, rma_eager_init: 0, host_cft_mode: 2,
             nvls_host_mode: 0}
      - barrier
      - destroy
