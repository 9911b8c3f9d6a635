core_sources += files(
  'coverage.c', 'leak_table.c', 'leaks.c', 'owner_table.c', 'step_table.c',
  'summary.c',
)
