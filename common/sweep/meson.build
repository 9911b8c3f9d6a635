core_sources += files(
  'cases/axis.c', 'cases/bench_flags.c', 'cases/case.c', 'cases/dry_run.c', 'cases/expand.c',
  'cases/filter.c', 'cases/matrix.c', 'cases/matrix_limits.c', 'cases/matrix_load.c',
  'cases/fit.c', 'cases/options.c', 'cases/parts.c', 'cases/recorded.c',
  'cases/sweep.c', 'cases/twins.c', 'cases/wave.c',
)
core_sources += files('library/download.c', 'library/library.c', 'library/locate.c')
core_sources += files(
  'machine/description.c', 'machine/dump.c', 'machine/layout.c', 'machine/machine.c',
)
supervisor_sources += files('site/hca.c')
core_sources += files('site/site.c')
core_sources += files(
  'workload/arguments.c', 'workload/calls.c', 'workload/handles.c', 'workload/statements.c',
  'workload/workload.c',
)
