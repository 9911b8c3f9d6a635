core_sources += files('bounded.c', 'diagnosis.c', 'doctor.c')
supervisor_sources += files('probe.c')
