# Everything that builds, tests and runs ncclmem, for users without root. See docs/install.md.
name: ncclmem
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - meson >=0.61
  - ninja
  - pkg-config
  - glib >=2.72
  - zlib # glib's pkg-config file asks for it
  - elfutils
  - jansson
  - yaml
  - libhwloc >=2
  - libxml2-devel # and hwloc's for this
  - openmpi
  - rdma-core
  # CUDA 12 runs on every driver from 525 on.
  - cuda-version 12.*
  - cuda-cudart-dev
  - cuda-crt
  - pip
  - bats-core
  - xz
