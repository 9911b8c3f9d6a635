supervisor_sources += files(
  'fabrics/emulated_ib.c', 'fabrics/network.c', 'fabrics/staging.c', 'fabrics/twin.c',
)
supervisor_sources += files(
  'supervisor/case_run.c', 'supervisor/child.c', 'supervisor/environment.c',
  'supervisor/executor.c', 'supervisor/explainer.c', 'supervisor/launcher.c', 'supervisor/measure.c',
  'supervisor/nccl_log.c', 'supervisor/node.c', 'supervisor/schedule.c', 'supervisor/supervisor.c',
  'supervisor/survey.c', 'supervisor/team.c', 'supervisor/by_parts.c', 'supervisor/part_sums.c',
)
worker_sources += files(
  'worker/collective.c', 'worker/collective_data.c', 'worker/gpus.c', 'worker/kernel.c',
  'worker/libraries.c', 'worker/requests.c', 'worker/step_comm.c',
  'worker/step_memory.c', 'worker/step_nvshmem.c', 'worker/step_ops.c', 'worker/step_setup.c',
  'worker/worker.c',
)
