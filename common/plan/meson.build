core_sources += files(
  'plan.c',
)
