twin_sources = files(
  'bindings.c', 'device.c', 'launch.c', 'multicast.c', 'nvml.c', 'settings.c',
)
shared_library(
  'gpumem-twin', twin_sources,
  include_directories: includes,
  dependencies: binder,
  install: true, install_dir: private_dir / 'preload/twin',
  kwargs: as_bound_library,
)
