#!/usr/bin/env bats
# The four kinds of reading, each with the right figures or none.

load ../support/common

measure() { # [EXIT_CODE]
    run "-${1:-0}" launch 2 footprint --nccl 2.18.3 --collective allreduce --large 1K -o out.csv
}

reads() { # KIND
    equal "$(rows out.csv step,reading,gpu_delta_bytes | sed 1,2d)" \
        "init $1 62" "allreduce $1 38" "allreduce_large $1 0" "destroy $1 -20"
}

@test "device: a rank that has its GPU to itself" {
    STANDIN_GPUS=2 measure
    reads device
    never_says "to confirm"
    equal "$(rows out.csv gpu_device_bytes,gpu_process_bytes step=init)" "366 366"
}

@test "device: with no NVML, a second run confirms it, and the context is unknown" {
    STANDIN_GPUS=2 STANDIN_NVML=absent measure
    reads device
    says "run 2 times to confirm"
    equal "$(rows out.csv gpu_delta_bytes,gpu_process_bytes step=context)" "- -"
}

@test "process: ranks that share a GPU" {
    STANDIN_FAULT=leak:ncclCommDestroy:1 measure
    equal "$(rows out.csv rank,reading,gpu_delta_bytes step=destroy)" "0 process -20" "1 process -10"
}

@test "process: a restless neighbour does not move it" {
    STANDIN_GPUS=2 STANDIN_NEIGHBOUR=restless measure
    reads process
}

@test "process: in a container, where our own PID is another's in NVML" {
    STANDIN_NVML=container STANDIN_NEIGHBOUR=restless STANDIN_FAULT=leak:ncclCommDestroy:1 measure
    equal "$(rows out.csv rank,reading,gpu_held_bytes step=destroy)" "0 process 80" "1 process 90"
}

@test "process: a neighbour that NVML does not list is noticed all the same" {
    STANDIN_GPUS=2 STANDIN_NVML=hides-neighbour STANDIN_NEIGHBOUR=restless measure
    reads process
}

@test "divided: a shared GPU where NVML cannot tell the ranks apart" {
    for kind in absent no-figures zero-pids mps late-mps; do
        STANDIN_NVML=$kind measure
        reads divided
    done
}

@test "a neighbour that moves once costs a retry, not a figure" {
    STANDIN_NVML=absent STANDIN_NEIGHBOUR=once measure
    reads divided
    says "run 3 times to confirm"
}

@test "disturbed: a restless neighbour and no NVML give no figures and no verdict" {
    STANDIN_GPUS=2 STANDIN_NVML=absent STANDIN_NEIGHBOUR=restless measure 4
    says "s): disturbed"
    equal "$(rows out.csv reading step=init)" disturbed
    has_row "2.18.3 - - - - - - - - - -"
    says "disturbed: something else is using the GPU"
    run -2 ncclmem compare out.csv out.csv
}

@test "disturbed: an MPS server's entry is not taken for a lone rank's own" {
    STANDIN_GPUS=2 STANDIN_NVML=mps STANDIN_NEIGHBOUR=restless measure 4
    equal "$(rows out.csv reading step=init)" disturbed
}

@test "a neighbour that creeps by one granule a step does not add up" {
    STANDIN_GPUS=1 STANDIN_NVML=hides-neighbour STANDIN_NEIGHBOUR=creeping \
        run -0 launch 1 graph_sweep --compute off --ranks 1 --nccl 2.18.3 --ops 1 -o out.csv
    equal "$(rows out.csv gpu_held_bytes step=capture)" 100
}
