core_sources += files('leak_table.c', 'leaks.c', 'owner_table.c', 'step_table.c', 'summary.c')
