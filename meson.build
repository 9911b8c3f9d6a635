project(
  'ncclmem', 'c',
  version: '0.1.0',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'warning_level=3', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72',
  cc.get_supported_arguments(
    '-Wconversion', '-Wno-sign-conversion', '-Wformat=2', '-Wmissing-prototypes', '-Wshadow',
    '-Wstrict-prototypes', '-Wundef', '-Wvla', '-Wwrite-strings',
  ),
  language: 'c',
)
configure_file(
  output: 'config.h',
  configuration: {'NCCLMEM_VERSION': '"@0@"'.format(meson.project_version())},
)
includes = include_directories('.', 'common')

glib = dependency('gio-2.0', version: '>=2.72', include_type: 'system')
libelf = dependency('libelf', include_type: 'system')
libyaml = dependency('yaml-0.1', include_type: 'system')
jansson = dependency('jansson', include_type: 'system')
libm = cc.find_library('m')
libdl = cc.find_library('dl', required: false)
threads = dependency('threads')

with_bench = not get_option('bench').disabled()
if with_bench
  mpi = dependency('mpi', language: 'c', include_type: 'system')
  hwloc = dependency('hwloc', version: '>=2.0', include_type: 'system')
  cc.has_header('infiniband/verbs.h', required: true)

  # meson's own CUDA module wants nvcc and an unversioned libcudart.so, and wheels have neither.
  cuda_found = run_command('ci/find-cuda', get_option('toolkit'), check: false)
  if cuda_found.returncode() != 0
    error('No CUDA toolkit found. Run ci/setup, or set -Dtoolkit=DIR or -Dbench=disabled.')
  endif
  cuda_paths = cuda_found.stdout().strip().split('\n')
  message('CUDA runtime:', cuda_paths[1])
  cuda_headers = declare_dependency(
    compile_args: cuda_paths[0] == '/usr/include' ? [] : ['-isystem', cuda_paths[0]],
  )
  fs = import('fs')
  cudart_soname = fs.name(cuda_paths[1])
  # As a RUNPATH, so that LD_LIBRARY_PATH can name another copy.
  cudart = declare_dependency(
    dependencies: cuda_headers,
    link_args: [cuda_paths[1], '-Wl,--enable-new-dtags,-rpath,' + fs.parent(cuda_paths[1])],
  )
endif

subdir('common')

subdir('matrices')

benchmarks = ['comm_sweep', 'footprint', 'graph_sweep', 'ib_hca_sweep', 'leak', 'nvshmem']
benchmark_sources = ['bench/benchmarks.c']
programs = {'matrix': 'NULL'}
foreach name : benchmarks
  benchmark_sources += 'bench' / name + '.c'
  programs += {name: '&@0@_benchmark'.format(name)}
endforeach
all_benchmarks = declare_dependency(
  link_with: static_library('benchmarks', benchmark_sources, dependencies: core),
  include_directories: 'bench',
  dependencies: core,
)

executable(
  'ncclmem',
  'tools/ncclmem/compare.c', 'tools/ncclmem/fetch.c', 'tools/ncclmem/main.c', 'tools/ncclmem/run.c',
  dependencies: all_benchmarks,
)

if with_bench
  executable('ncclmem-worker', 'tools/worker/main.c', dependencies: worker)
  subdir('tools/emulated-hca')
  foreach name, benchmark : programs
    executable(
      'bench_' + name, 'bench/main.c',
      c_args: '-DBENCHMARK=' + benchmark,
      dependencies: [all_benchmarks, supervisor],
    )
  endforeach
endif

if get_option('tests')
  subdir('tests')
endif
