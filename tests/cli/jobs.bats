#!/usr/bin/env bats
# --jobs and --variant.

load ../support/common

FIGURES=label,params,rank,step,index,status,gpu_held_bytes

sweep() { # RANKS FLAG...
    launch "$1" graph_sweep --nccl 2.19.3 --graphs 1,2,3 --ops 4 --ranks 2 "${@:2}"
}

@test "cases run at once, and give the rows that they give alone" {
    run -0 sweep 2 -o alone.csv
    run -0 sweep 4 --jobs 2 -o shared.csv --log-dir logs
    equal "$(rows shared.csv $FIGURES)" "$(rows alone.csv $FIGURES)"
    grep -q "stand-in has STANDIN_RANK=2" logs/run2-rank0.log
    grep -q "stand-in has STANDIN_RANK=0" logs/run3-rank0.log
    equal "$(rows shared.csv reading)" process
}

@test "cases on GPUs of their own need no per-process readings" {
    STANDIN_GPUS=4 STANDIN_NVML=absent run -0 sweep 4 --jobs 2 -o out.csv --log-dir logs
    grep -q "stand-in on GPU 3" logs/run2-rank1.log
    equal "$(rows out.csv reading step=init)" device
    never_says warning
}

@test "without them, cases that would share a GPU run one at a time" {
    STANDIN_NVML=absent run -0 sweep 2 -o alone.csv
    STANDIN_NVML=absent run -0 sweep 4 --jobs 2 -o out.csv
    says_once "no per-process readings here, so cases cannot share a GPU"
    equal "$(rows out.csv $FIGURES,reading)" "$(rows alone.csv $FIGURES,reading)"
}

@test "a case that fails in company is run again alone" {
    RANK2_STANDIN_FAULT=oom:ncclCommInitRank:2 run -0 sweep 4 --jobs 2 -o out.csv
    equal "$(rows out.csv status)" ok
    STANDIN_FAULT=oom:ncclCommInitRank:0 run -4 sweep 4 --jobs 2 -o out.csv
    says "2 of 3 cases failed"
}

@test "too few ranks are remarked on, and a bad count is refused" {
    run -0 sweep 3 --jobs 2
    says "warning: --jobs 2 needs 4 MPI ranks, and there are 3"
    run -2 sweep 2 --jobs 0
    says "--jobs: '0' is not a whole number from 1 to 256"
    echo 'sweeps: [bench: footprint]' >m.yaml
    PATH=/nonexistent run -3 "$BUILD/ncclmem" run m.yaml --ranks 3 --jobs 4 --offline
    says "mpirun -np 12 "
}

@test "the default launcher skips Open MPI's slow search for networks, unless the user has chosen" {
    mkdir bin
    # shellcheck disable=SC2016 # the script expands it
    printf '#!/bin/sh\necho "pml $OMPI_MCA_pml."\nexit 9\n' >bin/mpirun
    chmod +x bin/mpirun
    PATH=$PWD/bin:$PATH run -3 ncclmem run bench_footprint --offline
    says "pml ob1."
    unset OMPI_MCA_pml
    PATH=$PWD/bin:$PATH run -3 ncclmem run bench_footprint --offline
    says "pml ^cm."
    run -3 ncclmem run bench_footprint --offline --launcher bin/mpirun
    says "pml ."
}

@test "each variant goes on top of each case" {
    run -0 "$BUILD/bench_footprint" --dry-run --env A=1 --env A=2 --variant '' --variant 'A B=x%20y'
    equal "$(grep -o 'small=1024.*' <<<"$output")" "small=1024 A=1" "small=1024 B=x%20y" "small=1024 A=2"
    A=1 run -2 "$BUILD/bench_footprint" --variant '' --variant A
    says "one unsets A and another inherits it"
    run -2 "$BUILD/bench_footprint" --variant 'A=1 2B'
    says "--variant: '2B' is not the name of a variable"
}

@test "no argument can become a command of the launcher's" {
    run ncclmem run smoke --offline --log-dir : --launcher true
    says " --log-dir=:"
    echo 'sweeps: [{bench: footprint}]' >:
    run -2 ncclmem run : --offline --launcher true
    says "mpirun would start what follows a lone ':'"
}
