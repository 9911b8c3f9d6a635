#!/usr/bin/env bats
# The result file, and what must never happen to an earlier one.

load ../support/common

measure() {
    launch 2 comm_sweep --traffic single --nccl 2.18.3 --comms 1 --size 1K "$@"
}

@test "a finished run replaces the file, and leaves no partial one" {
    echo old >out.csv
    run -0 measure -o out.csv
    equal "$(rows out.csv schema,bench,gpu,driver,steps)" "1 comm_sweep Stand-in GPU 1.2.3 5"
    equal "$(ls out.csv*)" out.csv
}

@test "with -, stdout is the CSV and nothing else" {
    run -0 --separate-stderr measure -o -
    [[ ${stderr:?} == *"GPU memory of the first"* ]]
    echo "$output" >out.csv
    run -0 ncclmem compare out.csv - <<<"$output"
}

@test "a run that fails to start touches neither the file nor an earlier partial one" {
    echo old >out.csv
    echo rows >out.csv.partial
    STANDIN_GPUS=0 run -3 measure -o out.csv
    run -3 measure -o out.csv --nccl 2.99.0
    run -2 measure -o out.csv --ranks 3
    run -2 measure -o out.csv --comms none
    run -0 measure -o out.csv --dry-run
    equal "$(cat out.csv*)" old rows
}

@test "an interrupted run's rows are kept" {
    echo rows >out.csv.partial
    run -0 measure -o out.csv
    equal "$(cat out.csv.partial.1)" rows
}

@test "a file that another run is writing is refused" {
    exec 8>out.csv.partial
    flock 8
    run -2 measure -o out.csv
    says_once "another run is writing out.csv.partial"
}

@test "a path that cannot be written is refused before any case runs" {
    run -2 measure -o missing/out.csv
    says_once "cannot write missing/out.csv: No such file"
    never_says "[1/1]"
    run -2 measure -o standin
    says "Is a directory"
    run -2 measure -o /dev/full
    says "No space left"
}

@test "a symbolic link is written through" {
    echo old >real.csv
    ln -s real.csv link.csv
    run -0 measure -o link.csv
    [ -L link.csv ]
    equal "$(rows real.csv status)" ok
}

@test "a GPU too full for a context does not cost the old file" {
    echo old >out.csv
    STANDIN_GPU_MIB=10 run -4 measure -o out.csv
    equal "$(cat out.csv)" old
    equal "$(rows out.csv.partial step,status)" "context oom"
}

@test "--resume through a link takes the partial file beside its target" {
    mkdir real
    run -0 measure -o real/out.csv
    mv real/out.csv real/out.csv.partial
    run -0 measure -o real/out.csv --size 2K
    mv real/out.csv.partial.1 real/out.csv.partial
    ln -s real/out.csv link.csv
    run -0 launch 2 comm_sweep --traffic single --nccl 2.18.3 --comms 1 --size 1K --resume -o link.csv
    says "1 of 1 cases are in real/out.csv.partial already"
    equal "$(rows real/out.csv params)" "comms=1 create=init size=1024"
}

@test "--resume measures again what ran on another driver, or with other settings" {
    run -0 measure -o out.csv
    CUDA_VISIBLE_DEVICES=0 run -0 measure --resume -o out.csv
    says "1 of 1 cases"
    STANDIN_DRIVER_NAME=9.9.9 run -0 measure --resume -o out.csv
    says "measured again, as this has changed: driver: 1.2.3 -> 9.9.9"
    equal "$(rows out.csv driver)" 9.9.9
    STANDIN_DRIVER_NAME=9.9.9 RANK1_NCCL_BUFFSIZE=1048576 run -0 measure --resume -o out.csv
    says "inherited NCCL_BUFFSIZE: unset -> 1048576"
    says "[1/1]"
}

@test "a log that the disk has no room for is not cut silently" {
    mkdir logs
    ln -s /dev/full logs/run1-rank1.log
    run -0 measure --log-dir logs
    says_once "warning: logs/run1-rank1.log is cut short"
}

@test "a launcher's exit code 1 is no leak, wherever the rows go" {
    for output in - out.csv /dev/null; do
        run -3 ncclmem run smoke --offline --launcher false -o $output
        says "false failed before the sweep had finished, with status 1"
    done
}
