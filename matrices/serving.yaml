# A server on 4 GPUs: its groups, and a graph for each batch size with 2 calls in each of 40 layers.
sweeps:
  - bench: parallel
    params: {tp: 4, ep: [1, 4]}

  - workload: captured_model
    ranks: 4
    params: {batch_sizes: 20, calls: 80}
    steps:
      - init: {comm: tp}
      - allreduce: {comm: tp, size: 16M, type: bf16, name: prefill}
      - allreduce: {comm: tp, size: 64K, type: bf16, name: decode}
      - allgather: {comm: tp, size: 1M, type: bf16, name: logits}
      - repeat:
          times: $batch_sizes
          steps:
            - capture:
                steps:
                  - repeat:
                      times: $calls
                      steps:
                        - compute
                        - allreduce: {comm: tp, size: 64K, type: bf16}
            - upload
      - launch
