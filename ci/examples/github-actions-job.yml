# Copy to .github/workflows/. It expects ncclmem as a submodule in ncclmem/, your job's requirements.txt, and in
# memory-baseline/ a recording of the same command on the same kind of runner.
# It gates your own job, owner by owner. To accept a change, commit the artifact as memory-baseline/.
name: GPU memory of the job
on: [pull_request, workflow_dispatch]
jobs:
  gate:
    runs-on: [self-hosted, gpu]
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - run: ncclmem/ci/setup && ncclmem/ci/build build -Dtests=false
      - run: python3 -m venv .venv && .venv/bin/pip install -r requirements.txt
      - run: ncclmem/build/ncclmem record -o memory -- .venv/bin/torchrun --nproc-per-node 2 train.py
      - run: ncclmem/build/ncclmem compare memory-baseline memory --format markdown >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: memory
          path: memory/
