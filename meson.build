project(
  'ncclmem', 'c',
  version: '0.3.0',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'warning_level=3', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72',
  cc.get_supported_arguments(
    '-Wconversion', '-Wno-sign-conversion', '-Wformat=2', '-Wshadow',
    '-Wstrict-prototypes', '-Wundef', '-Wvla', '-Wwrite-strings', '-Wno-overlength-strings',
    # These are how a table that lacks a row, or a row that lacks a field, fails the build.
    '-Werror=switch', '-Werror=missing-prototypes', '-Werror=missing-field-initializers',
    '-Werror=implicit-function-declaration',
    # And this is how freeing a kept text does.
    '-Werror=discarded-qualifiers', '-Werror=incompatible-pointer-types-discards-qualifiers',
  ),
  language: 'c',
)
config = configuration_data()
config.set_quoted('NCCLMEM_VERSION', meson.project_version())
includes = include_directories('.', 'common')

with_bench = not get_option('bench').disabled()
is_wheel = get_option('wheel')

# All that is missing is named at once, by its Debian package.
missing = find_program('pkg-config', 'pkgconf', required: false).found() ? [] : ['pkg-config']
optional = {'required': false, 'include_type': 'system'}
glib = dependency('glib-2.0', version: '>=2.72', kwargs: optional)
libelf = dependency('libelf', kwargs: optional)
libyaml = dependency('yaml-0.1', kwargs: optional)
jansson = dependency('jansson', kwargs: optional)
linked = {
  'libglib2.0-dev': glib, 'libelf-dev': libelf, 'libyaml-dev': libyaml, 'libjansson-dev': jansson,
}
if with_bench
  mpi = dependency('mpi', language: 'c', kwargs: optional)
  hwloc = dependency('hwloc', version: '>=2.0', kwargs: optional)
  linked += {'libopenmpi-dev': mpi, 'libhwloc-dev': hwloc}
  missing += cc.has_header('infiniband/verbs.h') ? [] : ['libibverbs-dev']
  # meson's own CUDA module wants nvcc and an unversioned libcudart.so, and wheels have neither.
  cuda_found = run_command('ci/find-cuda', get_option('toolkit'), check: false)
  missing += cuda_found.returncode() == 0 ? [] : ['a CUDA toolkit (-Dtoolkit=DIR names one)']
endif
foreach package, library : linked
  missing += library.found() ? [] : [package]
endforeach
if missing.length() > 0
  error(
    'The build lacks: ' + ', '.join(missing) + '.\nOn Debian or Ubuntu, ci/setup installs them.',
    'With -Dbench=disabled (for pip, -Csetup-args=-Dbench=disabled) it needs no MPI, hwloc, verbs or',
    'CUDA. See docs/install.md.',
  )
endif
libm = cc.find_library('m')
libdl = cc.find_library('dl', required: false)
threads = dependency('threads')

# An installation is one folder that is laid out as the build folder is, so beside_program() holds in
# both. Only links go to bindir, and they are relative, so the prefix can be moved.
prefix = get_option('prefix')
private_dir = prefix / get_option('libexecdir') / 'ncclmem'
if private_dir == prefix / get_option('bindir') / 'ncclmem'
  private_dir += '.d'
endif

data_dir = get_option('datadir')
man_dir = get_option('mandir')

# In a wheel, that folder is in site-packages. Other wheels put MPI in the environment's lib/, and the
# CUDA runtime in site-packages too.
wheel_folder = 'ncclmem-' + meson.project_version()
wheel_to_prefix = '../../../..'
config.set10('IS_WHEEL', is_wheel)
config.set_quoted('WHEEL_TO_PREFIX', wheel_to_prefix)
config.set_quoted('LAUNCHER_PACKAGE', is_wheel ? 'ncclmem with its extra [bench]' : 'Open MPI')
if is_wheel
  private_dir = import('python').find_installation().get_install_dir() / wheel_folder
  # To a wheel, datadir is the environment's root.
  data_dir = get_option('datadir') / 'share'
  man_dir = data_dir / 'man'
endif

if with_bench
  cuda_paths = cuda_found.stdout().strip().split('\n')
  message('CUDA runtime:', cuda_paths[1])
  cuda_headers = declare_dependency(
    compile_args: cuda_paths[0] == '/usr/include' ? [] : ['-isystem', cuda_paths[0]],
  )
  fs = import('fs')
  cudart_soname = fs.name(cuda_paths[1])
  cuda_libdir = fs.parent(cuda_paths[1])
  # Its folder is a RUNPATH, not an RPATH, so that LD_LIBRARY_PATH can name another copy.
  cudart = declare_dependency(
    dependencies: cuda_headers, link_args: [cuda_paths[1], '-Wl,--enable-new-dtags'],
  )

  # An installation has its own runtime, as a compute node may have no toolkit. It looks in the toolkit
  # for NCCL, but never in the wheels of the source tree, which may be gone or another's.
  toolkit_rpath = cuda_libdir == meson.current_source_dir() / '.cuda/lib' ? '' : ':' + cuda_libdir
  cuda_dirs = is_wheel ? ['cuda', '../nvidia/cuda_runtime/lib'] : ['cuda']
  install_data(
    run_command('realpath', cuda_paths[1], check: true).stdout().strip(),
    rename: fs.name(cuda_paths[1]), install_dir: private_dir / 'cuda',
  )
endif

benchmarks = [
  'comm_sweep', 'footprint', 'graph_sweep', 'ib_hca_sweep', 'leak', 'nvshmem', 'parallel',
]
foreach file : run_command('ls', meson.current_source_dir() / 'bench', check: true).stdout().split()
  is_known = file.split('.')[0] in benchmarks + ['benchmarks', 'traffic']
  assert(is_known or not file.endswith('.c'), file + ' is not in `benchmarks`')
endforeach
config.set('BENCHMARK_TABLE(X)', 'X(' + ') X('.join(benchmarks) + ')')
config.set_quoted('NCCLMEM_BUILD', with_bench ? 'for ' + cudart_soname : 'without benchmarks')
configure_file(output: 'config.h', configuration: config)

# meson forgets on installing where it found libraries, and a module's or conda's are on no path.
library_dirs = []
foreach package, library : linked
  folder = library.get_variable(pkgconfig: 'libdir', default_value: '/usr/lib')
  if not (folder.startswith('/usr/lib') or folder.startswith('/lib') or folder in library_dirs)
    library_dirs += folder
  endif
endforeach
as_program = {'install': true, 'install_dir': private_dir, 'install_rpath': ':'.join(library_dirs)}
wheel_libdir = '$ORIGIN' / wheel_to_prefix / 'lib'
mpi_dirs = is_wheel ? [wheel_libdir, wheel_libdir / 'openmpi'] : []
as_mpi_program = as_program + {'install_rpath': ':'.join(mpi_dirs + library_dirs)}

subdir('common')

subdir('matrices')
subdir('machines')

benchmark_sources = ['bench/benchmarks.c', 'bench/traffic.c']
programs = {'matrix': 'NULL'}
foreach name : benchmarks
  benchmark_sources += 'bench' / name + '.c'
  programs += {name: '&@0@_benchmark'.format(name)}
endforeach
all_benchmarks = declare_dependency(
  link_with: static_library(
    'benchmarks',  
    benchmark_sources, include_directories: 'bench', dependencies: core,
  ),
  include_directories: 'bench',
  dependencies: core,
)

subdir('tools/ncclmem')
commands = {
  'ncclmem': executable('ncclmem', ncclmem_sources, dependencies: all_benchmarks, kwargs: as_program),
}

subdir('preload/binder')
subdir('preload/recorder')
subdir('preload/twin')

if with_bench
  executable(
    'ncclmem-worker', 'tools/worker/main.c',
    dependencies: worker,
    build_rpath: cuda_libdir,
    install: true, install_dir: private_dir,
    install_rpath: '$ORIGIN/' + ':$ORIGIN/'.join(cuda_dirs) + toolkit_rpath,
  )
  subdir('preload/emulated-hca')
  executable('ncclmem-probe', 'tools/probe/main.c', dependencies: supervisor, kwargs: as_mpi_program)
  foreach name, benchmark : programs
    commands += {'bench_' + name: executable(
      'bench_' + name, 'tools/bench/main.c',
      c_args: '-DBENCHMARK=' + benchmark,
      dependencies: [all_benchmarks, supervisor],
      kwargs: as_mpi_program,
    )}
  endforeach
endif

subdir('tools/forward')
if not is_wheel
  private_from_bindir = run_command(
    'realpath', '--canonicalize-missing', '--relative-to', prefix / get_option('bindir'), private_dir,
    check: true,
  ).stdout().strip()
  foreach name : commands.keys()
    install_symlink(name, pointing_to: private_from_bindir / name, install_dir: get_option('bindir'))
  endforeach
endif

subdir('help')

if get_option('tests')
  subdir('tests')
endif
