core_sources += files('job.c', 'job_nccl.c', 'launch.c', 'scratch.c', 'subject.c')
