#!/usr/bin/env bats
# The twin, on the stand-in driver. Its costs are those of tests/standins/nccl_machine.c.

load ../support/common

DUMP=$BATS_TEST_DIRNAME/../fuzz/corpus/machine/bridged.xml

comms() { # RANKS FLAG...
    launch "$1" comm_sweep --traffic single --nccl 2.30.7 --comms 1 --size 1K -o out.csv "${@:2}"
}

titles() { # BENCHMARK FLAG...
    "$BUILD/bench_$1" --dry-run "${@:2}" | sed -n 's/^\[[0-9/]*\] [^ ]* //p'
}

nvls_node() {
    printf 'gpus: 3\nsm: 90\nnvlink: switch\nlinks: 18\ngpus_per_switch: 1\nhcas: 3\n' >node.yaml
}

@test "a twin has a rank for each GPU, each of which is shown its own" {
    run -0 launch 4 comm_sweep --traffic single --nccl 2.18.3,2.19.3 --machine h100x4 --comms 2 --size 1K -o out.csv \
        --log-dir logs
    has_row "2.19.3 86.0 38.0 36.0 8.0 640.0 168.0 80.0"
    says "Simulated topology, real NCCL allocations"
    says "Time, SHARP and multi-node NVLink are not modelled"
    never_says "not checked"
    never_says "generation"
    never_says "--machine h100x8"
    equal "$(rows out.csv fabric,ranks,nodes,params,transport,reading,modelled)" \
        "twin 4 1 comms=2 create=init machine=h100x4 nodes=1 size=1024 P2P/CUMEM process -"
    grep -q "is GPU 3 of 4, sm 9.0" logs/run1-rank3.log
    grep -q "is GPU 0 of 4" logs/run2-rank0.log
}

@test "no kernel of NCCL's reaches the driver while pretend multicast memory is mapped" {
    nvls_node
    cat >m.yaml <<END
machine: node.yaml
nccl: [2.18.3, 2.30.7]
env: {NCCL_NVLS_ENABLE: [null, 0]}
sweeps:
  - workload: every_launch
    steps: [init, {allreduce: {size: 1K}}, {alltoall: {size: 1K}},
            {capture: {steps: [{allreduce: {size: 1K}}]}}, launch, graph_destroy, destroy]
END
    run -0 launch 3 matrix m.yaml -o out.csv --log-dir logs
    says "Where NVLS is on, or by parts, a kernel that does nothing ran in the place of each of NCCL's"
    equal "$(grep -l "has multicast memory mapped" logs/* | xargs)" "$(echo logs/run{1,2}-rank{0,1,2}.log)"
    equal "$(grep -l "driver: cuLaunch" logs/* | xargs)" "$(echo logs/run{3,4}-rank{0,1,2}.log)"
    run -1 grep "driver: cuMulticast" logs/*
    # NCCL's real memory still goes to the driver, and the stack costs the same either way.
    equal "$(grep -c "driver: cuMemMap" logs/run1-rank0.log)" 1
    equal "$(rows out.csv transport,modelled,gpu_delta_bytes step=init)" \
        "NVLS P2P/CUMEM idle-kernels 118" "P2P/CUMEM - 86"
    equal "$(rows out.csv gpu_delta_bytes step=allreduce)" 38
}

@test "a graph costs the same with NVLS as without" {
    run -0 launch 3 graph_sweep --machine h100x8 --ranks 3 --nccl 2.19.3,2.30.7 --graphs 2 --ops 8 \
        --compute on --size 1K --env NCCL_NVLS_ENABLE --env NCCL_NVLS_ENABLE=0 -o out.csv
    equal "$(rows out.csv label,modelled,gpu_delta_bytes step=capture | sort)" \
        "2.19.3 - 20" "2.19.3 idle-kernels 20" "2.30.7 - 4" "2.30.7 idle-kernels 4"
    never_says "lack those kernels"
}

@test "any other way to launch is refused with NVLS, and multicast is refused without" {
    STANDIN_ASTRAY=cooperative run -4 comms 2 --machine h100x8 --ranks 2 --log-dir logs
    says "failed at allreduce 1"
    run -1 grep "driver: cuLaunch" logs/*
    STANDIN_ASTRAY=nvls run -4 comms 2 --machine h100x8 --ranks 2 --env NCCL_NVLS_ENABLE=0 --log-dir logs
    says "stand-in has no multicast"
    run -1 grep "driver: cuMulticast" logs/*
}

@test "results are checked wherever NVLS is not set up" {
    echo NCCL_NVLS_ENABLE=0 >nccl.conf
    export STANDIN_FAULT=wrong:result:1
    run -4 launch 2 comm_sweep --traffic single --nccl 2.19.3,2.30.7 --comms 1 --size 1K --machine h100x8 --ranks 2 -o out.csv
    equal "$(rows out.csv label,status step=allreduce rank=1 | sort)" "2.19.3 failed" "2.30.7 ok"
    NCCL_NVLS_ENABLE=0 run -4 comms 2 --machine h100x8 --ranks 2
    says "wrong result"
    NCCL_CONF_FILE=$PWD/nccl.conf STANDIN_ASTRAY=no-nvls run -4 comms 2 --machine h100x8 --ranks 2
    says "wrong result"
}

@test "a case fails when NCCL does not use what the description implies" {
    astray() { # WAY FAULT RANKS FLAG...
        STANDIN_ASTRAY=$1 run -4 comms "${@:3}"
        says "NCCL $2"
    }
    nvls_node
    astray shm "went round NVLink" 2 --machine h100x4 --ranks 2
    says "this is no twin of h100x4"
    astray shm "used no P2P" 2 --machine pcie8 --ranks 2
    astray p2p "used P2P, which it does not have" 2 --machine pcie2
    astray no-nvls "set up no NVLS" 2 --machine h100x8 --ranks 2
    astray sockets "used a network in one node" 2 --machine pcie2
    astray sockets "fell back to sockets" 2 --machine pcie2 --nodes 2 --ranks 2
    astray no-gpudirect "used no GPUDirect" 6 --machine node.yaml --nodes 2 --hcas 1
    astray no-nvls "set up no NVLS" 6 --machine node.yaml --nodes 2 --hcas 1
    echo "{gpus: 2, sm: 89, gpus_per_switch: 2, hcas: 1}" >pcie.yaml
    astray no-gpudirect "used no GPUDirect" 4 --machine pcie.yaml --nodes 2
    STANDIN_ASTRAY=no-gpudirect-on-gpu-1 run -4 comms 6 --machine node.yaml --nodes 2
    says "NCCL used no GPUDirect on some rank"
    STANDIN_MOST_HCAS=0 astray "" "used no HCA" 2 --machine pcie2 --nodes 2 --ranks 2 \
        --env NCCL_MIN_NCHANNELS=2
    run -0 comms 2 --machine h100x4,pcie2 --ranks 2 --env NCCL_P2P_DISABLE=1
    equal "$(rows out.csv transport)" SHM
    says "The GPU generation of pcie2, sm 89, is what NCCL was told"
}

@test "a group of some ranks is held to the description too" {
    echo "sweeps: [{workload: w, steps: [{init: {groups: 2}}, {allreduce: {size: 1K}}]}]" >m.yaml
    pairs=(launch 4 matrix m.yaml --nccl 2.30.7 --ranks 4)
    run -0 "${pairs[@]}" --machine h100x8,pcie8
    STANDIN_ASTRAY=no-nvls run -4 "${pairs[@]}" --machine h100x8
    says "set up no NVLS"
    STANDIN_ASTRAY=shm run -4 "${pairs[@]}" --machine pcie8
    says "used no P2P"
}

@test "one node has its HCAs where they can beat the way through the host" {
    run -0 comms 2 --machine h100x4,pcie8 --ranks 2 --log-dir logs
    equal "$(grep -l "Using network IB" logs/*-rank0.log)" logs/run2-rank0.log
}

@test "NCCL is told the described GPU where the real one can run its kernels that way" {
    echo "{gpus: 2, sm: 70}" >old.yaml
    echo "{gpus: 2, sm: 120}" >new.yaml
    run -0 comms 2 --machine b200x8,a100x8,old.yaml,new.yaml --ranks 2 --log-dir logs
    equal "$(grep -ho "driver says sm .*" logs/run?-rank0.log | cut -d' ' -f4)" 10.0 8.0 9.0 9.0
    says "of b200x8, sm 100, is what NCCL was told, but kernel code and stack are those of the real GPU"
    says "sm 70, is not modelled"
}

@test "a machine's settings reach NCCL, unless the user has others" {
    run -0 comms 2 --machine aws-p5 --ranks 2 --env NCCL_BUFFSIZE --env NCCL_BUFFSIZE=1 --log-dir logs
    equal "$(grep -ho "has NCCL_BUFFSIZE.*" logs/run?-rank0.log)" "has NCCL_BUFFSIZE=1"
    run -0 comms 2 --machine aws-p5 --ranks 2 --log-dir logs
    grep -q "has NCCL_BUFFSIZE=8388608" logs/run1-rank0.log
    echo "{gpus: 2, sm: 90, nvlink: switch, links: 18, env: {NCCL_NVLS_ENABLE: 0}}" >site.yaml
    run -0 comms 2 --machine site.yaml
    equal "$(rows out.csv transport,modelled)" "P2P/CUMEM -"
}

@test "two ranks have NVLS only from 2.28.7" {
    install_nccl 2.28.3 "$NCCLMEM_CACHE/cu12/2.28.3/nvidia/nccl/lib"
    run -0 comms 2 --machine h100x8 --ranks 2 --nccl 2.28.3
    equal "$(rows out.csv label,modelled | sort)" "2.28.3 -" "2.30.7 idle-kernels"
}

@test "the HCA sweep has two nodes, spreads its counts, and gives no bandwidth" {
    run -0 launch 4 ib_hca_sweep --traffic single --nccl 2.30.7 --machine h100x8 --ranks 4 --comms 1 --size 1K \
        --hcas 1,2,8 -o out.csv --log-dir logs
    has_row "2.30.7 2 modelled 2 4 on 176.0 - 640.0 - -"
    says "from 1 to 8 HCAs, each costs 20.0 MiB of GPU memory"
    says "That is a mean"
    says "each destroy was an abort"
    equal "$(rows out.csv hcas channels=4)" "mlx5_0:1 mlx5_4:1"
    equal "$(rows out.csv nodes,modelled,bus_bytes_per_s)" "1 idle-kernels abort -"
    equal "$(grep -ho "NCCL_HOSTID=.*\|is GPU [0-9]" logs/run1-rank{1,2}.log | xargs)" \
        "NCCL_HOSTID=ncclmem-node-0 is GPU 1 NCCL_HOSTID=ncclmem-node-1 is GPU 0"
    STANDIN_FAULT=fail:ncclCommAbort:0 run -4 comms 4 --machine h100x8 --ranks 4 --nodes 1,2
    equal "$(rows out.csv status step=destroy rank=0)" ok failed
}

@test "what needs kernels to run is skipped with NVLS, as is a release before 2.18" {
    run -4 launch 4 leak --nccl 2.30.7 --machine h100x8 --ranks 4 --nodes 2 --pattern calls
    says "would look like a leak; add --env NCCL_NVLS_ENABLE=0"
    run -4 launch 3 leak --nccl 2.17.1,2.19.3 --machine h100x8 --ranks 3 --pattern calls --calls 500
    says "the twin needs NCCL 2.18 or later"
    says "before 2.22 this many calls would wait for one"

    install_nccl 2.24.3 "$NCCLMEM_CACHE/cu12/2.24.3/nvidia/nccl/lib"
    cat >m.yaml <<END
sweeps:
  - workload: long_groups
    nccl: 2.24.3
    steps: [init, {repeat: {times: 125, steps: [{group: {steps: [{allreduce: {size: 1K, calls: 64}}]}}]}}]
  - workload: copy_engines
    nccl: 2.30.7
    params: {policy: [1, 2]}
    steps: [{init: {config: {cta_policy: \$policy}}}, {mem_alloc: {size: 8M}}, window_register]
END
    run launch 3 matrix m.yaml --machine h100x8 --ranks 3 -o out.csv
    says "before 2.27 this many calls in long groups"
    says "this CTA policy has copy engines write to multicast memory"
    equal "$(rows out.csv status step=context)" skipped ok
    equal "$(rows out.csv params status=ok)" "machine=h100x8 nodes=1 policy=1"
    NCCL_CTA_POLICY=ZERO run -4 launch 3 matrix m.yaml --machine h100x8 --ranks 3 --only policy=1
    says "this CTA policy"
}

@test "a twin is refused when it cannot fit, or has too few ranks" {
    run -2 comms 2 --machine pcie4,h100x8 --nodes 1,2
    says "the twin needs 16 ranks but the job has 2; launch it with \`mpirun --oversubscribe -np 16\`"
    STANDIN_GPU_MIB=20000 run -3 comms 2 --machine h100x8 --nodes 4
    says "32 ranks on 4 x h100x8 cannot fit"
    says "at most 19 can run. Even by parts it needs 32"
    # They could start, at 1 GiB each.
    STANDIN_GPU_MIB=10000 run -3 comms 2 --machine h100x8 --parts off
    says "each needs 1504 MiB or more with NCCL's own, and at most 6 can run. \`--parts on\` measures it"
    [ ! -e out.csv ]
    STANDIN_FAULT=oom:ncclCommInitRank:1 run -4 comms 2 --machine pcie2
    says "a twin's ranks share one GPU, so try --parts on"
}

@test "its ranks take one GPU of several, and a long case says where it is" {
    STANDIN_GPUS=2 STANDIN_FAULT=hang:ncclAllReduce:1 run -4 comms 2 --machine pcie2 --timeout 6 \
        --log-dir logs
    says_once "after 5 s, at step 4 of 5: allreduce 1"
    equal "$(grep -ho "on GPU [0-9]" logs/* | xargs)" "on GPU 0 on GPU 0"
}

@test "a case fails when the binder is not loaded" {
    cp -r "$BUILD"/{bench_comm_sweep,machines} .
    mkdir -p preload/twin
    cp "$BUILD/preload/twin/libgpumem-twin.so" preload/twin
    printf '#!/bin/sh\nexec env -u LD_AUDIT %s\n' "$BUILD/ncclmem-worker" >ncclmem-worker
    chmod +x ncclmem-worker
    BUILD=$PWD run -4 comms 2 --machine pcie2
    says "the twin did not reach NCCL"
}

@test "machines and nodes are axes, which take the place of a fabric" {
    equal "$(titles ib_hca_sweep --machine h100x4)" \
        "ib_hca_sweep comms=3 hcas="{1,2,4}" machine=h100x4 nodes=2 traffic=mixed, 8 ranks, twin"
    equal "$(titles comm_sweep --traffic single --machine h100x8 --ranks 2,16 | grep -o "machine.*")" \
        "machine=h100x8 nodes=1, 2 ranks, twin" "machine=h100x8 nodes=2, 16 ranks, twin"
    mkdir folder
    cp "$DUMP" folder/a.xml
    cat >folder/m.yaml <<END
fabric: socket
sweeps:
  - {workload: w, steps: [init]}
  - workload: own
    machine: [a.xml, pcie2]
    nodes: [1, 2]
    steps: [init]
    exclude: [{machine: a.xml, nodes: 1}, {machine: pcie2, nodes: 2}]
END
    equal "$(titles matrix folder/m.yaml | sed 's/@[0-9a-f]\{8\}/@DIGEST/')" "w, socket" \
        "own machine=a.xml@DIGEST nodes=2, 8 ranks, twin" "own machine=pcie2 nodes=1, 2 ranks, twin"
    equal "$(titles matrix folder/m.yaml --machine pcie4 --only w)" "w machine=pcie4 nodes=1, 4 ranks, twin"
    equal "$(titles matrix folder/m.yaml --fabric native --only own | sort -u)" "own, native"
}

@test "a twin that makes no sense is refused" {
    refused() { # MESSAGE BENCHMARK FLAG...
        run -2 "$BUILD/bench_$2" --dry-run "${@:3}"
        says "$1"
    }
    echo "{gpus: 2, sm: 90}" >alone.yaml
    echo "sweeps: [{workload: w, params: {nodes: 1K}, steps: [{alloc: {size: \$nodes}}]}]" >m.yaml
    refused "the twin needs --machine: a file, or one of a100x8, aws-p5, b200x8, h100x4," footprint --fabric twin
    refused "h100x8" footprint --machine h100x9
    refused "cannot read none.xml" footprint --machine none.xml
    refused "--machine needs --fabric twin" footprint --machine pcie2 --fabric socket
    refused "--nodes counts a twin's" footprint --nodes 2
    refused "16 ranks are more than the 8 GPUs" footprint --machine h100x8 --nodes 1 --ranks 16
    refused "3 ranks do not divide evenly" footprint --machine pcie2 --ranks 3
    refused "a twin has at most 2048" footprint --machine pcie2 --ranks 8192
    refused "alone.yaml has 0 HCAs" footprint --machine alone.yaml --nodes 2
    refused "--hcas 8: h100x4 has only 4" ib_hca_sweep --machine h100x4 --hcas 8
    refused "one node uses no HCA" ib_hca_sweep --machine h100x4 --nodes 1,2
    refused "--link-rate needs --fabric emulated-ib" footprint --machine h100x4 --link-rate 400
    refused "NVSHMEM is measured on the native fabric only" nvshmem --machine h100x4
    refused "on a twin, 'nodes' cannot be the name of a parameter" matrix m.yaml --machine pcie2
    run -0 "$BUILD/bench_matrix" --dry-run m.yaml
}

@test "ncclmem run starts as many ranks as the twin needs" {
    echo "sweeps: [{workload: w, steps: [init, {allreduce: {size: 1K}}]}]" >m.yaml
    unset "${!HWLOC_@}"
    run -0 ncclmem run --offline m.yaml --nccl 2.30.7 --machine "$DUMP" -o out.csv
    says "mpirun -np 4 "
    equal "$(rows out.csv ranks,transport)" "4 P2P/CUMEM"
}

@test "the gate holds a twin against real nodes only when it is told to, and says what was modelled" {
    run -0 comms 2 --machine h100x8 --ranks 2
    mv out.csv twin.csv
    STANDIN_GPUS=2 run -0 comms 2
    never_says "modelled"
    mv out.csv real.csv
    run -1 ncclmem compare real.csv twin.csv
    says "in the baseline, but missing now"
    for format in text markdown junit json; do
        run -1 ncclmem compare --ignore fabric --format "$format" real.csv twin.csv
        says "init: +56.0 MiB"
        says "fabric: native -"
        says "results were not checked"
    done
    run -0 ncclmem compare --ignore fabric,transport twin.csv real.csv
    says "Simulated topology"
    run -1 ncclmem compare --ignore fabric,transport --fail-on-stale twin.csv real.csv
    run -0 ncclmem report twin.csv -o page.html
    grep -q "results were not checked" page.html
    run -0 comms 2 --machine h100x4,pcie2 --ranks 2
    run -2 ncclmem compare --ignore fabric out.csv real.csv
    says "--ignore fabric cannot tell"
}

@test "explain, tune and bisect work on a twin, and say that it is one" {
    use_launcher 3
    what=(bench_comm_sweep --traffic single --machine h100x8 --ranks 3 --comms 1 --size 1K)
    run -0 inquire explain -o x.json "${what[@]}" --nccl 2.19.3
    says "100.0% of the GPU memory that moved has a cause"
    says "nvlsAllocateMem"
    run -0 ncclmem explain x.json
    says "results were not checked"
    run -0 inquire tune "${what[@]}" --nccl 2.30.7
    says "export NCCL_NVLS_ENABLE=0"
    says "Simulated topology"
    run -1 inquire bisect --builds 2.18.3,2.19.3 --report bug.md bench_graph_sweep --graphs 2 --ops 4 \
        --size 1K --machine h100x8 --ranks 3
    grep -q "results were not checked" bug.md
}

@test "a table of ranks that are each a node says what a twin would add" {
    run -0 comms 2
    says_once "--machine h100x8 measures those here"
}

@test "a real GPU's reruns of a twin pass the gate, and its chart is the manual's" {
    recorded=$BATS_TEST_DIRNAME/../../results/h200/twin
    for rerun in "$recorded"/reruns/{01..10}.csv; do
        ncclmem compare --fail-on-stale "$recorded/reruns/00.csv" "$rerun"
    done
    cp "$recorded/releases.csv" releases.csv
    run -1 ncclmem bisect --offline --all --good 2.18 --bad 2.32 --metric gpu --results releases.csv \
        bench_comm_sweep --traffic single --machine h100x8 --comms 2
    says "GPU memory at init goes from 5254 MiB to 7340 MiB"
    ncclmem report "$recorded/releases-mixed.csv.xz" --svg charts
    cmp charts/releases-comm_sweep-comms-*.svg "$BATS_TEST_DIRNAME/../../docs/twin-releases.svg"
}

@test "on a real GPU, graphs cost the same with NVLS as without, and 16 nodes ran" {
    recorded=$BATS_TEST_DIRNAME/../../results/h200/twin
    run -0 ncclmem show "$recorded/graphs.csv"
    equal "$(awk '/^2\./ { print $1, $4 }' <<<"$output" | sort | uniq -c | xargs)" "2 2.19.3 1354.0 2 2.28.9 78.0"
    equal "$(rows "$recorded/16-nodes.csv" ranks,status)" "16 ok"
}
