# Beside the programs, which find them by name.
foreach name : ['a100x8', 'aws-p5', 'b200x8', 'h100x4', 'h100x8', 'h200x8', 'pcie2', 'pcie4', 'pcie8']
  configure_file(
    input: name + '.yaml', output: name + '.yaml', copy: true, install_dir: private_dir / 'machines',
  )
endforeach
