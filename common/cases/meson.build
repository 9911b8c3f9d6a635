core_sources += files(
  'answer.c', 'axis.c', 'case.c', 'expand.c', 'fabric.c', 'fetching.c', 'filter.c', 'matrix.c',
  'matrix_axes.c', 'matrix_exclude.c', 'matrix_limits.c', 'options.c', 'param.c', 'sweep.c',
  'wave.c',
)
