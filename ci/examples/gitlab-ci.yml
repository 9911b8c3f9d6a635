# Include from .gitlab-ci.yml. It expects ncclmem as a submodule in ncclmem/, and a baseline that was
# recorded on the same runner with `ncclmem/ci/gate --update smoke nccl-baseline.csv`.
nccl-memory:
  tags: [gpu]
  variables:
    GIT_SUBMODULE_STRATEGY: normal
    OMPI_ALLOW_RUN_AS_ROOT: "1"
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: "1"
  script:
    - ncclmem/ci/setup && ncclmem/ci/build build -Dtests=false
    - ncclmem/ci/gate smoke nccl-baseline.csv
  artifacts:
    when: always
    paths: [ncclmem-gate/]
    reports:
      junit: ncclmem-gate/junit.xml
