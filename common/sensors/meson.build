sensor_sources += files('host.c', 'nvml.c', 'types.c')
core_sources += files('types.c')
