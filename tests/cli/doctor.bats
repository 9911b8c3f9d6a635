#!/usr/bin/env bats
# ncclmem doctor.

load ../support/common

setup() {
    common_setup
    unset "${!HWLOC_@}" "${!NVSHMEM_@}"
    install_nccl 2.30.7 system
    export LD_LIBRARY_PATH=$PWD/system:$STANDINS NCCL_CONF_FILE=$PWD/nccl.conf
    mkdir bin
    PATH=$PWD/bin:$PATH
    # Telling MPI's leaks from ours takes seconds, so only the test of two nodes does.
    QUICKLY="env LSAN_OPTIONS=detect_leaks=0"
    MPIRUN="$QUICKLY mpirun --oversubscribe --bind-to none -np 2 $SUPPORT/as-rank"
}

# With a launcher that fails, the doctor examines this machine and measures nothing.
examine() {
    HWLOC_FSROOT=$BUILD/tests/${MACHINE:-no-hcas} run -3 ncclmem doctor --launcher false "$@"
}

finds() { # HEALTH TOPIC START_OF_TEXT
    output=$(tr -s ' ' <<<"$output") says $'\n'"$1 $2 $3"
}

@test "a machine that works, with HCAs" {
    launcher="$MPIRUN env HWLOC_FSROOT=$BUILD/tests/port-down HWLOC_COMPONENTS=xml,stop"
    launcher+=" HWLOC_XMLFILE=$BUILD/tests/port-down/topology.xml HWLOC_THISSYSTEM=1"
    STANDIN_GPUS=2 run -0 ncclmem doctor --launcher "$launcher"
    finds ok launcher "2 tasks on 1 node joined one job of "
    finds ok GPUs "2 x Stand-in GPU"
    finds ok NCCL "system: 2.30.7 (cuda12.9 "
    finds ok "to try" system
    finds ok HCAs "2 active ports"
    says "ib_b:1 (IB 400), roce:2 (RoCE 100)"
    finds ok native "NCCL 2.30.7 ran on 2 ranks and 1 node, over P2P/CUMEM; readings: device"
    finds ok ib "NCCL 2.30.7 ran on 2 ranks and 1 node, over NET/IB"
    finds ok twin "NCCL 2.30.7 ran on 2 ranks and 1 node, over P2P/CUMEM; readings: process"
    has_row " h100x8 8 H100 on NVSwitch, each with an HCA of 400 Gb/s"
    has_row "ncclmem can measure here, with --fabric native,socket,ib,emulated-ib,twin."
    never_says FAIL
    equal "$(compgen -G '.ncclmem*')" ""
}

@test "one fabric is skipped, one works, and one fails" {
    install_nccl 2.18.3 cache/cu12/2.18.3/nvidia/nccl/lib
    HWLOC_FSROOT=$BUILD/tests/no-hcas run -4 ncclmem doctor --nccl 2.18.3 \
        --launcher "$MPIRUN sh -c 'case \$* in *emulated-ib*) export STANDIN_FAULT=crash:ncclAllReduce:1; esac; exec \"\$@\"' sh"
    finds note native "before 2.30.3"
    finds ok socket "NCCL 2.18.3 ran on 2 ranks and 1 node, over NET/Socket; readings: process"
    finds FAIL emulated-ib "crashed at allreduce"
    has_row "ncclmem can measure here, with --fabric socket,twin; see each FAIL above."
}

@test "cases that give no figures, each for its own reason" {
    cat >bin/spoil <<'END'
#!/bin/sh
case $* in
*native*) export STANDIN_FAULT=fail:cudaSetDevice:1 ;;
*socket*) export STANDIN_NVML=absent STANDIN_NEIGHBOUR=restless ;;
*emulated-ib*) echo "no such folder" && exit 9 ;;
*twin*) export STANDIN_ASTRAY=shm ;;
esac
exec "$@"
END
    chmod +x bin/spoil
    run -3 ncclmem doctor --launcher "$MPIRUN spoil"
    finds FAIL native "failed at context on rank 1: cudaSetDevice"
    says "See that the driver is new enough"
    finds FAIL socket "NCCL 2.30.7 ran on 2 ranks and 1 node, over NET/Socket; readings: disturbed"
    finds FAIL emulated-ib "no results came back: env exited with status 9"
    says "| no such folder"
    finds FAIL twin "failed at allreduce"
    says "on rank 0: this is no twin of h100x4"
}

@test "a node that differs is named, and stops the trial" {
    use_two_nodes
    RANK2_STANDIN_GPUS=0 run -3 ncclmem doctor --launcher "mpirun $MPIRUN_FLAGS -np 4 $SUPPORT/as-rank"
    finds ok launcher "4 tasks on 2 nodes"
    finds ok GPUs $'1 x Stand-in GPU\n on node2\n'
    finds FAIL GPUs "no GPU is visible"
    output=$(tr -s ' ' <<<"$output") says $'must work there.\n on node3\n'
    finds ok NCCL "system: 2.30.7"
    says_once "system: 2.30.7"
    never_says "socket"
}

@test "a launcher that is missing, fails or hangs" {
    run -3 ncclmem doctor --launcher no-such-mpirun
    finds FAIL launcher "there is no program no-such-mpirun"
    says "-> Install Open MPI"
    finds ok GPUs "1 x Stand-in GPU"
    run -3 ncclmem doctor --launcher "sh -c 'echo out of luck; echo out of luck; kill -9 \$\$'"
    finds FAIL launcher "sh died of signal 9"
    says_once "| out of luck"
    run -3 ncclmem doctor --timeout 1 --launcher "sh -c '(trap \"\" TERM; sleep 600) & sleep 600'"
    finds FAIL launcher "sh had not finished after 1 s"
    says "raise --timeout"
    equal "$(own_processes sleep)" ""
}

@test "mpirun's own refusals come with the way out" {
    run -3 ncclmem doctor --launcher "mpirun --host localhost:1 -np 2"
    says "-> Ask for fewer ranks, or add --oversubscribe."
    [ "$(id -u)" = 0 ] || return 0
    unset OMPI_ALLOW_RUN_AS_ROOT
    run -3 ncclmem doctor
    says "as root"
    says "-> Run as another user, or set OMPI_ALLOW_RUN_AS_ROOT=1"
}

@test "tasks that do not join one job" {
    run -3 ncclmem doctor --launcher "$QUICKLY sh -c '\"\$@\" && \"\$@\"' sh"
    says_once "the MPI job has one rank"
    run -3 ncclmem doctor --launcher "$QUICKLY PMI_SIZE=4"
    finds FAIL launcher "the launcher started 4 tasks (PMI_SIZE), but MPI has 1"
}

@test "no driver, and an old one" {
    STANDIN_DRIVER=0 examine
    finds FAIL GPUs "no NVIDIA driver is loaded"
    STANDIN_DRIVER=10020 examine
    finds FAIL GPUs "the NVIDIA driver supports CUDA 10.2, which is too old"
    says "-Dtoolkit=DIR"
}

@test "ranks that share a GPU, where NVML does not show a process's memory" {
    HWLOC_FSROOT=$BUILD/tests/no-hcas STANDIN_NVML=mps run -0 ncclmem doctor --launcher "$MPIRUN"
    finds note socket "NCCL 2.30.7 ran on 2 ranks and 1 node, over NET/Socket; readings: divided"
    says "MPS must be off"
}

@test "cached releases are loaded, if the driver can run them" {
    install_nccl 2.18.3 cache/cu12/2.18.3/nvidia/nccl/lib
    install_nccl 2.19.3 cache/cu12/2.19.3/nvidia/nccl/lib
    install_nccl 2.30.7-cu13 cache/cu13/2.30.7/nvidia/nccl/lib
    cp "$STANDINS/libnvshmem-3.4.so" system/libnvshmem_host.so.3
    STANDIN_DRIVER_NAME=535.104.05 examine
    finds ok driver "535.104.05, which runs libraries for CUDA 12 and earlier"
    finds ok NCCL "newest of 2 cached for CUDA 12: 2.19.3"
    finds note NCCL "the driver is too old for the wheels cached for CUDA 13"
    finds ok NVSHMEM "system: 3.4.5"
    STANDIN_DRIVER_NAME=580.65.06 examine
    finds ok NCCL "newest of 1 cached for CUDA 13: 2.30.7"
}

@test "no library that can be measured" {
    install_nccl 2.15.5 system
    mkdir -p cache/cu12/2.19.3/nvidia/nccl/lib
    touch cache/cu12/2.19.3/nvidia/nccl/lib/libnccl.so.2 system/libnvshmem_host.so.3
    examine
    finds note NCCL "system: libnccl.so.2 is older than 2.16"
    says "-> Remove its folder, and fetch it again."
    finds FAIL NCCL "there is none to measure"
    finds note NVSHMEM "system: "
    examine --nccl 2.20.5
    finds note NCCL "--nccl: NCCL 2.20.5 is not in the cache"
}

@test "inherited settings are shown with their origin, and no other environment" {
    printf '# site\nNCCL_ALGO=Tree\nNCCL_BUFFSIZE=1\n' >nccl.conf
    NCCL_ALGO=$'Ring\tx' PRIVATE_TOKEN=hunter2 examine
    finds note settings $'NCCL_ALGO=Ring\tx\n'
    has_row " NCCL_BUFFSIZE=1 ($PWD/nccl.conf:3)"
    never_says hunter2
}

@test "HCAs need locked memory" {
    ulimit -Sl 32
    examine
    finds note HCAs "no InfiniBand or RoCE port is active"
    never_says memlock
    MACHINE=eight-gpus examine
    finds note memlock "a task may lock only 32K"
}

@test "bad usage" {
    while IFS='|' read -r flag message; do
        run -2 ncclmem doctor "$flag"
        says "$message"
    done <<'END'
--timeout=0|--timeout: '0' is not
--nccl=2.18..2.20|--nccl: '2.18..2.20' is more than one library
--nccl=system,2.19.3|is more than one library
--launcher=srun 'x|--launcher: Text ended
now|unexpected argument 'now'
END
}
