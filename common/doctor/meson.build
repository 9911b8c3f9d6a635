core_sources += files(
  'bounded.c', 'check_fabrics.c', 'check_host.c', 'check_launcher.c', 'diagnosis.c',
)
supervisor_sources += files('probe.c')
