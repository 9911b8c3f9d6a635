#!/usr/bin/env bats
# Work that was asked for and not measured never counts as passed.

load ../support/common

# A twin of several nodes with NVLS cannot run a leak loop.
twin_matrix() {
    echo '{machine: h100x8, nodes: 2, ranks: 4, sweeps: [{bench: footprint, params: {large: 4K}},
        {bench: leak, params: {pattern: destroy, cycles: 8}}]}' >m.yaml
}

# 2.17.1 has no split.
split_matrix() { # MORE_SWEEPS
    echo "sweeps: [{workload: job, steps: [init, split: {comm: tp}, allreduce: {comm: tp}]}, $1]" >m.yaml
}

gate() {
    inquire gate "$@"
}

@test "a leak loop that neither run could make cannot be judged, unless a rule accepts that" {
    twin_matrix
    run -0 launch 4 matrix m.yaml --nccl 2.30.7 -o base.csv
    for format in text markdown junit json; do
        run -2 ncclmem compare base.csv base.csv --format $format
        says "skipped in both runs: with NVLS none of NCCL"
        says "--allow-skipped accepts that"
        says "1 could not be judged, 1 passed."
    done
    run -2 ncclmem compare base.csv --budget max=9G
    echo 'allow_skipped: true' >rules.yaml
    run -0 ncclmem compare base.csv base.csv --rules rules.yaml
    says "1 passed, 1 skipped."
    run -0 ncclmem compare base.csv --budget max=9G --allow-skipped
    says "1 passed, 1 skipped."
}

@test "a search that finds no difference does not pass over such a loop" {
    twin_matrix
    use_launcher 4
    cp -r cache/cu12/2.30.7 same
    run -2 inquire bisect --builds a=cache/cu12/2.30.7,b=same m.yaml
    says "found no difference, but could not compare"
    says "with NVLS none of NCCL's kernels runs"
}

@test "steps that the release lacks make their case skipped, in every format" {
    split_matrix '{workload: plain, steps: [init]}'
    run -0 launch 2 matrix m.yaml --nccl 2.17.1 -o base.csv
    for format in text markdown junit json; do
        run -0 ncclmem compare base.csv base.csv --format $format
        says "step split and 1 more: skipped in both runs: this NCCL has no ncclCommSplit"
        says "1 passed, 1 skipped."
    done
    says '"verdict": "skipped"'
    says '"skipped": 1'
    run -0 ncclmem report base.csv --baseline base.csv -o page.html
    grep -q "1 passed, 1 skipped" page.html
}

@test "a run that fails, or that cannot be judged, leaves the baseline as it was" {
    split_matrix
    run -0 gate --update m.yaml base.csv --nccl 2.18.3
    cp base.csv good.csv
    run -4 gate --update m.yaml base.csv --nccl 2.17.1
    says "base.csv is left as it was"
    cmp base.csv good.csv
    twin_matrix
    use_launcher 4
    run -2 gate --update m.yaml base.csv --nccl 2.30.7
    cmp base.csv good.csv
    run -0 gate --update m.yaml base.csv --nccl 2.30.7 --allow-skipped
}

@test "a gate in which no case ran whole does not say that it passed" {
    split_matrix
    run -4 launch 2 matrix m.yaml --nccl 2.17.1 -o base.csv
    run -4 gate m.yaml base.csv --nccl 2.17.1
    says "NO REGRESSION: 0 regressed, 0 could not be judged, 0 passed, 1 skipped."
    equal "$(grep -l 'no case ran all of its steps' ncclmem-gate/* | wc -l)" 3
    grep -q '"exit_code": 4' ncclmem-gate/report.json
}

@test "tune names what it could not run, and a setting under which nothing runs saves nothing" {
    echo '{machine: h100x8, ranks: 4, sweeps: [{bench: footprint, params: {large: 4K}},
        {workload: long, steps: [init, allreduce: {size: 4, calls: 4000}]}]}' >m.yaml
    use_launcher 4
    echo '[{name: NCCL_WORK_FIFO_DEPTH, try: 32, risk: stalls}]' >table.yaml
    run -0 inquire tune m.yaml --nccl 2.19.3 --table table.yaml
    says "NCCL_WORK_FIFO_DEPTH=32 (fails)"
    says "No setting saves enough"
    says "Not tuned: long machine=h100x8"
}
