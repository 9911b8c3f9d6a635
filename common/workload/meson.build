core_sources += files(
  'arguments.c', 'calls.c', 'handles.c', 'statements.c', 'workload.c',
)
