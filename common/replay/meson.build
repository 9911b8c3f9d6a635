core_sources += files(
  'calls.c', 'clocks.c', 'comms.c', 'graph_cycles.c', 'handles.c', 'job_settings.c',
  'omissions.c', 'order.c', 'replay.c', 'resize.c', 'resize_calls.c',
  'steps.c', 'timeline.c', 'yaml.c',
)
