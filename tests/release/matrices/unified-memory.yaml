# Which readings see managed memory. This has run on stand-ins only, never on a real GPU.
ranks: 1
sweeps:
  - workload: unified_memory
    steps:
      - managed: {size: 64M}
      - free
