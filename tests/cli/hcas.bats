#!/usr/bin/env bats
# bench_ib_hca_sweep, on emulated HCAs and on described machines.

load ../support/common

sweep() { # RANKS FLAG...
    launch "$1" ib_hca_sweep --traffic single --nccl 2.30.7 --size 1K --large 64K -o out.csv "${@:2}"
}

@test "with no HCA it emulates 1, 2, 4 and 8, says so, and gives no bandwidth" {
    run -0 sweep 3
    has_row "2.30.7 1 emulated 1 2 on 100.0 20.0 640.0 640.0 -"
    has_row "2.30.7 8 emulated 8 16 on 240.0 160.0 640.0 640.0 -"
    says "from 1 to 8 HCAs, each costs 20.0 MiB of GPU memory"
    never_says "The fewest"
    equal "$(rows out.csv fabric,transport,bus_bytes_per_s)" "emulated-ib NET/IB -"
    equal "$(rows out.csv params,hcas | sed -n 2p)" \
        "comms=3 gpudirect=on hcas=2 large=65536 link_rate=200 size=1024 mlx5_0:1 mlx5_1:1"
}

@test "link rate and GPUDirect are axes of the emulation" {
    run -0 sweep 2 --hcas 16 --comms 1 --gpudirect on,off --link-rate 400 --log-dir logs
    equal "$(rows out.csv params,gpudirect)" "comms=1 gpudirect=on hcas=16 large=65536 link_rate=400 size=1024 on" \
        "comms=1 gpudirect=off hcas=16 large=65536 link_rate=400 size=1024 off"
    grep -q "has NCCLMEM_HCA_LINK_RATE=400" logs/run1-rank1.log
}

@test "every benchmark can use the emulation, whose own cost is not NCCL's" {
    NCCL_IB_HCA=real_0 NCCL_NET=Socket \
        run -0 launch 2 footprint --nccl 2.18.3 --large 1K --fabric emulated-ib,socket -o out.csv
    equal "$(rows out.csv fabric,channels,gpu_delta_bytes step=init)" "emulated-ib 16 146" "socket 2 62"
    equal "$(rows out.csv threads fabric=emulated-ib)" 2
}

@test "an explicit list is passed as it is, and its prefixes show" {
    run -0 sweep 2 --comms 1 --hca-list mlx5_1 --hca-list =mlx5_1,mlx5_2
    says "mlx5_1 emulated  7 (more)"
    equal "$(rows out.csv hcas | tail -n 1)" "mlx5_1:1 mlx5_2:1"
}

@test "the table says when NCCL used fewer than asked" {
    STANDIN_MOST_HCAS=2 run -0 sweep 2 --hcas 1,8
    says "8 emulated  2 (fewer)"
    says "from 1 to 2 HCAs"
}

@test "one node with HCAs uses the ib fabric, up to all of them" {
    on_machine eight-gpus
    STANDIN_GPUS=8 run -0 sweep 2 --comms 1
    equal "$(rows out.csv fabric,params,channels)" "ib comms=1 hcas=1 large=65536 size=1024 2" \
        "ib comms=1 hcas=2 large=65536 size=1024 4" "ib comms=1 hcas=4 large=65536 size=1024 8" \
        "ib comms=1 hcas=8 large=65536 size=1024 16" "ib comms=1 hcas=9 large=65536 size=1024 18"
    says "measure a twin of them here: \`ncclmem run bench_ib_hca_sweep --machine h100x8\`"
    equal "$(rows out.csv hcas channels=4)" "mlx5_0:1 mlx5_3:1"
    [[ $(rows out.csv bus_bytes_per_s step=bandwidth) != *-* ]]
    never_says "The fewest"
}

@test "ranks that share a GPU are not timed" {
    on_machine prefix-clash
    run -0 sweep 2 --hcas 1
    equal "$(rows out.csv fabric,hcas,bus_bytes_per_s)" "ib mlx5_1:1 -"
}

@test "each node picks its own adapters, and only a multi-node run gives advice" {
    use_two_nodes
    on_machine eight-gpus
    export RANK2_HWLOC_FSROOT=$BUILD/tests/port-down RANK3_HWLOC_FSROOT=$BUILD/tests/port-down
    export RANK2_HWLOC_XMLFILE=$RANK2_HWLOC_FSROOT/topology.xml
    run -0 sweep 4 --hcas 1,4
    equal "$(rows out.csv fabric,host,hcas | head -n 2)" "native node2 mlx5_0:1" "native node3 ib_b:1"
    says "1-4 (fewer)"
    says "The fewest that reach 95% of the best bandwidth"
}

@test "emulated HCAs cannot span nodes" {
    use_two_nodes
    run -2 sweep 4
    says_once "emulated HCAs reach only one"
    run -0 launch 4 comm_sweep --traffic single --nccl 2.19.3 --comms 1 --fabric socket,emulated-ib -o out.csv
    equal "$(rows out.csv fabric,status)" "socket ok" "emulated-ib skipped"
}

@test "a fall back to sockets fails the case, and says why" {
    run -4 sweep 2 --fabric ib
    says "NCCL fell back to sockets: $(hostname) has 0 usable HCAs"
    says "--fabric emulated-ib needs no HCA"
    equal "$(rows out.csv step,status | tail -n 1)" "allreduce failed"
    on_machine eight-gpus
    run -4 sweep 2 --hca-list mlx4_0
    says "has 9 usable HCAs. Check that NCCL_IB_HCA and --hca-list name one"
    RANK1_NCCL_IB_DISABLE=1 run -4 sweep 2 --hcas 2
    says "on rank 1: NCCL fell back to sockets"
    says "that libibverbs is installed"
}

@test "a case that bypasses the HCAs fails" {
    on_machine eight-gpus
    STANDIN_GPUS=2 run -4 sweep 2 --fabric native --hcas 2
    says "(transports: P2P/CUMEM); on one node, use --fabric ib"
}

@test "a list that matches no emulated HCA fails" {
    run -4 sweep 2 --hca-list =none
    says "No device found"
}

@test "sockets and a bare NCCL_IB_HCA are refused" {
    run -2 sweep 2 --fabric socket
    says "the socket fabric has no HCAs to sweep"
    run -2 sweep 2 --env NCCL_IB_HCA=mlx5_0
    says "use --hca-list"
}

@test "a missing emulation library is never replaced by the system's" {
    cp "$BUILD/bench_ib_hca_sweep" "$BUILD/ncclmem-worker" .
    BUILD=$PWD run -3 sweep 2
    says_once "libibverbs.so, which is missing"
}

@test "a site's NCCL_IB_HCA limits the choice, from the environment or from nccl.conf" {
    on_machine eight-gpus
    STANDIN_GPUS=8 NCCL_IB_HCA=^mlx5_0,mlx5_1 run -0 sweep 2 --comms 1
    equal "$(rows out.csv hcas | tail -n 1)" "mlx5_3:1 mlx5_4:1 mlx5_5:1 mlx5_6:1 mlx5_9:1"
    echo NCCL_IB_HCA==mlx5_9 >nccl.conf
    STANDIN_GPUS=8 NCCL_CONF_FILE=$PWD/nccl.conf run -0 sweep 2 --comms 1
    equal "$(rows out.csv hcas)" "mlx5_9:1"
}

@test "NVLink between nodes is turned off for a case that is about HCAs" {
    use_two_nodes
    on_machine eight-gpus
    run -0 sweep 4 --hcas 1 --comms 1 --log-dir logs
    equal "$(rows out.csv fabric)" native
    grep -q "has NCCL_MNNVL_ENABLE=0" logs/run1-rank0.log
}
