supervisor_sources += files(
  'attempt.c', 'child.c', 'conclusion.c', 'emulated_node.c', 'environment.c', 'executor.c',
  'explainer.c', 'hca_check.c', 'job.c', 'launcher.c', 'measure.c', 'nccl_conf.c', 'nccl_log.c',
  'node.c', 'readings.c', 'schedule.c', 'supervisor.c', 'survey.c', 'team.c',
)
