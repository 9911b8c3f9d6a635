sensor_sources += files(
  'cupti.c', 'host.c', 'ledger.c', 'nccl.c', 'nvml.c', 'nvshmem.c', 'repeats.c', 'trace.c', 'types.c',
  'watched.c',
)
core_sources += files('types.c')
