recorder_sources = files(
  'accounts.c', 'bindings.c', 'bypasses.c', 'call.c', 'callers.c', 'calls.c', 'comm_hooks.c',
  'comms.c', 'context_hooks.c', 'driver.c', 'environment.c', 'folder.c', 'gpus.c', 'graphs.c',
  'journal.c', 'kernels.c', 'libraries.c', 'locks.c', 'map.c', 'marks.c', 'measuring.c', 'memory.c',
  'notes.c', 'pool_hooks.c', 'pools.c', 'process.c', 'sequences.c', 'settings.c', 'sites.c',
  'suspects.c', 'threads.c', 'vmm.c',
  'host_memory.c', 'nccl_swap.c', 'python.c', 'stacks.c', 'tensors.c', 'topology.c',
  '../../common/sensors/host.c', '../../common/sensors/nvml.c',
)
# The paths of a launch and of a tensor run when the caches are cold, so they make few calls, and
# save no float registers. Thread-local variables then take room that an old glibc has little of.
lean = cc.get_supported_link_arguments('-flto=auto', '-ftls-model=initial-exec', '-mgeneral-regs-only')
shared_library(
  'gpumem-recorder', recorder_sources,
  include_directories: includes,
  dependencies: binder,
  c_args: lean, link_args: lean,
  install: true, install_dir: private_dir / 'preload/recorder',
  kwargs: as_bound_library,
)
