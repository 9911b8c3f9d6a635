#!/usr/bin/env bats
# Two hosts, under mpirun and under Slurm. ci/test-cluster runs this inside tests/cluster/cluster.

load ../support/common

SRUN='srun --mpi=pmix --nodes 2 --ntasks-per-node 2'

setup() {
    [ -n "${CLUSTER:-}" ] || skip "run ci/test-cluster"
    common_setup
    unset "${!HWLOC_@}"
    install_nccl 2.18.3 system
    install_nccl 2.19.3 cache/cu12/2.19.3/nvidia/nccl/lib
    export SLURM_CONF=$CLUSTER/slurm.conf LD_LIBRARY_PATH=$PWD/system:$STANDINS
    export OMPI_MCA_btl=self,vader,tcp STANDIN_FAULT=
    export MPIRUN_FLAGS="--bind-to none --host node1:2,node2:2 -x LD_LIBRARY_PATH -x NCCLMEM_CACHE \
        -x STANDIN_DIR -x STANDIN_FAULT"
    echo 'sweeps: [{bench: graph_sweep, params: {graphs: 2}}]' >m.yaml
}

teardown() {
    [ -z "${CLUSTER:-}" ] || scancel --user root
}

on_node() {
    "$BATS_TEST_DIRNAME/../cluster/on-node" "$@"
}

tcp_segments() { # NODE
    on_node "$1" cat /proc/net/snmp | awk '/^Tcp: [0-9]/ { print $11 }'
}

@test "mpirun: ranks land on both hosts, and meet over TCP" {
    before=$(tcp_segments node2)
    run -0 launch 4 graph_sweep --graphs 30 --ops 1 --ranks 2,4 -o out.csv
    equal "$(rows out.csv rank,host,nodes,fabric ranks=2)" "0 node1 2 native" "1 node2 2 native"
    equal "$(rows out.csv host,fabric,reading ranks=4 step=init)" "node1 socket process" \
        "node2 socket process"
    # At least one for each meeting, which is far more than starting the job takes.
    [ $(($(tcp_segments node2) - before)) -gt 120 ]
}

@test "mpirun: a crash or a hang on the far host costs one case" {
    STANDIN_FAULT=crash:ncclAllReduce:2:9 run -4 launch 4 graph_sweep --compute off --graphs 1 --ops 64,1 -o out.csv
    equal "$(rows out.csv host,params status=crashed)" "node2 graphs=1 ops=64"
    equal "$(rows out.csv status "params=graphs=1 ops=1")" ok
    STANDIN_FAULT=hang:ncclAllReduce:2 run -4 launch 4 graph_sweep --graphs 1 --timeout 2
    says "no answer in 2 s"
    no_workers
}

@test "mpirun: a host that lacks the release is named" {
    on_node node2 mount -t tmpfs empty "$NCCLMEM_CACHE"
    run -3 launch 4 graph_sweep --nccl 2.19.3
    on_node node2 umount "$NCCLMEM_CACHE"
    says_once "rank 2 on node2: NCCL 2.19.3 is not in the cache"
}

@test "mpirun: emulated HCAs join no two hosts, and say so" {
    run -2 launch 4 ib_hca_sweep --fabric emulated-ib --hcas 1
    says_once "one node"
}

@test "mpirun inside an allocation takes its hosts from Slurm" {
    unset OMPI_MCA_plm_rsh_agent
    run -0 sbatch --wait --nodes 2 --ntasks-per-node 1 \
        --wrap "'$BUILD/ncclmem' run m.yaml -o out.csv --launcher 'mpirun --bind-to none' --ranks 2"
    equal "$(rows out.csv host,nodes)" "node1 2" "node2 2"
}

@test "srun: ncclmem run measures on both hosts" {
    run -0 ncclmem run m.yaml --launcher "$SRUN" --nccl system,2.19.3 -o out.csv
    equal "$(rows out.csv host,ranks,nodes,fabric)" "node1 2 2 native" "node2 2 2 native"
    run -1 ncclmem compare --from 2.18.3 --to 2.19.3 out.csv
}

@test "srun: tasks that are each shown one GPU use them all" {
    STANDIN_GPUS=8 run -0 ncclmem run m.yaml --launcher "$SRUN --gpus-per-task 1" -o out.csv
    equal "$(rows out.csv ranks,nodes,fabric,reading step=init)" "4 2 native device"
    says "use --gpus-per-node"
}

@test "srun: the tasks of both hosts are recorded into one folder" {
    $SRUN "$BUILD/ncclmem" record -o run -- "$STANDINS/linked-job"
    run -0 ncclmem show run --format json
    equal "$(grep -o 'node[12]' <<<"$output" | sort | uniq -c | xargs)" "2 node1 2 node2"
    # shellcheck disable=SC2086 # it is several words
    run -2 $SRUN "$BUILD/ncclmem" record -o run -- true
    says "run holds a recording"
}

@test "srun: exit codes come through" {
    STANDIN_FAULT=crash:ncclAllReduce:2 run -4 ncclmem run m.yaml --launcher "$SRUN"
    STANDIN_GPUS=0 run -3 ncclmem run m.yaml --launcher "$SRUN"
    says_once "no GPU is visible"
    echo 'sweeps: [{bench: leak, nccl: 2.19.3, params: {pattern: capture, cycles: 8}}]' >m.yaml
    run -1 ncclmem run m.yaml --launcher "$SRUN"
    says "GROWS"
}

@test "srun: with no PMIx nothing is measured, and that is no regression" {
    for plugin in none pmi2; do
        run -3 ncclmem run m.yaml --launcher "srun --mpi=$plugin --nodes 2" -o out.csv
        [ ! -e out.csv ]
    done
}

@test "srun: the doctor examines the nodes, and knows what a job without PMIx needs" {
    run -0 ncclmem doctor --offline --launcher "$SRUN"
    says "4 tasks on 2 nodes joined one job"
    says "emulated HCAs reach only one"
    has_row "ncclmem can measure here, with --fabric native,socket."
    run -3 ncclmem doctor --offline --launcher "srun --mpi=none --nodes 2"
    says "srun --mpi=pmix"
    run -3 ncclmem doctor --offline --launcher "srun --mpi=pmix"
    says "the MPI job has one rank"
}

@test "srun: a doctor that waits in the queue gives up, and leaves the queue" {
    sbatch --nodes 2 --exclusive --wrap 'sleep 600'
    run -3 ncclmem doctor --offline --launcher "$SRUN" --timeout 3
    says "queued and waiting for resources"
    equal "$(squeue --noheader --format %j)" wrap
}

@test "srun: a cancelled job leaves no worker, and can be resumed" {
    export STANDIN_FAULT=hang:ncclAllReduce:2:9
    sweep=("$BUILD/bench_graph_sweep" --compute off --graphs 1 --ops '1,64' -o out.csv)
    $SRUN "${sweep[@]}" 3>&- &
    eventually grep -qs destroy out.csv.partial
    scancel --user root
    run ! wait $!
    eventually no_workers
    # shellcheck disable=SC2086
    STANDIN_FAULT='' run -0 $SRUN "${sweep[@]}" --resume
    says "1 of 2 cases are in"
}

@test "sbatch: the example records a baseline, passes, and fails with another NCCL" {
    mkdir ncclmem
    ln -s "$BATS_TEST_DIRNAME/../../ci" ncclmem/ci
    export STANDIN_GPUS=8 NCCLMEM=$BUILD/ncclmem SBATCH_OUTPUT=job.log
    # Sixteen stand-ins would take minutes.
    job=(sbatch --wait --ntasks-per-node 1 ncclmem/ci/examples/slurm.sbatch)
    run -0 "${job[@]}" --update
    equal "$(rows nccl-baseline.csv ranks,nodes fabric=native)" "2 2"
    run -0 "${job[@]}"
    grep -q PASS job.log
    install_nccl 2.19.3 system
    run -1 "${job[@]}"
    grep -q 'capture: +128.0 MiB per graph' job.log
}
