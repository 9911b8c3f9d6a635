#!/usr/bin/env bats
# Matrices and workloads, through bench_matrix and ncclmem run.

load ../support/common

MATRICES=$BATS_TEST_DIRNAME/../matrices

two_cases() {
    printf 'nccl: [2.18.3, 2.19.3]\nsweeps:\n- {bench: graph_sweep, params: {graphs: 2, compute: off}}\n' >two.yaml
}

@test "every kind of step runs, blocking or not, and costs what it should" {
    run -0 launch 4 matrix "$MATRICES/every-step.yaml" --nccl 2.30.7 -o out.csv --log-dir logs
    equal "$(rows out.csv status)" ok
    equal "$(rows out.csv rank,gpu_delta_bytes step=split index=2)" "0 0" "1 12" "2 0" "3 12"
    equal "$(rows out.csv rank,gpu_delta_bytes step=alloc)" "0 0" "1 8" "2 8" "3 0"
    has_row "2.30.7 register world 1 2.0 114.0 0.0"
    has_row "2.30.7 window_deregister world 1 -4.0 0.0"
    has_row "2.30.7 suspend world 1 -12.0 0.0"
    equal "$(rows out.csv gpu_held_bytes step=destroy bench=memory)" 80
    grep -q "stand-in config 2 Socket" logs/run3-rank0.log
}

@test "a step that the release lacks is skipped, with those that need it" {
    run -0 launch 4 matrix "$MATRICES/every-step.yaml" --nccl 2.17.1,2.19.3 -o out.csv
    equal "$(rows out.csv step label=2.19.3 status=skipped | xargs)" \
        "gather scatter window_register window_deregister suspend resume"
    equal "$(rows out.csv step label=2.17.1 bench=types status=skipped | xargs)" \
        "split in_pairs in_some capture upload launch graph_destroy destroy abort"
    echo 'sweeps: [{workload: w, steps: [init: {config: {traffic_class: 1}}]}]' >w.yaml
    run -4 launch 2 matrix w.yaml --nccl 2.19.3
    says "no config field traffic_class, which came in 2.26"
}

@test "a wrong result fails, in every collective and type" {
    cat >w.yaml <<'END'
env: {STANDIN_FAULT: "wrong:result:0"}
sweeps:
  - workload: typed
    params: {type: [int8, float16, bfloat16, int64, float64]}
    steps: [init, reduce: {size: 1K, type: $type}]
  - {workload: gathered, steps: [init, gather]}
  - {workload: scattered, steps: [init, scatter]}
  - {workload: passed_on, steps: [init, sendrecv]}
END
    run -4 launch 2 matrix w.yaml --nccl 2.30.7
    says "8 of 8 cases failed"
    equal "$(grep -c '^\[.*wrong result' <<<"$output")" 8
}

@test "narrow sums stay exact on many ranks" {
    echo 'sweeps: [{workload: w, steps: [init, allreduce: {size: 1K, type: bfloat16}]}]' >w.yaml
    run -0 launch 14 matrix w.yaml --nccl 2.30.7 --ranks 14
}

@test "grouping avoids the cost per captured call" {
    run -0 launch 2 matrix graphs --nccl 2.19.3 --only grouped_graphs -o out.csv
    equal "$(rows out.csv gpu_delta_bytes step=capture)" 2
}

@test "managed memory takes the device's reading, and says which one misses it" {
    run -0 launch 1 matrix unified-memory --nccl 2.19.3 -o out.csv
    equal "$(rows out.csv step,reading,gpu_delta_bytes | sed 1,2d)" "managed device 64" "free device -64"
    says "They disagree: the per-process figure misses 64.0 MiB."
    run -0 launch 2 matrix unified-memory --nccl 2.19.3 --ranks 2 -o out.csv
    equal "$(rows out.csv reading,gpu_delta_bytes step=managed)" "divided 64"
    STANDIN_GPU_MIB=400 run -4 launch 1 matrix unified-memory --nccl 2.19.3
    says "over half of the GPU's free memory"
}

@test "every shipped matrix and every example in the manual loads" {
    local root=$BATS_TEST_DIRNAME/../..
    awk '/^```/ { if (on) exit; on = /yaml/; next } on' "$root/docs/matrices.md" >matrices.yaml
    for matrix in "$root"/matrices/*.yaml; do
        run -0 ncclmem run --dry-run "$(basename "$matrix" .yaml)"
    done
    run -0 ncclmem run --dry-run matrices.yaml
    says capture
    equal "$(cd "$root/matrices" && grep -l 'managed:' ./*.yaml)" ./unified-memory.yaml
    run -2 ncclmem run smok
    says "neither a file nor a shipped matrix (communicators, graphs,"
}

@test "a mistake is said once, before any GPU is looked for" {
    printf 'sweeps:\n- workload: w\n  steps:\n  - init\n  - destroy\n  - allreduce\n' >w.yaml
    STANDIN_GPUS=0 run -2 launch 3 matrix w.yaml
    says_only "bench_matrix: w.yaml:6: allreduce: the communicator 'world' was ended on line 5"
    echo 'sweeps: [{workload: w, steps: [alloc: {ranks: 5}]}]' >w.yaml
    run -2 launch 2 matrix w.yaml --nccl 2.19.3
    says_once "w.yaml:1: ranks: '5' is not among the case's ranks, 0-1"
    printf 'sweeps: [bench: leak]\nrepeat: often\n' >w.yaml
    run -2 ncclmem run w.yaml
    says "w.yaml:2: repeat: 'often' is not"
}

@test "a comma never shortens a setting" {
    echo 'sweeps: [{bench: leak, env: {NCCL_ALGO: Ring,Tree}}]' >w.yaml
    run -2 ncclmem run w.yaml --dry-run
    says "w.yaml:1: env: Tree has no value; put a value with commas in quotes"
    echo 'sweeps: [{bench: leak, env: {NCCL_ALGO: "Ring,Tree", OTHER: null}}]' >w.yaml
    run -0 ncclmem run w.yaml --dry-run
    says "NCCL_ALGO=Ring,Tree"
}

@test "--only filters, and --resume runs what is left" {
    two_cases
    run -0 launch 2 matrix two.yaml --only nccl=2.19.3 -o out.csv
    cp out.csv first.csv
    run -0 launch 2 matrix two.yaml --resume -o out.csv
    says "1 of 2 cases are in out.csv already"
    never_says "[2/2]"
    says "2.19.3  130.0"
    equal "$(grep -v ,2.18.3, out.csv)" "$(cat first.csv)"
    run -0 ncclmem compare out.csv out.csv
    run -2 launch 2 matrix two.yaml --only graph_sweep --only leek
    says "no case is left after --only"
}

@test "a file that was cut between labels or repeats never passes, and a filtered one does" {
    two_cases
    run -0 launch 2 matrix two.yaml --repeat 2 -o whole.csv
    local each=$(($(wc -l <whole.csv) / 4))
    for kept in $each $((2 * each)) $((2 * each + 1)) $((3 * each)); do
        head -n "$kept" whole.csv >cut.csv
        run -2 ncclmem compare whole.csv cut.csv
        says "cut.csv is not whole: the case on line 2 has no row for"
        run ! ncclmem compare cut.csv whole.csv
    done
    grep -v ,2.19.3, whole.csv >first.csv
    run -0 ncclmem compare whole.csv first.csv
}

@test "--resume takes an interrupted file, and runs cut and failed cases again" {
    two_cases
    run -0 launch 2 matrix two.yaml -o whole.csv
    (grep -v ,2.19.3, whole.csv && grep ,2.19.3, whole.csv) | head -c -500 >out.csv.partial
    run -0 launch 2 matrix two.yaml --resume -o out.csv
    never_says "[1/2]"
    says "[2/2]"
    run -0 ncclmem compare whole.csv out.csv
    equal "$(ls out.csv*)" out.csv

    STANDIN_FAULT=crash:ncclAllReduce:0 run -4 launch 2 matrix two.yaml -o out.csv
    run -0 launch 2 matrix two.yaml --resume --only nccl=2.18.3 -o out.csv
    equal "$(rows out.csv label,status rank=0 step=allreduce)" "2.19.3 crashed" "2.18.3 ok"
}

@test "--resume runs a workload again once it is edited" {
    echo 'sweeps: [{workload: w, steps: [alloc: {size: 2M}]}]' >w.yaml
    run -0 launch 2 matrix w.yaml --nccl 2.19.3 -o out.csv
    sed -i s/2M/8M/ w.yaml
    run -0 launch 2 matrix w.yaml --nccl 2.19.3 -o out.csv --resume
    equal "$(rows out.csv gpu_delta_bytes step=alloc)" 8
}

@test "--resume runs a workload again once a named step is of another kind" {
    echo 'sweeps: [{workload: w, steps: [init, destroy: {name: end}]}]' >w.yaml
    run -0 launch 2 matrix w.yaml --nccl 2.19.3 -o out.csv
    run -0 launch 2 matrix w.yaml --nccl 2.19.3 -o out.csv --resume
    says "1 of 1 cases are in out.csv already"
    sed -i s/destroy/abort/ w.yaml
    run -0 launch 2 matrix w.yaml --nccl 2.19.3 -o out.csv --resume
    equal "$(rows out.csv kind step=end)" abort
}

@test "--resume does not mix machines" {
    two_cases
    run -0 launch 2 matrix two.yaml -o out.csv
    STANDIN_GPU_NAME=Other run -2 launch 2 matrix two.yaml --resume -o out.csv
    says "use another --output"
    run -2 launch 2 matrix two.yaml --resume
}

@test "run starts the launcher, and passes its flags and exit code on" {
    two_cases
    unset "${!HWLOC_@}"
    run -0 ncclmem run two.yaml --env 'NOTE=a; b' -o out.csv
    equal "$(rows out.csv label,env)" "2.18.3 NOTE=a;%20b" "2.19.3 NOTE=a;%20b"
    run -0 ncclmem run --launcher 'mpirun --oversubscribe -np 3' two.yaml --ranks 3
    says "3 MPI ranks"
    run -3 ncclmem run two.yaml --offline --nccl 2.20.5
    says "run \`ncclmem fetch 2.20.5\`"
    equal "$(find . -name '.ncclmem-run*')" ""
}

@test "run tells a launcher's failure from a leak" {
    unset "${!HWLOC_@}"
    run -1 ncclmem run "$MATRICES/planted-leak.yaml" --nccl 2.19.3 -o out.csv
    run -3 ncclmem run "$MATRICES/planted-leak.yaml" --nccl 2.19.3 -o out.csv --launcher false
    says "false failed before the sweep had finished"
    run -3 ncclmem run smoke --launcher no-such-launcher
    says "name another --launcher"
}

@test "what would silently run other cases than those written is refused" {
    refused() { # MESSAGE SWEEPS
        echo "sweeps: [$2]" >m.yaml
        run -2 ncclmem run m.yaml --nccl 2.30.7 --dry-run
        says "$1"
    }
    NCCL_CUMEM_ENABLE=0 refused "one unsets NCCL_CUMEM_ENABLE and another inherits it" \
        '{bench: footprint, include: [{env: {NCCL_CUMEM_ENABLE: null}}]}'
    # shellcheck disable=SC2016 # a matrix's own dollars
    refused 'no step uses $size' '{workload: a, params: {size: 1M}, steps: [init, allreduce: {size: $size}]},
        {workload: b, params: {size: [1M, 1G]}, steps: [init, allreduce]}'
    refused "name: 'other_algorithms'" '{workload: a, steps: [init, allreduce: {name: other_algorithms}]}'
}

@test "a dry run takes a filter on what only the launch settles" {
    run -0 ncclmem run bench_footprint --nccl 2.30.7 --only ranks=2,fabric=socket --dry-run
    says "[1/1] "
    run -2 ncclmem run bench_footprint --nccl 2.30.7 --ranks 4 --only ranks=2 --dry-run
}

@test "a filter tells one release's CUDA flavours apart" {
    install_nccl 2.30.7 cache/cu13/2.30.7/nvidia/nccl/lib
    run -0 ncclmem run bench_footprint --nccl a=2.30.7+cu12,b=2.30.7+cu13 --only nccl=2.30.7+cu13 --dry-run
    says "[1/1] b "
}
