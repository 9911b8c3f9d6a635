core_sources += files(
  'fold.c', 'job_settings.c', 'omissions.c', 'replay.c', 'script.c', 'script_calls.c',
  'script_comms.c',
)
