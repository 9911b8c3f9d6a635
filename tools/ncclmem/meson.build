ncclmem_sources = files(
  'compare.c',
  'fetch.c',
  'main.c',
  'rule_flags.c',
  'run.c',
  'usage.c',
)
