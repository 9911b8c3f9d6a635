sweeps:
  - workload: w
    params: {n: [1, 2], who: 0-1}
    steps:
      - init
      - split: {comm: a, ranks: $who}
      - repeat: {times: 8, check_leaks: yes, steps: [repeat: {times: $n, steps: [alloc, free]}]}
