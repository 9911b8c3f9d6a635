core_sources += files('job.c', 'launch.c', 'scratch.c', 'subject.c')
