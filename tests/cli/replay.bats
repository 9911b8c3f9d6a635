#!/usr/bin/env bats
# A recording where a matrix can stand.

load ../support/common
load ../support/recording

record_serving() { # RELEASE
    record <<END
rank = spawn(2)
start()
world = init("world", 2, rank, load_nccl("$1"))
world.allreduce(256)
for _ in range(4):
    graph = capture(lambda: [(launch(), world.allreduce(256)) for _ in range(8)])
    ok(cuda.cuGraphLaunch(graph, stream))
END
}

@test "a job's workload is short, and runs as the recording does" {
    record_training 0
    ncclmem show run --format workload >job.yaml
    equal "$(sed -n '/^nccl/,$p' job.yaml)" 'nccl: 2.30.7 # to gate upgrades, give --nccl
ranks: 4
sweeps:
  - workload: job
    approximated:
      - "Settings of the site: NCCL_HOSTID."
    steps:
      - init
      - init: {comm: group1, groups: 2}
      - split: {comm: group2, stride: 2}
      - allreduce: {comm: group1, size: 512, type: bfloat16, calls: 8} # the job made 16
      - allreduce: {comm: group2, size: 4K, calls: 8} # the job made 16
      - allreduce: {size: 4, calls: 8} # the job made 16
      - destroy: {comm: group2}
      - destroy: {comm: group1}
      - destroy'
    use_launcher 4
    inquire run run -o replayed.csv
    inquire run job.yaml -o written.csv
    run -0 ncclmem compare replayed.csv written.csv
    equal "$(rows replayed.csv ranks,status)" "4 ok"
}

@test "loops of graphs are folded, and bisect finds the release and the setting" {
    record_serving 2.19.3
    run -0 ncclmem show run --format workload
    says "times: 4"
    says "capture: {graph: graph1, steps: [repeat: {times: 8, steps: [compute, allreduce: {size: 1K}]}]}"
    run -1 inquire bisect --builds 2.17.1,2.18.3,2.19.3 --good 2.17.1 --bad 2.19.3 --explain run
    says "NCCL 2.19.3 is the first with the regression"
    says "NCCL_CUMEM_ENABLE=0"
}

@test "the gate holds a recording's replay on one release against another" {
    record_serving 2.18.3
    use_launcher 2
    inquire run run -o old.csv
    inquire run run --nccl 2.19.3 -o new.csv
    run -1 ncclmem compare old.csv new.csv
    says "capture"
    run -2 ncclmem gate run old.csv
    says "no upgrade could fail this gate"
    files=(run/*.rec)
    run -2 ncclmem gate "${files[0]}" old.csv --offline
    says "no upgrade could fail this gate"
    run -1 ncclmem gate run old.csv --nccl=2.19.3 --offline --launcher "$PWD/launcher"
}

@test "a job recorded on sockets is replayed on a twin" {
    record_training 0
    use_launcher 4
    run -0 inquire run run --machine h100x8 --env NCCL_NVLS_ENABLE=0 -o twin.csv
    says "Simulated topology, real NCCL allocations"
    equal "$(rows twin.csv fabric,ranks,transport)" "twin 4 P2P/CUMEM"
}

@test "a pipeline's sends keep their ends, and an exchange with every peer is an all-to-all" {
    record <<'END'
rank = spawn(3)
start()
world = init("world", 3, rank)
world.transfer(256, [rank + 1][:rank < 2], [rank - 1][:rank > 0])
world.transfer(512, [0, 1, 2], [0, 1, 2])
END
    run -0 ncclmem show run --format workload
    says "send: {from: 0, to: 1, size: 1K}"
    says "send: {from: 1, to: 2, size: 1K}"
    says "alltoall: {size: 6K}"
    use_launcher 3
    inquire run run -o out.csv
}

steps() { # of the recording in run/
    ncclmem show run --format workload | sed -n '/steps:/,$s/^      - //p'
}

@test "an all-to-all with uneven splits is short, and connects the pairs that the job did" {
    experts() { # which pairs may exchange tokens
        record --force <<END
import random
rank = spawn(4)
start()
world, chance = init("world", 4, rank), random.Random(1)
for _ in range(30):
    counts = {(a, b): chance.choice((0, 1, 1)) * chance.randint(1, 999)
              for a in range(4) for b in range(4) if $1}
    ok(world.nccl.ncclGroupStart())
    for (a, b), count in counts.items():
        if count:
            world.transfer(count, [b][:a == rank], [a][:b == rank])
    ok(world.nccl.ncclGroupEnd())
END
    }
    experts True
    equal "$(steps | cut -d: -f1)" init alltoall destroy
    use_launcher 4
    run -0 inquire run run -o out.csv
    says "An all-to-all with uneven splits is replayed with even ones."
    equal "$(rows out.csv status,omitted)" "ok -"
    experts "a != b and b < 2"
    equal "$(steps | sed -nE 's/send: .from: (.), to: (.).*/\1\2/p' | sort)" 01 10 20 21 30 31
}

@test "a search reads its recording once, and not for each release" {
    record_serving 2.19.3
    use_launcher 2
    mkdir away
    cat >hiding <<'END'
#!/usr/bin/env bash
mv away/*.rec run 2>/dev/null
./launcher "$@" && mv run/*.rec away
END
    chmod +x hiding
    run -1 ncclmem bisect --offline --launcher "$PWD/hiding" --builds 2.17.1,2.18.3,2.19.3 \
        --good 2.17.1 --bad 2.19.3 --explain run
    says "NCCL_CUMEM_ENABLE=0"
}

@test "groups that capture, send or end differently are replayed apart" {
    pairs() { # the rest of the job on stdin
        { echo 'rank = spawn(4); start(); pair = init(f"pair{rank // 2}", 2, rank % 2)' && cat; } | record --force
        run -0 ncclmem show run --format workload
        says "init: {comm: group1, ranks: [0-1]}"
        says "init: {comm: group2, ranks: [2-3]}"
        never_says "different graphs"
    }
    pairs <<<'capture(lambda: [pair.allreduce(256) for _ in range(8 + rank // 2)])'
    says "[repeat: {times: 9, steps: [allreduce: {comm: group2, size: 1K}]}]"
    pairs <<<'pair.transfer(256, [1 - rank % 2][:rank in (0, 3)], [1 - rank % 2][:rank in (1, 2)])'
    says "send: {comm: group1, from: 0, to: 1"
    never_says "send: {comm: group1, from: 1"
    pairs <<<'pair.destroy() if rank < 2 else 0'
    equal "$(grep -o 'destroy.*' <<<"$output")" "destroy: {comm: group1}" "destroy: {comm: group2}"
}

@test "where the ranks of one communicator differ, the replay says so" {
    record <<'END'
rank = spawn(2)
start()
world = init("world", 2, rank)
capture(lambda: [(launch(rank), world.allreduce(256))])
if rank == 0:
    ok(world.nccl.ncclCommAbort(world.handle))
END
    run -0 ncclmem show run --format workload
    says "The ranks of world captured different graphs. Each has all 2 in the replay, and had at most 1."
    says "Only some ranks ended world, and the replay keeps it on all."
}

@test "what cannot be replayed is named, in the workload and by the run" {
    record <<'END'
rank = spawn(2)
start()
world = init("world", 2, rank)
world.allreduce(1)
ok(world.nccl.ncclCommRegister(world.handle, scratch, c_size_t(1024), byref(c_void_p())))
Library("libnvshmem_host.so.3").allocate(2 * MIB)
END
    run -0 ncclmem show run --format workload
    says $'omitted:\n      - "The job\'s calls to ncclCommRegister."\n      - "The job\'s use of NVSHMEM."'
    run -0 inquire run run -o out.csv
    says "The job's calls to ncclCommRegister."
    files=(run/*.rec)
    rm "${files[1]}"
    run -2 ncclmem show run
    says "Only 1 of the 2 ranks of world were recorded"
}

record_registering() {
    record <<'END'
rank = spawn(2)
start()
world = init("world", 2, rank)
world.allreduce(1)
ok(world.nccl.ncclCommRegister(world.handle, scratch, c_size_t(1024), byref(c_void_p())))
END
}

@test "work that a replay leaves out cannot be judged, from the recording or from its workload" {
    record_registering
    ncclmem show run --format workload >job.yaml
    run -2 inquire gate --update run base.csv --nccl 2.30.7
    run -0 inquire gate --update run base.csv --nccl 2.30.7 --allow-omitted
    for source in run job.yaml; do
        run -2 inquire gate $source base.csv --nccl 2.30.7
        says "ncclCommRegister. That memory is not measured; --allow-omitted accepts that"
        equal "$(grep -l 'calls to ncclCommRegister.*--allow-omitted' ncclmem-gate/* | wc -l)" 3
    done
    echo 'allow_omitted: true' >rules.yaml
    run -0 ncclmem compare base.csv ncclmem-gate/current.csv --rules rules.yaml
    says_once "calls to ncclCommRegister"
    says "0 passed, 1 skipped."
    run -0 ncclmem show base.csv
    says "Left out of the replay: The job's calls to ncclCommRegister."
}

@test "a replay that lacks a rank's file, or the end of one, cannot be judged" {
    record_training 0
    use_launcher 4
    inquire gate --update run base.csv --nccl 2.30.7
    files=(run/*.rec)
    truncate -s -10 "${files[3]}"
    run -2 inquire gate run base.csv --nccl 2.30.7
    says "where a file is cut or damaged"
    rm "${files[3]}"
    run -2 inquire gate --update run other.csv --nccl 2.30.7
    says "Left out of the replay: Only "
}

@test "what takes no memory is named in every report, and passes" {
    record_serving 2.18.3
    inquire gate --update run base.csv --nccl 2.18.3
    run -0 inquire gate run base.csv --nccl 2.18.3
    says "1 passed."
    equal "$(grep -l 'Not replayed as it was: Settings of the site' ncclmem-gate/* | wc -l)" 3
}

@test "a stored workload that lists its omissions in a comment keeps them" {
    printf '%s\r\n' '# What a job asked of NCCL' '# Not replayed as it was:' \
        '#   Settings of the site: NCCL_IB_HCA.' "#   The job's use of NVSHMEM." 'nccl: 2.30.7' \
        'sweeps: [{workload: job, steps: [init]}]' >job.yaml
    inquire run job.yaml -o out.csv
    equal "$(rows out.csv omitted,approximated)" "The job's use of NVSHMEM. Settings of the site: NCCL_IB_HCA."
    run -2 ncclmem compare out.csv out.csv
}

@test "each distinct attempt is a workload, and restarts that are alike are one" {
    write_job <<'END'
rank = spawn(2)
start()
world = init("world", 2, rank, load_nccl("2.18.3"))
for _ in range(int(sys.argv[1])):
    world.allreduce(256)
if sys.argv[2] == "serve":
    capture(lambda: [world.allreduce(256) for _ in range(64)])
else:
    torch.allocate(100 * int(sys.argv[1]) * MIB)
END
    attempts() { # FOLDER ARGUMENTS_OF_EACH
        ncclmem record -o "$1" -- bash -c "for job in $2; do \"\$@\" \$job; done" - "${TRAIN[@]}"
    }
    attempts once "'20 train'"
    attempts restarted "'3 train' '20 train'"
    attempts both "'20 train' '1 serve' '20 train'"
    for recording in once restarted both; do
        inquire gate --update $recording $recording.csv --nccl 2.18.3
    done
    equal "$(rows restarted.csv bench,workload)" "$(rows once.csv bench,workload)"
    equal "$(rows both.csv bench)" job job2
    equal "$(rows both.csv bench,workload bench=job)" "$(rows once.csv bench,workload)"
    run -1 inquire gate both both.csv --nccl 2.19.3
    says "REGRESSION  2.18.3 -> 2.19.3  job2"
}

@test "a job with no NCCL has nothing to replay" {
    record <<<'start()'
    run -2 ncclmem run run --dry-run
    says "run has no NCCL communicator to replay"
}

@test "settings that are words or lists are replayed too" {
    NCCL_CTA_POLICY=ZERO NCCL_ALGO='Ring, Tree' record_training 0
    use_launcher 4
    run -0 inquire run run -o out.csv
    never_says "site: NCCL_ALGO"
    run rows out.csv env
    says "NCCL_CTA_POLICY=ZERO"
    says "Ring,"
}
