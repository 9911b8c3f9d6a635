#!/usr/bin/env bats
# A recording at another size, and on its own machine.

load ../support/common
load ../support/recording

@test "a replay fills the nodes, and answers in the rows of show" {
    record_training 0
    use_launcher 8
    run -0 inquire run run --machine h100x4 --nodes 2 --hcas 2,4 -o out.csv
    has_row "world 1 x 4 ranks 1 x 8 ranks"
    has_row "group1 2 x 2 ranks 4 x 2 ranks"
    has_row "group2 2 x 2 ranks, 2 apart 2 x 4 ranks, 2 apart"
    has_row "Owner, in MiB recorded hcas=2 hcas=4"
    has_row "PyTorch's allocator 14.0 14.0 14.0"
    has_row "NCCL 60.0 192.0 312.0"
    has_row " world 20.0 64.0 104.0"
    has_row "total on the GPU 456.0 588.0 708.0"
    says "80491.0  80371.0"
    says "The job had 4 ranks, and its message sizes are not scaled."
    equal "$(rows out.csv ranks)" 8
}

@test "without a size it keeps the job's ranks, and each size has its own layout" {
    record_training 0
    titles() {
        ncclmem run --dry-run run "$@" | sed -n 's/^\[[0-9/]*\] 2.30.7 job //p'
    }
    equal "$(titles --machine h100x8)" "machine=h100x8 nodes=1, 4 ranks, twin"
    equal "$(titles --machine h100x8,pcie2 --nodes 2,64 | grep -o '[0-9]* ranks' | xargs)" \
        "16 ranks 512 ranks 4 ranks 128 ranks"
    equal "$(titles --machine h100x8 --nodes 2 --env NCCL_IB_HCA=mlx5_0)" \
        "$(titles --machine h100x8 --nodes 2 --hca-list mlx5_0)"
    run -0 ncclmem run --dry-run run --ranks 16 --grow group1
    has_row "group1 2 x 2 ranks 2 x 8 ranks"
    has_row "group2 2 x 2 ranks, 2 apart 8 x 2 ranks, 8 apart"
}

@test "a size that the job cannot have is refused, with the reason" {
    refused() { # MESSAGE ARGUMENT...
        run -2 ncclmem run --dry-run "${@:2}"
        says "$1"
    }
    record_training 0
    refused "run cannot go from 4 ranks to 7: 7 ranks are no multiple of the 2" run --ranks 7
    refused "group9 is no communicator of all ranks" run --ranks 8 --grow group9
    refused "--grow needs a size" run --grow group1
    refused "--grow is for the replay of a recording" smoke --grow group1
    refused "group1, of ranks 0-1, has only some of the ranks that grow" \
        "$BATS_TEST_DIRNAME/../../results/h200/recordings/sendrecv" --ranks 8
    record --force <<'END'
rank = spawn(4)
start()
init("world", 4, rank).transfer(256, [2][:rank == 0], [0][:rank == 2])
END
    refused "in world, the send from 0 to 2 is part of no ring, chain or star" run --ranks 8
}

@test "a job on a twin replays on it, beside its own figures" {
    record_training 0 --machine h100x4
    use_launcher 4
    run -0 inquire run run --machine recorded
    says "NCCL_NVLS_ENABLE=0 fabric=twin machine=h100x4"
    has_row "NCCL 132.0 132.0"
}

# Its first communicator is a pair's.
record_under_launcher() { # NAME=VALUE...
    write_job <<'END'
rank = spawn(4)
start()
init(f"pair{rank // 2}", 2, rank % 2)
init("world", 4, rank).allreduce(1)
init(f"across{rank % 2}", 2, rank // 2)
END
    ncclmem record --force -o run -- env "$@" "${TRAIN[@]}"
}

@test "a recording keeps NCCL's dump of the whole node" {
    record_under_launcher WORLD_SIZE=4 LOCAL_WORLD_SIZE=4
    equal "$(grep -o '<gpu' run/machine.xml | wc -l)" 4
    run -0 ncclmem run --dry-run run --machine recorded
    says "machine=machine.xml@"
    never_says TOPO_DUMP
}

@test "it asks for no dump where a rank of the node might not" {
    no_dump() {
        run -2 ncclmem run --dry-run run --machine recorded
        says "run/machine.xml is missing"
    }
    record_under_launcher WORLD_SIZE=4 LOCAL_WORLD_SIZE=2
    no_dump
    WORLD_SIZE=4 record_under_launcher LOCAL_WORLD_SIZE=4
    no_dump
    record_under_launcher WORLD_SIZE=4 LOCAL_WORLD_SIZE=4 NCCL_TOPO_DUMP_FILE=own.xml
    no_dump
    [ -s own.xml ]
    run -2 ncclmem run --dry-run smoke --machine recorded
    says "is for the replay of a recording"
}

@test "a replay reserves for whichever rank holds most outside its allocator, at any time" {
    record <<'END'
rank = spawn(2)
start()
init("world", 2, rank).allreduce(256)
torch.allocate(900 * MIB) if rank == 0 else Library("libcublas.so").allocate(300 * MIB)
END
    run -0 ncclmem show run
    says "Memory to reserve: 702 MiB"
    run -0 inquire run run
    has_row "memory to reserve 702.0 702.0"
}

@test "a rank that holds less only because of NCCL counts in the total" {
    record <<'END'
rank = spawn(2)
start()
init("world", 2, rank).allreduce(256)
init("own", 1, 0).allreduce(256) if rank == 0 else torch.allocate(2 * MIB)
END
    run -0 inquire run run
    has_row "more at another rank or time - 2.0"
}

@test "a replay does not say that a job fits which ran out of memory, or keeps growing" {
    use_launcher 4
    run -0 inquire run "$BATS_TEST_DIRNAME/../../results/h200/recordings/oom" --nccl 2.30.7
    says "The job ran out of memory, so it needs more than this."
    never_says "left of the GPU"
    record_training 64
    run -0 inquire run run
    says "The job keeps growing"
}

@test "a communicator that takes the name of one that has ended can grow, and shows no false 0" {
    record <<'END'
rank = spawn(2)
start()
init("world", 2, rank).allreduce(256)
first = init("first", 2, rank)
first.allreduce(256)
first.destroy()
init("second", 2, rank).allreduce(256)
END
    run -0 inquire run run
    has_row " group2 20.0 -"
    run -0 ncclmem run run --ranks 4 --grow group2 --dry-run
}
