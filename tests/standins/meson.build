# The real runtime's symbols carry its soname as their version, and the programs ask for that.
cudart_map = configure_file(
  input: 'cudart.map.in', output: 'cudart.map', configuration: {'SONAME': cudart_soname},
)
standin_cudart = shared_library(
  'cudart', 'books.c', 'cuda_device.c', 'cuda_stream.c', 'driver.c', 'faults.c',
  soversion: cudart_soname.split('.so.')[1],
  include_directories: includes,
  link_args: '-Wl,--version-script=' + meson.current_build_dir() / 'cudart.map',
  dependencies: [cuda_headers, libdl, threads],
)
standin_driver = shared_library(
  'cuda', 'cuda_driver.c', 'job_driver.c', 'twin_driver.c',
  soversion: '1', include_directories: includes, link_with: standin_cudart,
  dependencies: [cuda_headers, libdl, threads],
)
shared_library(
  'nvidia-ml', 'nvml.c', 'twin_nvml.c',
  soversion: '1', include_directories: includes, link_with: standin_cudart,
)

# Name, version code and CUDA flavour. Tests copy these to wherever they want a libnccl.so.2.
standin_nccls = {}
foreach build : [
  ['2.15.5', 21505, '11.8'], ['2.17.1', 21701, '12.0'], ['2.18.3', 21803, '12.1'],
  ['2.19.3', 21903, '12.3'], ['2.24.3', 22403, '12.2'], ['2.28.3', 22803, '12.9'],
  ['2.30.7', 23007, '12.9'], ['2.30.7-cu13', 23007, '13.0'], ['2.30.7-no-plt', 23007, '12.9'],
]
  standin_nccls += {build[0]: shared_library(
    'nccl-' + build[0], 'nccl_collectives.c', 'nccl_comm.c', 'nccl_elements.c', 'nccl_memory.c',
    'nccl_machine.c', 'nccl_network.c', 'nccl_rarer.c',
    c_args: [
      '-DVERSION_CODE=@0@'.format(build[1]), '-DCUDA_FLAVOUR="@0@"'.format(build[2]),
      '-fno-optimize-sibling-calls', # so that a backtrace has every function
      build[0].endswith('no-plt') ? ['-fno-plt'] : [],
    ],
    include_directories: includes,
    link_with: standin_cudart,
    dependencies: [cuda_headers, libdl, libm, threads],
  )}
endforeach

foreach minor : ['4', '9']
  shared_library(
    'nvshmem-3.' + minor, 'nvshmem.c',
    c_args: '-DMINOR_VERSION=' + minor,
    include_directories: includes,
    link_with: standin_cudart,
    dependencies: [cuda_headers, libdl],
  )
endforeach

# For the recorder: a library that tests copy under a framework's name, and programs that link NCCL.
shared_library('framework', 'framework.c', c_args: '-fno-optimize-sibling-calls')
shared_library(
  'tensors', 'tensors.c',
  link_with: shared_library('c10', 'c10.c', dependencies: threads, override_options: 'b_sanitize=none'),
  override_options: 'b_sanitize=none',
)
shared_library(
  'eager', 'eager.c',
  include_directories: includes, dependencies: cuda_headers,
  override_options: ['b_sanitize=none', 'b_lundef=false'], # so that any program can preload it
)
shared_library(
  'shim', 'shim.c',
  c_args: '-fno-optimize-sibling-calls', dependencies: libdl, override_options: 'b_sanitize=none',
)
foreach job, build : {
  'linked': ['linked_job.c', '2.30.7-cu13', []],
  'awkward': ['awkward_job.c', '2.30.7-cu13', []],
  'no-plt': ['linked_job.c', '2.30.7-no-plt', ['-fno-plt']],
}
  executable(
    job + '-job', build[0],
    c_args: build[2],
    include_directories: includes,
    link_with: [standin_driver, standin_nccls[build[1]]],
    link_args: '-Wl,-z,now',
    export_dynamic: true,
    dependencies: [cuda_headers, libdl, threads],
  )
endforeach
