test_env = environment({
  'BUILD': meson.project_build_root(),
  'G_TEST_BUILDDIR': meson.current_build_dir(),
  'G_DEBUG': 'gc-friendly,fatal-criticals',
  'G_SLICE': 'always-malloc',
  # The emulated HCA is preloaded ahead of the sanitizer's runtime.
  'ASAN_OPTIONS': 'verify_asan_link_order=0',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
})

fixture = declare_dependency(
  link_with: static_library(
    'fixture', 'support/fixture.c', 'support/pages.c', 'support/recordings.c', dependencies: core,
  ),
  include_directories: 'support',
  dependencies: core,
)

unit_tests = {
  'agreement': all_benchmarks, 'bisect': [], 'explain': [], 'file': [], 'gate': [],
  'gate_properties': [], 'gate_rules': [], 'groups': [], 'growth': all_benchmarks,
  'hca_table': all_benchmarks,
  'matrix': all_benchmarks, 'number': [], 'output': [], 'page': [], 'page_text': [], 'release': [],
  'profile': all_benchmarks, 'recording': [], 'replay_steps': all_benchmarks,
  'resize': all_benchmarks,
  'results': [], 'saved': [], 'site': [], 'text': [], 'trend': [],
  'tune': [], 'wave': [],
}
unit_tests += {
  'gate_jobs': [],
  'machine': declare_dependency(compile_args: '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root())),
}
# ci/test-cluster runs cluster.bats.
cli_tests = ['compare', 'fetch', 'release-profiles', 'report', 'stored']
machines = []

if with_bench
  subdir('standins')
  foreach machine : ['eight-gpus', 'no-hcas', 'port-down', 'prefix-clash']
    machines += custom_target(
      machine,
      input: 'machines' / machine + '.txt',
      output: machine,
      command: [find_program('machines/describe'), '@INPUT@', '@OUTPUT@'],
      build_by_default: true,
    )
  endforeach
  unit_tests += {
    'hca': supervisor,
    'host': sensors,
    'nccl_log': supervisor,
    'verbs': declare_dependency(
      link_with: [standin_cudart, emulated_hca], dependencies: cuda_headers,
    ),
  }
  cli_tests += [
    'compare-jobs', 'newcomer', 'parts', 'scale',
    'benchmarks', 'bisect', 'ci', 'completion', 'doctor', 'explain', 'faults', 'hcas', 'jobs',
    'launch', 'leaks', 'libraries', 'matrices', 'nvshmem', 'output', 'readings', 'tune', 'usage',
    'realistic', 'unmeasured', 'record', 'record-calls', 'record-faults', 'record-hosts',
    'record-lines', 'record-nccl', 'record-sites', 'record-verdicts', 'replay', 'twin', 'workloads',
  ]
  # These build and install, which a sanitizer would only slow down.
  cli_tests += get_option('b_sanitize') == 'none' ? ['install', 'wheel'] : []
  # These only compile, or take paths that the other files take under the sanitizers.
  cli_tests += get_option('b_sanitize') == 'none' ? ['docs', 'recipes', 'record-python', 'release'] : []
endif

subdir('fuzz')
static_library('linked-nccl', 'support/linked_nccl.c', include_directories: includes)
executable('call-cost', 'support/call_cost.c', include_directories: includes, dependencies: libdl)

foreach name, needs : unit_tests
  program = executable('test_' + name, 'unit/test_' + name + '.c', dependencies: [fixture, needs])
  test(name, program, protocol: 'tap', suite: 'unit', env: test_env, depends: machines, timeout: 120)
endforeach

bats = find_program('bats', required: false)
# What `ci/test --quick` runs besides the unit tests.
quick_tests = [
  'abi', 'ci', 'compare', 'completion', 'layers', 'leaks', 'libraries', 'nvshmem', 'output',
  'readings', 'report', 'stored', 'usage',
]
# Neither runs a program that a sanitizer could watch.
unsanitized = {'abi': 'abi/abi.bats', 'layers': 'cli/layers.bats'}
bats_files = get_option('b_sanitize') == 'none' ? unsanitized : {}
foreach name : cli_tests
  bats_files += {name: 'cli' / name + '.bats'}
endforeach
foreach name, file : bats.found() ? bats_files : {}
  test(
    name, bats,
    args: ['--tap', '--print-output-on-failure', meson.current_source_dir() / file],
    protocol: 'tap', suite: name in quick_tests ? ['cli', 'quick'] : 'cli', env: test_env,
    # Long files start first, so that no core waits for one at the end.
    priority: name == 'wheel' ? 1000000 : import('fs').size(file), timeout: 600,
  )
endforeach
