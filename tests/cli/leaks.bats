#!/usr/bin/env bats
# The leak verdict, on real runs.

load ../support/common

let_asan_keep_nothing

@test "every pattern is clean, and the one-time costs are not leaks" {
    run -0 launch 2 leak --nccl 2.30.7 --cycles 12 --calls 5
    equal "$(grep -c '^no leak' <<<"$output")" 6
    says "GPU memory: a one-time cost of 80.0 MiB, all ranks"
    says "smallest leak this run could detect, per cycle: gpu 682.7 KiB"
    says "smallest leak this run could detect, per call: gpu 136.5 KiB"
    says "says nothing of the framework above it"
}

@test "a leak per call has its rate, its rank and the time left" {
    STANDIN_GPUS=2 STANDIN_GPU_MIB=2004 STANDIN_FAULT=leak:ncclAllReduce:1 \
        run -1 launch 2 leak --nccl 2.30.7 --cycles 8 --calls 5 --pattern calls,calls-alone
    equal "$(grep -c 'GROWS by 10.0 MiB per call, rank 1; the GPU is full in 24 more cycles' <<<"$output")" 2
}

@test "a leak of descriptors in abort is not blamed on destroy" {
    STANDIN_FAULT=fd-leak:ncclCommAbort:0 \
        run -1 launch 2 leak --nccl 2.30.7 --cycles 8 --pattern destroy,abort
    says "no leak  2.30.7 pattern=destroy"
    says "LEAK  2.30.7 pattern=abort"
    says "descriptors: GROWS by 1 per cycle, rank 0"
}

@test "a leak on the host" {
    STANDIN_FAULT=host-leak:ncclCommDestroy:1 \
        run -1 launch 2 leak --nccl 2.30.7 --cycles 8 --pattern destroy
    says "pinned host memory: GROWS by 32.0 MiB per cycle, rank 1"
    says "  host memory: GROWS by"
}

@test "graphs that are not freed leak" {
    run -1 launch 2 leak --nccl 2.19.3 --cycles 8 --pattern capture
    says "GPU memory: GROWS by 16.0 MiB per cycle, all ranks"
}

@test "a leak in validation names the ranks that validate" {
    STANDIN_FAULT=leak:ncclAllGather:all \
        run -1 launch 8 leak --nccl 2.30.7 --ranks 8 --cycles 8 --pattern validation
    says "GROWS by 10.0 MiB per cycle, ranks 0-1;"
}

@test "a workload that leaks on two ranks of eight names those two" {
    run -1 launch 8 matrix "$BATS_TEST_DIRNAME/../matrices/planted-leak.yaml" --nccl 2.30.7
    says_once "GROWS"
    says "GROWS by 6.0 MiB per cycle, ranks 2, 5;"
}

@test "a divided reading names no rank" {
    STANDIN_NVML=absent STANDIN_FAULT=leak:ncclAllReduce:1 \
        run -1 launch 2 leak --nccl 2.30.7 --cycles 8 --calls 1 --pattern calls
    says "GROWS by 5.0 MiB per call, mean over a GPU's ranks"
}

@test "a skipped step hides no leak, and clears no loop" {
    echo 'sweeps: [{workload: w, steps: [init, suspend, repeat: {times: 8, check_leaks: true, steps: [alloc]}]}]' >w.yaml
    run -1 launch 2 matrix w.yaml --nccl 2.19.3
    run -4 launch 2 leak --nccl 2.17.1 --cycles 8 --pattern validation
    says "no verdict, as steps were skipped"
    never_says "no leak"
}
