#!/usr/bin/env bats
# ci/gate, and the commands of its examples.

load ../support/common

CI=$BATS_TEST_DIRNAME/../../ci

setup() {
    common_setup
    unset "${!HWLOC_@}" GITHUB_STEP_SUMMARY
    install_nccl 2.18.3 system
    install_nccl 2.19.3 cache/cu12/2.19.3/nvidia/nccl/lib
    export LD_LIBRARY_PATH=$PWD/system:$STANDINS NCCLMEM=$BUILD/ncclmem
    echo 'sweeps: [{bench: graph_sweep, params: {graphs: 2}}]' >m.yaml
}

@test "it passes against its own baseline, and fails with another NCCL" {
    run -2 "$CI/gate" m.yaml base.csv
    says "record it with --update"
    run -0 "$CI/gate" --update m.yaml base.csv
    run -0 "$CI/gate" m.yaml base.csv
    GITHUB_STEP_SUMMARY=summary.md run -1 "$CI/gate" m.yaml base.csv --nccl 2.19.3
    says "capture: +128.0 MiB per graph"
    grep -q '^  - capture: +128.0 MiB per graph' summary.md
    grep -q '<failure message="capture: ' ncclmem-gate/junit.xml
    grep -q '"verdict": "regressed"' ncclmem-gate/report.json
}

@test "an improvement must be accepted, when that is asked for" {
    run -0 "$CI/gate" --update m.yaml base.csv --nccl 2.19.3
    run -0 "$CI/gate" m.yaml base.csv
    run -1 "$CI/gate" --fail-on-stale m.yaml base.csv
    says "STALE"
    run -0 "$CI/gate" --update --fail-on-stale m.yaml base.csv
    run -0 "$CI/gate" --fail-on-stale m.yaml base.csv
}

@test "a run with failed rows, or over a budget, never becomes the baseline" {
    echo old >base.csv
    STANDIN_FAULT=crash:ncclAllReduce:0 run -4 "$CI/gate" --update m.yaml base.csv
    echo 'budgets: [{max: 1M}]' >rules.yaml
    run -2 "$CI/gate" --update --rules rules.yaml m.yaml base.csv
    says "cannot be a baseline"
    equal "$(cat base.csv)" old
}

@test "an earlier run's results are never judged in place of this one's" {
    run -0 "$CI/gate" --update m.yaml base.csv
    STANDIN_GPUS=0 run -3 "$CI/gate" m.yaml base.csv
    run -3 "$CI/gate" m.yaml base.csv --launcher false
    run -2 "$CI/gate" m.yaml base.csv --dry-run
    says "nothing was measured"
    run -2 "$CI/gate" --update m.yaml base.csv --only graph_sweep
}

@test "a leak fails the build even when the baseline has it too" {
    echo 'sweeps: [{bench: leak, nccl: 2.19.3, params: {pattern: capture, cycles: 8}}]' >m.yaml
    run -1 "$CI/gate" --update m.yaml base.csv
    [ ! -e base.csv ]
    cp ncclmem-gate/current.csv base.csv
    run -0 ncclmem compare base.csv base.csv
    run -1 "$CI/gate" m.yaml base.csv
    equal "$(grep -l 'LEAK: GPU memory: GROWS by 16.0 MiB per cycle' ncclmem-gate/* | wc -l)" 3
}

@test "the examples' commands work" {
    mkdir bin ncclmem
    ln -s "$CI" ncclmem/ci
    printf '#!/bin/sh\nshift\nexec mpirun --oversubscribe -np 2 "$@"\n' >bin/srun
    chmod +x bin/srun
    PATH=$PWD/bin:$PATH run -0 bash "$CI/examples/slurm.sbatch" --update
    for example in github-actions.yml gitlab-ci.yml; do
        run -0 bash -c "$(grep -v '^#' "$CI/examples/$example" | grep -o 'ncclmem/ci/gate.*')"
        says "PASS"
    done
}
