#!/usr/bin/env bats
# A worker that goes wrong costs its own case, and nothing else.

load ../support/common

# Sweeps one faulty case and then a sound one.
with_fault() { # KIND:FUNCTION:RANK[:NTH] FLAG...
    run -4 launch 2 graph_sweep --nccl 2.18.3 --graphs 2 --ops 2 -o out.csv \
        --env "STANDIN_FAULT=$1" --env STANDIN_FAULT "${@:2}"
    says_once "1 of 2 cases failed"
    equal "$(rows out.csv status env=)" ok
    no_workers
}

# The last row of each rank in the faulty case.
last_rows() { # COLUMNS
    for rank in 0 1; do
        rows out.csv "seq,$1" "rank=$rank" "env=$(rows out.csv env | head -n 1)" |
            tail -n 1 | cut -d ' ' -f 2-
    done
}

@test "a failure gives NCCL's own warning, and stops the peer that waits for it" {
    with_fault fail:ncclAllReduce:1
    equal "$(last_rows step,status,note)" \
        "allreduce failed stopped because rank 1 failed" \
        'allreduce failed ncclAllReduce: stand-in NCCL error; NCCL warned: stand-in trouble, in "ncclAllReduce"'
    says "failed at allreduce on rank 1"
}

@test "running out of memory in NCCL is told from other failures" {
    with_fault oom:ncclCommInitRank:1
    equal "$(last_rows step,status,gpu_held_bytes,note)" \
        "init failed - stopped because rank 1 ran out of memory" \
        "init oom - ncclCommInitRank: unhandled cuda error; NCCL warned: Cuda failure 'out of memory'"
}

@test "a GPU that fills up ends the case at that graph" {
    STANDIN_GPUS=2 STANDIN_GPU_MIB=700 run -4 launch 2 graph_sweep --compute off --nccl 2.19.3,2.18.3 -o out.csv
    equal "$(rows out.csv step,index status=oom)" "capture 3"
    equal "$(rows out.csv status label=2.18.3)" ok
}

@test "buffers that do not fit are out of memory too" {
    STANDIN_GPUS=2 STANDIN_GPU_MIB=310 run -4 launch 2 footprint --nccl 2.18.3 -o out.csv
    equal "$(rows out.csv step,note status=oom)" "buffers cudaMalloc: out of memory"
}

@test "a crash gives the signal and the last output" {
    with_fault crash:ncclAllReduce:0:3
    equal "$(last_rows step,index,status,note)" \
        "capture 1 crashed the worker died of signal 11 (Segmentation fault); its last output was: stand-in: about to crash" \
        "capture 1 failed stopped because rank 0 crashed"
}

@test "a library that calls exit has crashed" {
    with_fault exit:ncclCommDestroy:all
    equal "$(last_rows step,status,note | uniq)" "destroy crashed the worker exited with status 7"
}

@test "a hang in init times out" {
    with_fault hang:ncclCommInitRank:1 --timeout 2
    equal "$(last_rows step,status,note | uniq)" "init timeout no answer in 2 s (--timeout)"
}

@test "a kernel that never ends times out" {
    with_fault stall:cudaStreamQuery:0:3 --timeout 2
    equal "$(last_rows step,status | head -n 1)" "init timeout"
}

@test "an error in NCCL's background does not wait for the timeout" {
    STANDIN_ASYNC_ERROR=2 STANDIN_FAULT=stall:cudaStreamQuery:all:3 \
        run -4 launch 2 footprint --nccl 2.18.3 --large 1M
    says "NCCL warned: stand-in proxy trouble"
}

@test "a wrong result fails, down to the last element of each collective" {
    STANDIN_FAULT=wrong:result:1 run -4 launch 2 footprint --nccl 2.18.3 --large 1M -o out.csv \
        --collective allreduce,allgather,reducescatter,broadcast,alltoall
    equal "$(rows out.csv step rank=1 status=failed | sort)" allgather allreduce alltoall broadcast reducescatter
    says "wrong result: element 255 is"
}

@test "a graph that does nothing cannot pass on the warm-up's result" {
    with_fault idle:cudaGraphLaunch:all:2 --compute off
    equal "$(last_rows step,index,status | uniq)" "launch 2 failed"
    says "wrong result: element 0 is 0xffffffff"
}

@test "every kind of step survives a crash and a failure" {
    local faults=() expected=()
    for place in cudaSetDevice=context cudaMemGetInfo=context ncclGetUniqueId=init \
        ncclCommInitRank=init ncclAllReduce=allreduce cudaStreamEndCapture=capture \
        cudaGraphUpload=upload cudaGraphLaunch=launch cudaGraphExecDestroy=graph_destroy \
        ncclCommDestroy=destroy; do
        faults+=(--env "STANDIN_FAULT=crash:${place%=*}:0" --env "STANDIN_FAULT=fail:${place%=*}:0")
        expected+=("STANDIN_FAULT=crash:${place%=*}:0 ${place#*=} crashed"
            "STANDIN_FAULT=fail:${place%=*}:0 ${place#*=} failed")
    done
    run -4 launch 2 graph_sweep --nccl 2.18.3 --graphs 1 --ops 1 -o out.csv "${faults[@]}"
    equal "$(rows out.csv env,step,status rank=0 | grep -v ' ok$')" "${expected[@]}"
    no_workers
}

@test "the gate calls a case that now fails a regression" {
    run -0 launch 2 comm_sweep --traffic single --nccl 2.18.3 --comms 2 --create split -o before.csv
    STANDIN_FAULT=crash:ncclCommSplit:1 \
        run -4 launch 2 comm_sweep --traffic single --nccl 2.18.3 --comms 2 --create split -o after.csv
    run -1 ncclmem compare before.csv after.csv
    says "crashed at split 1 on rank 1"
}

# Starts a sweep whose second case hangs, and returns once it does.
start_hanging() {
    echo old >out.csv
    launch 2 graph_sweep --nccl 2.18.3 --graphs 1 -o out.csv --env STANDIN_FAULT \
        --env STANDIN_FAULT=hang:ncclAllReduce:1 >log 2>&1 3>&- &
    eventually test -e "$STANDIN_DIR/hanging"
    equal "$(own_processes ncclmem-worker | wc -l)" 2
}

finished_case_is_kept() {
    wait || true
    eventually no_workers
    equal "$(cat out.csv)" old
    equal "$(rows out.csv.partial env,status step=destroy)" "- ok"
}

@test "Ctrl-C leaves no worker, and finished cases on disk" {
    start_hanging
    kill -INT "$(own_mpirun)"
    finished_case_is_kept
}

@test "killed supervisors leave no worker" {
    start_hanging
    # With mpirun stopped, nothing but the workers' own precaution can end them.
    local mpirun
    mpirun=$(own_mpirun)
    kill -STOP "$mpirun"
    own_processes bench_graph_swe | xargs kill -KILL
    eventually no_workers
    kill -CONT "$mpirun"
    finished_case_is_kept
}

@test "a killed mpirun leaves no worker" {
    start_hanging
    kill -KILL "$(own_mpirun)"
    finished_case_is_kept
}

@test "a worker that is not beside its program is named" {
    cp "$BUILD/bench_comm_sweep" .
    BUILD=$PWD run -3 launch 2 comm_sweep --nccl 2.30.7
    says_once "cannot start ncclmem-worker, which belongs beside this program"
    says "No such file"
}
