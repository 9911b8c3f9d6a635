# Copy to .github/workflows/. It expects ncclmem as a submodule in ncclmem/, your job's requirements.txt, and a
# baseline that the gate's command below recorded on the same runner, with --update.
# It gates the NCCL that PyTorch brings, on a twin of a node of 8 H100s. One GPU is enough.
name: NCCL memory
on: [pull_request, workflow_dispatch]
jobs:
  gate:
    runs-on: [self-hosted, gpu]
    env:
      OMPI_ALLOW_RUN_AS_ROOT: 1
      OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: 1
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - run: ncclmem/ci/setup && ncclmem/ci/build build -Dtests=false
      # The checkout is cleaned for each build, and this is also how a new PyTorch reaches the gate.
      - run: python3 -m venv .venv && .venv/bin/pip install -r requirements.txt
      # This also writes the job summary.
      - run: ncclmem/ci/gate training nccl-baseline.csv --nccl torch=.venv --machine h100x8
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: ncclmem
          path: ncclmem-gate/
