#!/usr/bin/env bats
# What each benchmark measures, against the stand-in NCCL's known costs.

load ../support/common

@test "footprint: every step is charged what it costs, and the set-up is not" {
    run -0 launch 2 footprint --nccl 2.18.3 --large 1M -o out.csv
    equal "$(rows out.csv step,gpu_delta_bytes,gpu_held_bytes)" \
        "context 300 0" "buffers 4 0" "init 62 62" "allreduce 38 100" "allreduce_large 0 100" \
        "allgather 0 100" "allgather_large 0 100" "reducescatter 0 100" \
        "reducescatter_large 0 100" "broadcast 0 100" "broadcast_large 0 100" "alltoall 0 100" \
        "alltoall_large 0 100" "destroy -20 80"
    has_row "2.18.3 300.0 62.0 38 + 0 0 + 0 0 + 0 0 + 0 0 + 0 100.0 80.0 640.0"
    says "Transports: NET/Socket."
}

@test "footprint: collectives are right with an odd number of ranks and of bytes" {
    run -0 launch 3 footprint --nccl 2.18.3 --ranks 3 --small 5 --large 1001 -o out.csv
    equal "$(rows out.csv status,ranks)" "ok 3"
}

@test "footprint: one collective can be measured alone" {
    run -0 launch 2 footprint --nccl 2.18.3 --collective broadcast --large 1M -o out.csv
    equal "$(rows out.csv params)" "collective=broadcast large=1048576 small=1024"
    has_row "2.18.3 300.0 62.0 - - - 38 + 0 - 100.0 80.0 640.0"
}

@test "comm_sweep: tells the first communicator from each further one, however it is made" {
    run -0 launch 2 comm_sweep --nccl 2.18.3 --comms 3 --size 1K --create init,split,split-shared
    has_row "2.18.3 create=init 62.0 38.0 12.0 8.0 640.0 140.0 80.0"
    has_row "2.18.3 create=split 62.0 38.0 12.0 8.0 640.0 140.0 80.0"
    has_row "2.18.3 create=split-shared 62.0 38.0 2.0 0.0 640.0 104.0 80.0"
}

@test "comm_sweep: one communicator has no further ones" {
    run -0 launch 2 comm_sweep --traffic single --nccl 2.18.3 --comms 1
    has_row "2.18.3 62.0 38.0 - - - 100.0 80.0"
}

@test "comm_sweep: a release with no split skips it, and that alone is no success" {
    run -0 launch 2 comm_sweep --traffic single --nccl 2.17.1,2.18.3 --comms 2 --create split -o out.csv
    equal "$(rows out.csv step,index,status label=2.17.1 | tail -n 4)" \
        "split 1 skipped" "allreduce 1 skipped" "destroy 1 skipped" "destroy 2 ok"
    says "this NCCL has no ncclCommSplit"
    run -4 launch 2 comm_sweep --traffic single --nccl 2.17.1 --comms 2 --create split
    says "every case was skipped"
}

@test "graph_sweep: one launch sweeps releases and a setting, and the gate blames capture" {
    run -0 launch 2 graph_sweep --compute off --nccl 2.18.3,2.19.3 --env NCCL_CUMEM_ENABLE \
        --env NCCL_CUMEM_ENABLE=0 -o graphs.csv
    says "2.19.3  (default)            130.0  3900.0"
    says "2.19.3  NCCL_CUMEM_ENABLE=0    2.0    60.0"
    equal "$(rows graphs.csv params,env)" "graphs=30 ops=64 -" "graphs=30 ops=64 NCCL_CUMEM_ENABLE=0"
    run -1 ncclmem compare --from 2.18.3 --to 2.19.3 graphs.csv
    equal "${lines[2]}" "  capture: +128.0 MiB per graph, 3840 MiB over 30, all ranks"
}

@test "graph_sweep: every parameter takes a list" {
    run -0 launch 2 graph_sweep --compute off --nccl 2.19.3 --graphs 1,2 --ops 3 --ops 5 \
        --collective allreduce,alltoall --size 4K,4096 -o out.csv
    equal "$(rows out.csv params,gpu_delta_bytes step=capture)" \
        "graphs=1 ops=3 6" "graphs=1 ops=5 10" "graphs=2 ops=3 6" "graphs=2 ops=5 10" \
        "collective=alltoall graphs=1 ops=3 6" "collective=alltoall graphs=1 ops=5 10" \
        "collective=alltoall graphs=2 ops=3 6" "collective=alltoall graphs=2 ops=5 10"
}

@test "two runs compare clean, and a leak on one rank or on the host does not" {
    export STANDIN_GPUS=3
    run -0 launch 3 comm_sweep --traffic single --nccl 2.18.3 --comms 3 --repeat 2 -o first.csv
    equal "$(rows first.csv repeat)" 0 1
    run -0 launch 3 comm_sweep --traffic single --nccl 2.18.3 --comms 3 -o second.csv
    run -0 ncclmem compare first.csv second.csv

    STANDIN_FAULT=leak:ncclAllReduce:1 run -0 launch 3 comm_sweep --traffic single --nccl 2.18.3 --comms 3 -o gpu.csv
    run -1 ncclmem compare first.csv gpu.csv
    says "allreduce: +10.0 MiB per communicator, 30 MiB over 3, rank 1"

    STANDIN_FAULT=host-leak:ncclCommDestroy:2:3 run -0 launch 3 comm_sweep --traffic single --nccl 2.18.3 --comms 3 \
        -o host.csv
    run -1 ncclmem compare first.csv host.csv
    says "host memory held after destroy 3"
    says "pinned host memory held after destroy 3"
    says "descriptors held after destroy 3"
}
