# It stays out of the programs' folder, so that nothing but a worker ever finds it on its path.
emulated_hca = shared_library(
  'ibverbs',
  'cq.c', 'device.c', 'memory.c', 'qp.c', 'settings.c', 'sysfs.c', 'wire.c',
  include_directories: includes,
  gnu_symbol_visibility: 'hidden',
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'verbs.map',
  link_depends: 'verbs.map',
  dependencies: [cudart, libdl, threads],
  build_rpath: cuda_libdir,
  install: true, install_dir: private_dir / 'preload/emulated-hca',
  install_rpath: '$ORIGIN/../../' + ':$ORIGIN/../../'.join(cuda_dirs),
)
