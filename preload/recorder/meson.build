recorder_sources = files(
  'accounts.c', 'bindings.c', 'bypasses.c', 'call.c', 'callers.c', 'calls.c', 'comm_hooks.c',
  'comms.c', 'context_hooks.c', 'driver.c', 'environment.c', 'folder.c', 'gpus.c', 'graphs.c',
  'journal.c', 'kernels.c', 'libraries.c', 'locks.c', 'map.c', 'marks.c', 'measuring.c', 'memory.c',
  'notes.c', 'pool_hooks.c', 'pools.c', 'process.c', 'sequences.c', 'settings.c', 'sites.c',
  'suspects.c', 'threads.c', 'vmm.c',
  'host_memory.c', 'nccl_swap.c', 'python.c', 'stacks.c', 'tensors.c', 'topology.c',
  '../../common/sensors/host.c', '../../common/sensors/nvml.c',
)
# The paths of a launch and of a tensor cross many files, and run when the caches are cold.
# With no floats, each of the thousand variadic entry points has fewer registers to save.
lean = cc.get_supported_link_arguments('-flto=auto', '-mgeneral-regs-only')
shared_library(
  'gpumem-recorder', recorder_sources,
  include_directories: includes,
  dependencies: binder,
  c_args: lean, link_args: lean,
  install: true, install_dir: private_dir / 'preload/recorder',
  kwargs: as_bound_library,
)
