core_sources += files('job_table.c', 'leak_table.c', 'leaks.c', 'owner_table.c', 'step_table.c', 'summary.c')
