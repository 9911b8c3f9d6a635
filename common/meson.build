# What needs neither CUDA nor MPI.
core_dependencies = [glib, jansson, libelf, libm, libyaml]
core = declare_dependency(
  include_directories: includes,
  dependencies: core_dependencies,
  link_with: static_library(
    'core',
    'base/document.c', 'base/error.c', 'base/flags.c', 'base/process.c', 'base/table.c',
    'base/text.c', 'base/words.c',
    'library/cache.c', 'library/download.c', 'library/fingerprint.c', 'library/library.c',
    'library/locate.c', 'library/release.c',
    'machine/site.c',
    'plan/plan.c',
    'workload/arguments.c', 'workload/calls.c', 'workload/handles.c', 'workload/statements.c',
    'workload/workload.c',
    'cases/answer.c', 'cases/axis.c', 'cases/case.c', 'cases/expand.c', 'cases/fabric.c',
    'cases/fetching.c', 'cases/filter.c', 'cases/matrix.c', 'cases/matrix_axes.c',
    'cases/options.c', 'cases/param.c', 'cases/sweep.c',
    'results/csv.c', 'results/levels.c', 'results/metric.c',
    'results/output.c', 'results/reader.c',
    'results/results.c', 'results/resume.c', 'results/row.c', 'results/seal.c',
    'gate/blame_circumstances.c', 'gate/blame_steps.c', 'gate/comparison.c', 'gate/judge_budgets.c',
    'gate/judge_case.c', 'gate/judge_metric.c', 'gate/judgement.c', 'gate/rules.c',
    'gate/rules_input.c',
    'report/json.c', 'report/junit.c', 'report/markdown.c', 'report/phrases.c', 'report/report.c',
    'summary/hca_table.c', 'summary/leaks.c', 'summary/step_table.c', 'summary/summary.c',
    'summary/trend.c',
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
    'machine/hca.c', 'machine/topology.c',
    'run/attempt.c', 'run/child.c', 'run/conclusion.c',
    'run/emulated_node.c', 'run/environment.c', 'run/executor.c',
    'run/hca_check.c', 'run/launcher.c', 'run/measure.c', 'run/nccl_conf.c', 'run/nccl_log.c',
    'run/node.c', 'run/readings.c', 'run/supervisor.c', 'run/survey.c', 'run/team.c',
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
    'worker/collective.c', 'worker/collective_data.c', 'worker/element.c', 'worker/gpus.c',
    'worker/host.c', 'worker/nccl.c', 'worker/nvml.c', 'worker/nvshmem.c', 'worker/reply.c',
    'worker/step_collective.c', 'worker/step_comm.c', 'worker/step_graph.c', 'worker/step_memory.c',
    'worker/step_setup.c', 'worker/worker.c',
    include_directories: includes,
    dependencies: worker_dependencies,
  ),
)
