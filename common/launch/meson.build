core_sources += files('job.c', 'job_folder.c', 'launch.c', 'scratch.c', 'subject.c')
