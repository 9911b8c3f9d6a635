# Beside the programs, which find them by name.
foreach name : [
  'communicators', 'graphs', 'ib-hca', 'leaks', 'nvshmem', 'nvshmem-leaks', 'releases', 'serving',
  'smoke', 'training', 'unified-memory',
]
  configure_file(
    input: name + '.yaml', output: name + '.yaml', copy: true, install_dir: private_dir / 'matrices',
  )
endforeach
