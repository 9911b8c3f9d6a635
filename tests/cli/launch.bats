#!/usr/bin/env bats
# Where ranks land, what their workers inherit, and launches that cannot work.
# shellcheck disable=SC2030,SC2031 # each test sets its own faults

load ../support/common

measure() { # RANKS FLAG...
    launch "$1" comm_sweep --traffic single --nccl 2.18.3 --comms 1 --size 1K --log-dir logs -o out.csv "${@:2}"
}

# What the stand-in logged of itself, a line per rank.
logged() { # PREFIX
    for log in logs/run1-rank*.log; do
        sed -n "s/.*stand-in $1//p" "$log" | xargs
    done
}

@test "under mpirun each rank takes its own GPU, and spare ranks sit out" {
    STANDIN_GPUS=3 run -0 measure 5
    equal "$(logged 'on GPU ')" 0 1 2
    never_says warning
    equal "$(rows out.csv ranks,nodes,fabric,transport)" "3 1 native P2P/CUMEM"
}

@test "under a scheduler each task uses the one GPU that it is shown" {
    STANDIN_GPUS=4 RANK0_CUDA_VISIBLE_DEVICES=3 RANK1_CUDA_VISIBLE_DEVICES=1 run -0 measure 2
    equal "$(logged 'on GPU ')" 3 1
    says "use --gpus-per-node in place of --gpus-per-task"
    equal "$(rows out.csv fabric)" native
}

@test "ranks that outnumber GPUs share them evenly, over sockets" {
    STANDIN_GPUS=2 run -0 measure 4 --ranks 4,2
    equal "$(logged 'on GPU ')" 0 1 0 1
    equal "$(rows out.csv ranks,fabric,transport)" "4 socket NET/Socket" "2 native P2P/CUMEM"
}

@test "two nodes" {
    use_two_nodes
    run -0 measure 4
    equal "$(rows out.csv rank,host,ranks,nodes,fabric)" "0 node2 2 2 native" "1 node3 2 2 native"
}

@test "sharing a GPU natively needs 2.30.3" {
    run -0 measure 2 --nccl 2.30.7 --fabric native
    equal "$(rows out.csv label,status,transport)" "2.18.3 skipped -" "2.30.7 ok P2P/CUMEM"
}

@test "one rank runs only when asked for by name" {
    run -2 measure 1
    says "launch it with \`mpirun -np 2\`"
    run -0 measure 1 --ranks 1
    says "warning: one rank bypasses most of NCCL"
}

@test "a worker gets its GPU's cores, but only those that the job has" {
    taskset -c 0 true && taskset -c 1 true || skip "needs CPUs 0 and 1"
    export STANDIN_GPUS=2 CUDA_VISIBLE_DEVICES=1,0
    MPIRUN_FLAGS="--bind-to hwthread:overload-allowed" run -0 measure 2
    equal "$(logged 'may use CPU ')" 1 0
    LAUNCH_UNDER=0 run -0 measure 2
    equal "$(logged 'may use CPU ')" 0 0
}

@test "a worker has the case's settings and none of MPI's" {
    NCCL_ALGO=Ring NCCL_PROTO=LL NCCL_DEBUG=WARN NCCL_DEBUG_SUBSYS=ALLOC PRIVATE_TOKEN=hunter2 \
        run -0 measure 2 --env NCCL_PROTO --env "NCCL_NOTE=a b"
    equal "$(logged 'has OMPI_')" "" ""
    equal "$(logged 'has NCCL_PROTO')" "" ""
    equal "$(logged 'has NCCL_NOTE=' | uniq)" "a b"
    equal "$(logged 'has NCCL_DEBUG_SUBSYS=' | uniq)" INIT,NET,ENV,ALLOC
    equal "$(rows out.csv env,inherited)" "NCCL_NOTE=a%20b NCCL_ALGO=Ring"
    run -1 grep -c hunter2 out.csv
}

@test "nccl.conf is recorded, and cannot be unset" {
    printf '# site\nNCCL_ALGO=Tree\nNCCL_BUFFSIZE=1\n' >nccl.conf
    export NCCL_CONF_FILE=$PWD/nccl.conf NCCL_ALGO=Ring
    run -0 measure 2 --nccl 2.30.7
    # 2.18 does not know NCCL_CONF_FILE.
    equal "$(rows out.csv inherited)" "NCCL_ALGO=Ring NCCL_CONF_FILE=$PWD/nccl.conf" \
        "NCCL_ALGO=Ring NCCL_BUFFSIZE=1 NCCL_CONF_FILE=$PWD/nccl.conf"
    run -2 measure 2 --nccl 2.30.7 --env NCCL_BUFFSIZE
    says_once "nccl.conf:3 would set it again"
}

@test "a setting that the fabric would override is refused" {
    run -2 measure 2 --env NCCL_NET=IB
    says_once "--env NCCL_NET: the socket fabric sets this itself"
    run -2 measure 2 --env NCCL_DEBUG_FILE=x
    says "use --log-dir"
    run -2 measure 2 --env NCCL_DEBUG=WARN
}

@test "a setting that only some ranks inherit is pointed out" {
    RANK0_NCCL_BUFFSIZE=1024 run -0 measure 2
    says_once "Only some ranks inherited NCCL_BUFFSIZE=1024"
}

@test "no driver, an old driver and no GPU are each said once" {
    STANDIN_DRIVER=0 run -3 measure 4
    says_only "bench_comm_sweep: cannot measure here: no NVIDIA driver is loaded"
    STANDIN_DRIVER=10020 run -3 measure 4
    says_once "supports CUDA 10.2, which is too old"
    CUDA_VISIBLE_DEVICES='' run -3 measure 4
    says_once "no GPU is visible (CUDA_VISIBLE_DEVICES is '')"
}

@test "one rank with no GPU is named" {
    RANK2_STANDIN_GPUS=0 run -3 measure 3
    says_once "rank 2 on $(hostname): cannot measure here: no GPU is visible"
}

@test "the real CUDA runtime with no GPU" {
    unset LD_LIBRARY_PATH
    CUDA_VISIBLE_DEVICES='' run -3 measure 2
    says_once "cannot measure here"
}

@test "tasks that did not join one MPI job are refused, by the first of them" {
    unset "${!HWLOC_@}"
    export SLURM_STEP_NUM_TASKS=4
    SLURM_PROCID=0 run -2 "$BUILD/bench_footprint"
    says "the launcher started 4 tasks (SLURM_STEP_NUM_TASKS), but MPI has 1"
    says "warning: srun offers no PMIx here"
    SLURM_PROCID=1 run -0 "$BUILD/bench_footprint"
    equal "$output" ""
}

@test "mpirun inside a Slurm job is not held to Slurm's count" {
    SLURM_STEP_NUM_TASKS=1 run -0 measure 2
}

@test "MIG slices, which share a bus id, each get their own worker" {
    STANDIN_GPUS=2 STANDIN_MIG=1 run -0 measure 2
    equal "$(logged 'on GPU ')" 0 1
}

@test "what a plugin sets inside the process is recorded, and named by the gate" {
    run -0 measure 2
    mv out.csv plain.csv
    export STANDIN_FAULT=plugin:ncclCommInitRank:0
    run -0 measure 2
    equal "$(rows out.csv set_inside rank=0)" NCCL_BUFFSIZE=8388608
    run -0 ncclmem compare plain.csv out.csv
    says "settings that a plugin made: none -> NCCL_BUFFSIZE=8388608"
    NCCL_BUFFSIZE=8388608 run -0 measure 2
    equal "$(rows out.csv set_inside)" -
}

@test "a low limit on locked memory, and a build with no code for the GPU, are named" {
    export STANDIN_FAULT=fail:ncclCommInitRank:0
    STANDIN_WARNING="Call to ibv_reg_mr failed with error Cannot allocate memory" run -4 measure 2
    says "ulimit -l unlimited"
    equal "$(rows out.csv status step=init)" failed
    STANDIN_WARNING="Cuda failure 'no kernel image is available for execution on the device'" run -4 measure 2
    says "has no code for this GPU"
}

@test "it says when the active Python environment has another NCCL than those measured" {
    install_nccl 2.18.3 system
    install_nccl 2.19.3 venv/lib/python3.12/site-packages/nvidia/nccl/lib
    export LD_LIBRARY_PATH=$PWD/system:$LD_LIBRARY_PATH VIRTUAL_ENV=$PWD/venv
    run -0 measure 2 --nccl system
    says "for that one, give --nccl $PWD/venv"
    run -0 measure 2 --nccl system,torch=venv
    never_says "Python environment"
    says "torch (2.19.3)"
    run -0 launch 2 comm_sweep --nccl 2.19.3 --comms 1 --size 1K
    never_says "Python environment"
    run -0 launch 2 comm_sweep --nccl 2.18.3 --comms 1 --size 1K --rows-only -o probe.csv
    never_says "Python environment"
    run -0 launch 2 comm_sweep --nccl 2.18.3 --comms 1 --size 1K
    says "for that one, give --nccl $PWD/venv"
}

@test "MPICH's mpirun is not given a flag that it refuses" {
    mkdir bin
    # shellcheck disable=SC2016 # the script expands it
    printf '#!/bin/sh\n[ "$1" = --version ] && echo "HYDRA build details:" || echo "given $*"\n' >bin/mpirun
    chmod +x bin/mpirun
    PATH=$PWD/bin:$PATH run ncclmem run smoke --offline
    says "given -np 2 "
}

@test "a long case says where it is" {
    STANDIN_FAULT=hang:ncclAllReduce:0 run -4 measure 2 --timeout 6
    says "after 5 s, at step 4 of 5: allreduce 1"
}
