# The process groups of a training job on 8 GPUs, made lazily or split up front.
sweeps:
  - bench: parallel
    params: {tp: 2, dp: 2, pp: 2, create: [init, split]}

  # Fully sharded, and with experts.
  - bench: parallel
    params: {tp: 1, dp: 8, ep: [1, 4]}
