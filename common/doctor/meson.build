core_sources += files('diagnosis.c', 'doctor.c')
supervisor_sources += files('probe.c')
