#!/usr/bin/env bats
# What a workload can say of a real job: its groups, its operands, its graphs and its mistakes.

load ../support/common

JOB_STEPS=$BATS_TEST_DIRNAME/../matrices/job-steps.yaml

workload() { # STEPS
    echo "sweeps: [{workload: w, steps: [$1]}]" >w.yaml
}

@test "groups, operands and graphs run, and cost what they should" {
    run -0 launch 4 matrix "$JOB_STEPS" --nccl 2.30.7 -o out.csv
    equal "$(rows out.csv bench status=skipped)" newest_config
    says "no config field launch_order_implicit, which came in 2.31"
    equal "$(rows out.csv rank,gpu_delta_bytes step=make_pair)" "0 0" "1 12" "2 12" "3 0"
    equal "$(rows out.csv rank,gpu_delta_bytes step=shrink)" "0 12" "1 0" "2 12" "3 12"
    equal "$(rows out.csv kind,comm step=make_dp)" "split dp"
    equal "$(rows out.csv index,gpu_delta_bytes step=capture)" "1 20" "2 2"
    equal "$(rows out.csv gpu_delta_bytes step=launch_scratch)" 96
    equal "$(rows out.csv gpu_delta_bytes step=compute)" 0
}

@test "shrink and 8-bit floats are skipped by a release that lacks them" {
    workload 'init, allreduce: {type: fp8}, shrink: {comm: a, ranks: 0}, barrier: {comm: a}, barrier'
    run -4 launch 2 matrix w.yaml --nccl 2.19.3 -o out.csv
    equal "$(rows out.csv step,index status=skipped | xargs)" "allreduce 0 shrink 0 barrier 1"
    says "no 8-bit floats, which came in 2.24"
}

@test "a wrong result fails in a send, a rooted call and each reduction" {
    cat >w.yaml <<'END'
env: {STANDIN_FAULT: "wrong:result:1"}
sweeps:
  - workload: reduced
    params: {op: [prod, max, min, avg]}
    steps: [init, reduce: {size: 2K, root: 1, op: $op}]
  - {workload: tiny, steps: [init, allreduce: {size: 2K, type: fp8}]}
  - {workload: sent, steps: [init, send: {from: 0, to: 1, size: 2K}]}
END
    run -4 launch 2 matrix w.yaml --nccl 2.30.7
    equal "$(grep -c '^\[.*wrong result' <<<"$output")" 6
}

@test "a kernel that did not run fails, and so does a rank out of its place" {
    workload 'capture: {steps: [repeat: {times: 5, steps: [compute]}]}, launch'
    STANDIN_FAULT=idle:kernel:0:4 run -4 launch 2 matrix w.yaml --nccl 2.30.7
    says "the kernel ran 2 times instead of 5"
    workload 'init'
    STANDIN_FAULT=wrong:ncclCommUserRank:0 run -4 launch 2 matrix w.yaml --nccl 2.30.7
    says "NCCL made this rank 1 of 2, instead of 0 of 2"
}

@test "an update that changes a graph's shape fails" {
    workload 'capture: {steps: [compute]}, graph_update: {steps: [compute, compute]}'
    run -4 launch 2 matrix w.yaml --nccl 2.30.7
    says "cudaGraphExecUpdate"
}

@test "leave_free fills a GPU that ranks share, so that what follows runs out" {
    workload 'init, alloc: {leave_free: 20M}, allreduce'
    STANDIN_GPU_MIB=1000 run -4 launch 2 matrix w.yaml --nccl 2.30.7 -o out.csv
    equal "$(rows out.csv gpu_device_bytes step=alloc)" 980
    says "oom"
}

@test "a plan of vLLM's size runs in the scratch memory of one call" {
    workload 'init, allreduce: {size: 4K},
      repeat: {times: 4000, steps: [capture: {steps: [repeat: {times: 4, steps: [allreduce: {size: 1M}]}]}]},
      launch'
    run -0 launch 1 matrix w.yaml --nccl 2.30.7 --ranks 1 -o out.csv
    equal "$(rows out.csv gpu_delta_bytes step=buffers)" 4
    equal "$(rows out.csv index step=capture | tail -1)" 4000
}

@test "a dry run folds a capture's layers" {
    run -0 ncclmem run "$JOB_STEPS" --dry-run --only graphs
    says "graph 1: 40 x (1 x compute; 1 x allreduce of 4K on comm 1)"
}

# shellcheck disable=SC2016 # the matrix's own $
@test "a workload may have a benchmark's name, but not one of its cases" {
    echo 'sweeps: [{workload: nvshmem, steps: [init]}, {workload: footprint, steps: [init]},
        {bench: footprint, params: {large: 4K}}]' >w.yaml
    run -0 launch 2 matrix w.yaml --nccl 2.30.7 -o out.csv
    equal "$(rows out.csv bench,steps)" "nvshmem 3" "footprint 3" "footprint 14"
    never_says NVSHMEM
    echo 'sweeps: [{bench: footprint}, {workload: footprint, params: {small: 1K, large: 32M},
        steps: [init, allreduce: {size: $small}, allreduce: {size: $large}]}]' >w.yaml
    run -2 ncclmem run w.yaml --dry-run
    says "a workload and a benchmark both have the case 'system footprint large="
}
