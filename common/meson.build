# What needs neither CUDA nor MPI.
core_dependencies = [glib, libelf, libm]
core = declare_dependency(
  include_directories: includes,
  dependencies: core_dependencies,
  link_with: static_library(
    'core',
    'base/error.c', 'base/flags.c', 'base/table.c', 'base/text.c', 'base/words.c',
    'library/cache.c', 'library/download.c', 'library/fingerprint.c', 'library/library.c',
    'library/release.c',
    'plan/plan.c',
    'results/csv.c', 'results/levels.c', 'results/output.c', 'results/reader.c',
    'results/results.c', 'results/row.c', 'results/seal.c',
    'gate/blame_circumstances.c', 'gate/blame_steps.c', 'gate/comparison.c', 'gate/judge_case.c',
    'gate/judge_metric.c', 'gate/judgement.c', 'gate/report_text.c', 'gate/rules.c',
    include_directories: includes,
    dependencies: core_dependencies,
  ),
)

if not with_bench
  subdir_done()
endif

# An MPI rank of a benchmark. It must never link CUDA.
supervisor_dependencies = [core, hwloc, mpi]
supervisor = declare_dependency(
  include_directories: includes,
  dependencies: supervisor_dependencies,
  link_with: static_library(
    'supervisor',
    'machine/hca.c', 'machine/site.c', 'machine/topology.c',
    'cases/case.c', 'cases/expand.c', 'cases/fabric.c', 'cases/options.c', 'cases/param.c',
    'cases/sweep.c',
    'run/attempt.c', 'run/child.c', 'run/dry_run.c', 'run/emulated_node.c', 'run/environment.c',
    'run/executor.c', 'run/hca_check.c', 'run/launcher.c', 'run/measure.c', 'run/nccl_conf.c',
    'run/nccl_log.c', 'run/node.c', 'run/readings.c', 'run/supervisor.c', 'run/survey.c',
    'run/team.c',
    'summary/hca_table.c', 'summary/summary.c',
    include_directories: includes,
    dependencies: supervisor_dependencies,
  ),
)

# The process that is measured. It must never link MPI or GLib.
worker_dependencies = [cudart, libdl]
worker = declare_dependency(
  include_directories: includes,
  dependencies: worker_dependencies,
  link_with: static_library(
    'worker',
    'worker/collective.c', 'worker/gpus.c', 'worker/host.c', 'worker/nccl.c', 'worker/nvml.c',
    'worker/reply.c', 'worker/step_collective.c', 'worker/step_comm.c', 'worker/step_graph.c',
    'worker/step_setup.c', 'worker/worker.c',
    include_directories: includes,
    dependencies: worker_dependencies,
  ),
)
