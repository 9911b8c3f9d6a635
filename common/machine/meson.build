core_sources += files('site.c')
supervisor_sources += files('hca.c', 'topology.c')
