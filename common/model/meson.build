core_sources += files(
  'canonical.c', 'circumstances.c', 'fabric.c', 'groups.c', 'key.c', 'metric.c', 'names.c',
  'param.c', 'plan.c', 'release.c',
)
core_sources += files('modelled.c')
core_sources += files('job_params.c')
