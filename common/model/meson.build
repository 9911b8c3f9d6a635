core_sources += files(
  'cache.c', 'canonical.c', 'circumstances.c', 'fabric.c', 'job_params.c', 'key.c', 'metric.c',
  'names.c', 'param.c', 'plan.c', 'release.c', 'trend.c',
)
