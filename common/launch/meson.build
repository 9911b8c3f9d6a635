core_sources += files('launch.c', 'scratch.c', 'subject.c')
