core_sources += files(
  'canonical.c', 'circumstances.c', 'fabric.c', 'key.c', 'metric.c', 'param.c', 'plan.c',
  'release.c',
)
