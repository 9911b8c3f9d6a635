core_sources += files(
  'hca_table.c', 'leaks.c', 'step_table.c', 'summary.c', 'trend.c',
)
