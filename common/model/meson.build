core_sources += files('fabric.c', 'metric.c', 'param.c', 'plan.c', 'release.c')
