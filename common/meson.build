core_sources = []
sensor_sources = []
supervisor_sources = []
worker_sources = []
foreach stage : [
  'base', 'model', 'sensors', 'results', 'profile', 'replay', 'sweep', 'measure', 'tables', 'launch',
  'gate', 'bisect', 'tune', 'doctor', 'report',
]
  subdir(stage)
endforeach

# Each asset is compiled in, as a macro that is one C string.
assets = configuration_data()
foreach path : [
  'profile/causes.yaml', 'report/chart.css', 'report/page.css', 'tune/settings.yaml',
]
  text = import('fs').read(path).replace('\\', '\\\\').replace('"', '\\"')
  assets.set(path.split('/')[-1].underscorify().to_upper(), '"' + text.replace('\n', '\\n') + '"')
endforeach
configure_file(output: 'assets.h', configuration: assets)

# What needs neither CUDA nor MPI.
core_dependencies = [glib, jansson, libdl, libelf, libm, libyaml]
core = declare_dependency(
  include_directories: includes,
  dependencies: core_dependencies,
  link_with: static_library(
    'core', core_sources, include_directories: includes, dependencies: core_dependencies,
  ),
)

if not with_bench
  subdir_done()
endif

# An MPI rank of a benchmark. It must never link CUDA.
supervisor_dependencies = [core, hwloc, mpi]
supervisor = declare_dependency(
  sources: get_option('b_sanitize') == 'none' ? [] : files('../tests/support/lsan_mpi.c'),
  include_directories: includes,
  dependencies: supervisor_dependencies,
  link_with: static_library(
    'supervisor', supervisor_sources, 
    include_directories: includes, dependencies: supervisor_dependencies,
  ),
)

# What reads a process's memory. It needs only libc, so that it can go into any program.
sensors = declare_dependency(
  include_directories: includes,
  dependencies: [libdl, threads],
  link_with: static_library('sensors', sensor_sources, include_directories: includes, pic: true),
)

# The process that is measured. It must never link MPI or GLib.
worker_dependencies = [cudart, sensors]
worker = declare_dependency(
  include_directories: includes,
  dependencies: worker_dependencies,
  link_with: static_library(
    'worker', worker_sources, include_directories: includes, dependencies: worker_dependencies,
  ),
)
