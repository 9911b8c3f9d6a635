core_sources += files(
  'bisect/bisection.c', 'bisect/candidates.c', 'bisect/finding.c', 'bisect/history.c',
  'bisect/pair_findings.c', 'bisect/probe_file.c', 'bisect/search.c',
)
core_sources += files(
  'doctor/bounded.c', 'doctor/check_fabrics.c', 'doctor/check_host.c', 'doctor/check_launcher.c',
  'doctor/diagnosis.c',
)
supervisor_sources += files(
  'doctor/probe.c', 'doctor/probe_gpus.c', 'doctor/probe_libraries.c', 'doctor/probe_node.c',
)
core_sources += files('launch/job.c', 'launch/launch.c', 'launch/scratch.c', 'launch/subject.c')
core_sources += files('tune/settings.c', 'tune/trial.c', 'tune/tuning.c')
