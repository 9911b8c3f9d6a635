# ci/fuzz links each of these libraries with libFuzzer. Here they replay their corpus.
fuzz_targets = {
  'csv': all_benchmarks,
  'machine': [],
  'matrix': all_benchmarks,
  'nccl_log': declare_dependency(sources: '../../common/measure/supervisor/nccl_log.c'),
  'recording': all_benchmarks,
}
foreach name, needs : fuzz_targets
  replay = executable(
    'replay_' + name, 'replay.c',
    c_args: '-DCORPUS="@0@"'.format(meson.current_source_dir() / 'corpus' / name),
    link_with: static_library('fuzz_' + name, 'fuzz_' + name + '.c', dependencies: [fixture, needs]),
    dependencies: fixture,
  )
  test('replay_' + name, replay, protocol: 'tap', suite: 'unit', env: test_env)
endforeach
