sensor_sources += files(
  'cupti.c', 'host.c', 'ledger.c', 'nccl.c', 'nvml.c', 'nvshmem.c', 'trace.c', 'types.c',
)
core_sources += files('types.c')
