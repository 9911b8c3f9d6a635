#!/usr/bin/env bats
# What --nccl resolves to.

load ../support/common

measure() { # --nccl's VALUE, FLAG...
    launch 2 comm_sweep --comms 1 --size 1K -o out.csv --nccl "$@"
}

@test "system is the default, and what it was is printed" {
    install_nccl 2.19.3 system
    LD_LIBRARY_PATH=$PWD/system:$STANDINS run -0 launch 2 comm_sweep --traffic single --comms 1 -o out.csv
    says "2.19.3: NCCL 2.19.3 (cuda12.3 "
    says "$PWD/system/libnccl.so.2"
    equal "$(rows out.csv label,nccl)" "2.19.3 2.19.3"
}

@test "a range takes what is cached, and says what it leaves out" {
    printf '2.18.1\n2.18.3\n2.19.3\n2.20.5\n' >cache/cu12/index
    run -0 measure 2.18..2.19,2.18.3,latest
    equal "$(rows out.csv label)" 2.18.3 2.19.3 2.30.7
    says_once "2.18..2.19 leaves out what is not cached; run \`ncclmem fetch --cuda 12 2.18.1\`"
}

@test "a library, a prefix and a virtualenv, with and without labels" {
    install_nccl 2.17.1 "a [prefix]/lib64"
    install_nccl 2.19.3 venv/lib/python3.12/site-packages/nvidia/nccl/lib
    run -0 measure "a [prefix],torch=venv,mine=$STANDINS/libnccl-2.18.3.so,old=2.18.3"
    equal "$(rows out.csv label,nccl)" "2.17.1 2.17.1" "torch 2.19.3" "mine 2.18.3" "old 2.18.3"
}

@test "two builds of one version get labels of their own" {
    install_nccl 2.30.7-cu13 cache/cu13/2.30.7/nvidia/nccl/lib
    run -0 measure 2.30.7,2.30.7+cu13
    equal "$(rows out.csv label)" 2.30.7+cuda12.9 2.30.7+cuda13.0
    run -0 measure 2.30.7 --cuda 13
    [[ $(rows out.csv label,build) == "2.30.7 cuda13.0 "* ]]
}

@test "one label cannot name two libraries" {
    run -2 measure a=2.18.3,a=2.19.3
    says_once "two libraries have the label 'a'"
}

@test "a library that is missing or unfit stops the run, with the way out" {
    run -3 measure 2.20.5
    says_once "run \`ncclmem fetch 2.20.5\`"
    run -3 measure 2.18.3 --cuda 13
    says "run \`ncclmem fetch --cuda 13 2.18.3\`"
    run -3 measure nowhere
    says "$PWD/nowhere does not exist"
    run -3 measure standin
    says "found no libnccl.so.2 under"
    run -3 measure "$STANDINS/libnvidia-ml.so.1"
    says "is not NCCL"
    run -3 measure "$STANDINS/libnccl-2.15.5.so"
    says "is older than 2.16"
    echo text >libnccl.so.2
    run -3 measure .
    says_once "cannot load NCCL '.'"
}

@test "ranks that resolve to different builds are refused" {
    install_nccl 2.30.7-cu13 other/cu12/2.30.7/nvidia/nccl/lib
    RANK1_NCCLMEM_CACHE=$PWD/other run -3 measure 2.30.7
    says_once "every rank needs the same builds"
}

@test "a range with an end that is not cached is refused" {
    run -3 measure 2.18..2.22
    says "NCCL 2.18..2.22 is not all in the cache"
    printf '2.18.3\n2.19.3\n' >cache/cu12/index
    run -0 measure 2.18..2.22
}

@test "latest is the newest of any flavour" {
    install_nccl 2.30.7-cu13 cache/cu13/2.30.7/nvidia/nccl/lib
    rm -r cache/cu12/2.30.7
    run -0 measure latest
    equal "$(rows out.csv label)" 2.30.7
}
