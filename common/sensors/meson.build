sensor_sources += files('host.c', 'nvml.c')
