# Copy to .github/workflows/. It expects ncclmem as a submodule in ncclmem/, and a baseline that was
# recorded on the same runner with `ncclmem/ci/gate --update smoke nccl-baseline.csv`.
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
      # This also writes the job summary.
      - run: ncclmem/ci/gate smoke nccl-baseline.csv
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: ncclmem
          path: ncclmem-gate/
