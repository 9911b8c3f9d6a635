nccl: [2.18..2.20, own=lib, system]
sweeps:
  - &first
    bench: ib_hca_sweep
    ranks: [2, 4]
    fabric: emulated-ib
    params: {hcas: [1, 2], hca_list: "=a,b", link_rate: 100}
    env: {A: [null, x]}
    exclude: [{nccl: own, ranks: 3}, {env: {A: null}, params: {hcas: 2}}]
    include: [{nccl: latest+cu13}]
  - {<<: *first, bench: leak}
  - {bench: nvshmem, nccl: system, nvshmem: 3.3.9}
---
