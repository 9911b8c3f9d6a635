worker_sources += files(
  'collective.c', 'collective_data.c', 'cupti.c', 'element.c', 'gpus.c', 'host.c', 'ledger.c',
  'nccl.c', 'nvml.c', 'nvshmem.c', 'reply.c', 'step_collective.c', 'step_comm.c', 'step_graph.c',
  'step_memory.c', 'step_nvshmem.c', 'step_setup.c', 'trace.c', 'worker.c',
)
