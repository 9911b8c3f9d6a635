#!/usr/bin/env bats
# ncclmem explain, whose worker runs under the recorder.

load ../support/common

WHAT=(bench_graph_sweep --compute off --graphs 3 --ops 8)

@test "each step has its causes and functions" {
    run -0 inquire explain "${WHAT[@]}" --nccl 2.19.3
    has_row " 50.0 kernel code"
    has_row " 12.0 initChannel < create: 1 allocation of 12 MiB (cuMemCreate)"
    has_row " 30.0 stack reservation: from 1000 to 1500 bytes per GPU thread"
    has_row " 8.0 transport buffers"
    has_row " 48.0 0.0 capture 1-3"
    has_row " 48.0 uploadWork < enqueue: 24 allocations of 2 MiB (cuMemCreate)"
    has_row " 6.0 driver graph memory"
    has_row "-48.0 uploadWork < enqueue: 24 allocations of 2 MiB freed (cuMemCreate)"
    has_row " -6.0 ncclmem-worker: 3 calls of cuGraphExecDestroy"
    says "100.0% of the GPU memory that moved has a cause. Transports: NET/Socket."
}

@test "memory that no call took is never spread, and the fullest rank is the one shown" {
    STANDIN_FAULT=leak:ncclCommInitRank:1 run -0 inquire explain footprint --nccl 2.19.3 --large 1M
    says "MiB on rank 1, which held most"
    has_row " 10.0 640.0 unattributed"
    has_row " 50.0 kernel code"
    says "92.3% of the GPU memory that moved has a cause"
    STANDIN_FAULT=host-leak:ncclCommInitRank:0 run -0 inquire explain footprint --nccl 2.19.3 --large 1M
    says "1 allocation of 32 MiB (cuMemHostAlloc)"
}

@test "two versions or settings give a difference, and saved files give it again with no GPU" {
    ln -s both.json link.json
    run -0 --separate-stderr inquire explain "${WHAT[@]}" --nccl 2.18.3,2.19.3 -o link.json
    has_row " 0.0 48.0 +48.0 +0.0 graph work buffers"
    says "The largest change is +48 MiB at capture: graph work buffers."
    says "ncclCommInitRank: 1 call of ncclCommInitRank"
    measured=$output
    cp both.json WHY.JSON
    equal "$(ncclmem explain WHY.JSON)" "$(ncclmem explain both.json)"
    run -0 env -u LD_LIBRARY_PATH "$BUILD/ncclmem" explain both.json
    equal "$output" "$measured"
    run -0 inquire explain "${WHAT[@]}" --nccl 2.19.3 --env NCCL_CUMEM_ENABLE --env NCCL_CUMEM_ENABLE=0
    says "The largest change is -48 MiB at capture"
}

@test "a stripped library takes its names from the same build in the cache, and nothing is left behind" {
    mkdir scratch
    strip -o stripped.so "$STANDINS/libnccl-2.19.3.so"
    TMPDIR=$PWD/scratch run -0 inquire explain "${WHAT[@]}" --nccl ./stripped.so
    has_row " 48.0 uploadWork < enqueue: 24 allocations of 2 MiB (cuMemCreate)"
    never_says "no symbol table"
    equal "$(find scratch -name 'ncclmem-*')" ""
}

@test "without symbols or NVML it says so, and places only what it can" {
    strip -R .note.gnu.build-id -o stripped.so "$STANDINS/libnccl-2.19.3.so"
    run -0 inquire explain "${WHAT[@]}" --nccl ./stripped.so
    says "stripped.so has no symbol table"
    has_row " 50.0 kernel code"
    has_row " 48.0 stripped.so: 24 allocations of 2 MiB (cuMemCreate)"
    never_says "graph work buffers"

    STANDIN_NVML=absent run -0 inquire explain "${WHAT[@]}" --nccl 2.19.3
    says "NVML has no figure for the process here"
    has_row " 48.0 graph work buffers"
    never_says "kernel code"
}

@test "a case that fails is explained up to there" {
    STANDIN_FAULT=oom:ncclAllReduce:0 run -4 inquire explain "${WHAT[@]}" --nccl 2.19.3
    has_row "50.0 kernel code"
    says "note: oom at allreduce on rank 0"
}

@test "a traced run writes no CSV, and a bad file is refused with its place" {
    run -2 "$BUILD/bench_footprint" --explain e.json -o out.csv
    says "the recorder shifts the readings"
    run -2 inquire explain footprint -o out.csv
    says "must end in .json"
    printf '{\n"cases": ]' >bad.json
    run -2 ncclmem explain bad.json
    says "bad.json:2: not valid JSON"
    echo '{"verdict": "pass"}' >bad.json
    run -2 ncclmem explain bad.json
    says "bad.json: this is not from \`ncclmem explain --output\`"
    echo '{"ncclmem_explanation": 2}' >bad.json
    run -2 ncclmem explain bad.json
    says "format 2 is from a newer ncclmem"
    echo '{"ncclmem_explanation": 1, "cases": [{"bench": 3}]}' >bad.json
    run -2 ncclmem explain bad.json
    says "bad.json: cases[0]: Expected string"
}

@test "the driver's printf support stands apart from the kernels of a release that uses it" {
    run -0 inquire explain "${WHAT[@]}" --nccl 2.19.3,2.30.7
    has_row " 50.0 kernel code"
    has_row " 30.0 kernel code"
    has_row " 20.0 the driver's printf and assert support"
    has_row " 0.0 20.0 +20.0 +0.0 the driver's printf and assert support"
}

@test "ncclMemAlloc is the workload's only where the workload called it" {
    echo 'sweeps: [{workload: w, steps: [init, mem_alloc, window_register, window_deregister,
                                         register, deregister, suspend, resume]}]' >w.yaml
    run -0 inquire explain w.yaml --nccl 2.30.7
    has_row " 64.0 the workload's buffers"
    has_row " 4.0 symmetric windows"
    has_row " 2.0 buffer registration"
    has_row " 12.0 suspend and resume"
}

@test "a call is charged with its own memory, and not with another thread's meanwhile" {
    STANDIN_FAULT=overlap:ncclCommInitRank:0 run -0 inquire explain "${WHAT[@]}" --nccl 2.19.3
    has_row " 6.0 CUDA streams"
    says "1 allocation of 64 MiB (cuMemAlloc)"
}

@test "what a rank's figure gains while a communicator ends is not blamed on a call in there" {
    STANDIN_FAULT=overlap:ncclCommDestroy:0 run -0 inquire explain "${WHAT[@]}" --nccl 2.19.3
    has_row " 70.0 -640.0 unattributed"
    never_says "CUDA streams"
}

@test "with nowhere to record, it gives the steps' totals and says why" {
    TMPDIR=/proc run -0 inquire explain "${WHAT[@]}" --nccl 2.19.3
    has_row " 48.0 unattributed"
    says " 0.0% of the GPU memory"
    says "note: the recorder stopped or did not start"
}
