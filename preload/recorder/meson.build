recorder_sources = files(
  'accounts.c', 'bindings.c', 'bypasses.c', 'callers.c', 'calls.c', 'comm_hooks.c', 'comms.c',
  'driver.c', 'folder.c', 'gpus.c', 'graphs.c', 'journal.c', 'kernels.c', 'locks.c', 'map.c',
  'memory.c', 'pools.c', 'process.c', 'settings.c', 'threads.c', 'vmm.c',
  'nccl_swap.c',
  '../../common/sensors/host.c', '../../common/sensors/nvml.c',
)
shared_library(
  'gpumem-recorder', recorder_sources,
  include_directories: includes,
  dependencies: binder,
  install: true, install_dir: private_dir / 'preload/recorder',
  kwargs: as_bound_library,
)
