sensor_sources += files('host.c', 'nccl.c', 'nvml.c', 'nvshmem.c', 'types.c')
core_sources += files('types.c')
