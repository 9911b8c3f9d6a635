ncclmem_sources = files(
  'bisect.c',
  'compare.c',
  'doctor.c',
  'explain.c',
  'fetch.c',
  'inquiry.c',
  'main.c',
  'report.c',
  'rule_flags.c',
  'run.c',
  'tune.c',
  'usage.c',
)
