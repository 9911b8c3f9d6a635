# Include from .gitlab-ci.yml. It expects ncclmem as a submodule in ncclmem/, your job's requirements.txt, and a
# baseline that the gate's command below recorded on the same runner, with --update.
# It gates the NCCL that PyTorch brings, on a twin of a node of 8 H100s. One GPU is enough.
nccl-memory:
  tags: [gpu]
  variables:
    GIT_SUBMODULE_STRATEGY: normal
    OMPI_ALLOW_RUN_AS_ROOT: "1"
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: "1"
  script:
    - ncclmem/ci/setup && ncclmem/ci/build build -Dtests=false
    # The checkout is cleaned for each build, and this is also how a new PyTorch reaches the gate.
    - python3 -m venv .venv && .venv/bin/pip install -r requirements.txt
    - ncclmem/ci/gate training nccl-baseline.csv --nccl torch=.venv --machine h100x8
  artifacts:
    when: always
    paths: [ncclmem-gate/]
    reports:
      junit: ncclmem-gate/junit.xml
