#!/usr/bin/env bats
# What `ncclmem record` sees of a job, and what `ncclmem show` makes of it.

load ../support/common
load ../support/recording

@test "the ranks that keep memory are named with its owner, and each communicator has its cost" {
    run -0 record_training 8
    equal "$output" ""
    run -1 ncclmem show run
    says "run: 4 ranks of python"
    says "NCCL 2.30.7"
    has_row "CUDA context and streams 300.0 300.0"
    has_row "PyTorch's allocator 142.0 14.0 to 142.0"
    has_comm_row "world [0-3] 20.0"
    has_comm_row "group1 [0-1] [2-3] 20.0"
    has_comm_row "group2 [0, 2] [1, 3] 20.0"
    says "GROWING: ranks 1, 3 gained "
    says " MiB in PyTorch's allocator, to 142 MiB, in steps of "
    says "a minute, and the GPU is full in"
    says "NCCL's memory does not grow."
    [ "${#lines[@]}" -le 45 ]

    run -1 ncclmem show run --format json
    equal "$(from_json 'sorted((g["rank"], g["owner"], g["name"]) for g in it["growth"])' <<<"$output")" \
        "[(1, 'allocator', 'PyTorch'), (3, 'allocator', 'PyTorch')]"
    equal "$(from_json '[(c["name"], c["from"], c["size"]) for c in it["communicators"]][::2]' <<<"$output")" \
        "[('world', None, 4), ('group1', None, 2), ('group2', 'world', 2)]"
    equal "$(from_json '{sum(o["bytes"] for o in r["peak"]["owners"] if o["owner"] not in ("host", "pinned"))
        - r["peak"]["gpu_bytes"] for r in it["ranks"]}' <<<"$output")" "{0}"

    run -0 ncclmem show run --format trace
    equal "$(from_json '[max(e["args"]["MiB"] for e in it["traceEvents"]
        if e["pid"] == pid and "allocator" in e["name"] and e["ph"] == "C") for pid in (1, 2)]' <<<"$output")" \
        "[14.0, 142.0]"

    run -0 ncclmem report run -o page.html
    grep -q "GROWING: ranks 1, 3" page.html
    grep -q "<svg" page.html
}

@test "an allocator that warms up and stops is no leak" {
    record_training 0
    run -0 ncclmem show run
    says "No rank grows."
    has_row "PyTorch's allocator 14.0 14.0"
}

@test "a rise that is too rare to judge is not denied" {
    record <<'END'
start()
for mib in 64, 20, 100, 72:
    launch(200)
    torch.allocate(mib * MIB)
END
    run -0 ncclmem show run
    says "Rose: rank 0 gained 192 MiB in PyTorch's allocator, to 258 MiB."
    equal "$(ncclmem show run --format json | from_json 'it["late_rise"]["bytes"] >> 20')" 192
    ncclmem report run -o page.html
    grep -q "No rise is shown to go on" page.html
}

@test "of a job that was restarted, the attempt that grew is shown" {
    write_job <<'END'
rank = spawn(2)
start()
init("world", 2, rank).allreduce(1)
torch.allocate(500 * MIB) if sys.argv[1] == "8" else 0
for epoch in range(16):
    launch(100)
    torch.allocate(8 * MIB) if rank == int(sys.argv[1]) else 0
END
    # shellcheck disable=SC2016 # the inner shell expands them
    ncclmem record -o run -- bash -c 'for leaker in 8 1 9; do "$@" $leaker; done' - "${TRAIN[@]}"
    run -1 ncclmem show run
    says "run: 2 ranks"
    says "GROWING: rank 1 gained"
    says "The job was started 3 times. This is attempt 2,"
}

@test "a job that is too short to judge is not called clean" {
    record <<<'start()'
    run -0 ncclmem show run
    says "too few kernels to tell"
    never_says "No rank grows"
}

@test "communicators that are never destroyed are growth in NCCL" {
    record <<'END'
start()
for epoch in range(16):
    launch(100)
    init(str(epoch), 1, 0)
END
    run -1 ncclmem show run
    says "GROWING: rank 0 keeps making communicators that are never used and never destroyed: 16 at 12 MiB each, 192 MiB in all"
    says "in init, from train.py:5."
    never_says "NCCL's memory does not grow"
    has_comm_row "world and 15 more [0] 12.0"
}

@test "each library has its own row, and managed memory stands beside the total" {
    record <<'END'
start()
Library("libcublasLt.so.12").allocate(32 * MIB)
Library("libcudnn_ops.so.9").allocate(16 * MIB)
Library("libnvshmem_host.so.3").create(64 * MIB)
Library("libmine.so").allocate(6 * MIB)
Library("libpaged.so").make("cuMemAllocManaged", 40 * MIB, 1)
END
    run -0 ncclmem show run
    has_row "cuBLAS 32.0"
    has_row "cuDNN 16.0"
    has_row "NVSHMEM 64.0"
    has_row "libmine.so 6.0"
    has_row "kernel code and stack 2.0"
    has_row "total on the GPU 422.0"
    has_row "managed memory of libpaged.so 40.0"
    says "Memory to reserve: 420 MiB"
    says "100.0%"
}

held_at_the_end() { # OWNER
    ncclmem show run --format json |
        from_json "sum(o['bytes'] for o in it['ranks'][0]['last']['owners'] if o['owner'] == '$1') >> 20"
}

@test "expandable segments last until they are released and unmapped" {
    record <<'END'
start()
handles = [torch.create(20 * MIB) for _ in range(3)]
for i, handle in enumerate(handles):
    ok(torch.call("cuMemMap", (i + 1) << 30, 20 * MIB, 0, handle, 0))
ok(torch.call("cuMemRelease", handles[0]))
ok(torch.call("cuMemUnmap", 2 << 30, 20 * MIB))
ok(torch.call("cuMemRelease", handles[2]))
ok(torch.call("cuMemUnmap", 3 << 30, 20 * MIB))
END
    run -0 ncclmem show run
    has_row "PyTorch's allocator 62.0"
    equal "$(held_at_the_end allocator)" 42
}

@test "a pool counts with what it reserves, and small allocations with their granule" {
    record <<'END'
start()
torch.make("cuMemAllocAsync", MIB, stream.value)
mine = Library("libmine.so")
small = [mine.allocate(512) for _ in range(10)]
pool = c_void_p()
ok(cuda.cuDeviceGetMemPool(byref(pool), 0))
ok(cuda.cuMemPoolTrimTo(pool, c_size_t(0)))
for address in small[:-1]:
    mine.free(address)
END
    run -0 ncclmem show run
    has_row "PyTorch's allocator 34.0"
    equal "$(held_at_the_end other)" 2
}

@test "graphs have a row, and what NCCL takes for them counts for its communicator" {
    record <<'END'
rank = spawn(2)
start()
world = init("world", 2, rank, load_nccl("2.19.3"))
world.allreduce(256)
graphs = [capture(lambda: [(launch(), world.allreduce(256)) for _ in range(8)]) for _ in range(3)]
END
    run -0 ncclmem show run
    says "NCCL 2.19.3"
    has_comm_row "world [0-1] 68.0"
    has_row "CUDA graphs 18.0 18.0"
}

@test "after running out of memory, it shows what failed and who held the rest" {
    STANDIN_GPU_MIB=1024 run -1 record <<'END'
start()
Library("libcublas.so.12").allocate(600 * MIB)
torch.allocate(200 * MIB)
END
    run -0 ncclmem show run
    says "OUT OF MEMORY: on rank 0, PyTorch's allocator asked for 200 MiB"
    says "Of the GPU's 1,024 MiB, this rank held 904 MiB"
    has_row "cuBLAS 600.0 600.0"
    equal "$(ncclmem show run --format json | from_json 'it["ranks"][0]["out_of_memory"]["bytes"] >> 20')" 200
}

@test "a linked job is followed through its threads and forks" {
    ncclmem record -o run -- "$STANDINS/linked-job"
    run -0 ncclmem show run
    says "1 rank of linked-job"
    says "for the process and its helpers"
    has_row "linked-job 16.0"
    never_says "no end"
    run -0 ncclmem show run --format workload
    says "allreduce: {size: 1K, op: max, calls: 8} # the job made 100"
}

@test "a preload between the allocator and the driver is no owner, but for its own memory" {
    write_job <<'END'
start()
quota = ctypes.cast(ctypes.CDLL(None).framework_call, c_void_p)
allocate, made = ctypes.cast(cuda.cuMemAlloc_v2, c_void_p), c_uint64()
inner = (c_uint64 * 5)(ctypes.addressof(made), 100 * MIB)
ok(torch.own.framework_call(quota, (c_uint64 * 5)(allocate.value, ctypes.addressof(inner))))
ok(ctypes.CDLL(None).framework_call(allocate, (c_uint64 * 5)(ctypes.addressof(made), 8 * MIB)))
END
    LD_PRELOAD=$STANDINS/libframework.so ncclmem record -o run -- "${TRAIN[@]}"
    run -0 ncclmem show run
    has_row "PyTorch's allocator 102.0"
    has_row "libframework.so 8.0"
}

@test "what a reset of the context frees is no longer counted" {
    record <<'END'
start()
Library("libmine.so").allocate(100 * MIB)
ok(cuda.cuDevicePrimaryCtxReset_v2(0))
start()
torch.allocate(200 * MIB)
END
    run -0 ncclmem show run
    has_row "CUDA context and streams 300.0"
    has_row "PyTorch's allocator 202.0"
    has_row "total on the GPU 504.0"
    never_says libmine.so
    never_says unattributed
}

@test "a split is found after a shrink, in a group, and with its handle moved" {
    record <<'END'
rank = spawn(3)
start()
world = init("world", 3, rank)
slot = c_void_p()
if rank != 2:
    ok(world.nccl.ncclCommShrink(world.handle, byref(ctypes.c_int(2)), 1, byref(slot), None, 0))
ok(world.nccl.ncclGroupStart())
ok(world.nccl.ncclCommSplit(world.handle, 0, rank, byref(slot), None))
ok(world.nccl.ncclGroupEnd())
child, slot.value = Comm(world.nccl, c_void_p(slot.value)), 0
child.allreduce(256)
END
    run -0 ncclmem show run
    has_comm_row "group1 [0-1] 12.0"
    has_comm_row "group2 [0-2] 20.0"
    never_says "Only 2 of"
}

@test "a capture inside another takes none of its calls" {
    record <<'END'
start()
world = init("world", 1, 0)
other = c_void_p()
ok(cuda.cuStreamCreate(byref(other), 0))
def inner():
    ok(cuda.cuStreamBeginCapture_v2(other, 1))
    ok(cuda.cuStreamEndCapture(other, byref(c_void_p())))
capture(lambda: (world.allreduce(256), inner(), world.allreduce(512)))
END
    run -0 ncclmem show run --format workload
    says "steps: [allreduce: {size: 1K}, allreduce: {size: 2K}]"
}

@test "a server's start is no leak, as a graph's launch is the work of all its kernels" {
    record <<'END'
start()
for _ in range(20):
    launch(100)
    torch.allocate(2 * MIB)
    graph = capture(lambda: launch(100))
for _ in range(300):
    ok(cuda.cuGraphLaunch(graph, stream))
END
    run -0 ncclmem show run
    says "No rank grows."
}

@test "two NCCLs in one process each get their own calls" {
    record <<'END'
start()
for release in "2.18.3", "2.30.7":
    init(release, 1, 0, load_nccl(release)).allreduce(1)
END
    run -0 ncclmem show run
    says "NCCL 2.18.3 and 2.30.7"
    run -0 ncclmem show run --format workload
    says "The job had more than one NCCL"
}

@test "without NVML the allocations are still there, and it says what is not" {
    STANDIN_NVML=absent record <<<'start()'
    run -0 ncclmem show run
    has_row "PyTorch's allocator 2.0"
    says "Rank 0: NVML gave no figure"
    never_says "CUDA context"
    never_says "100.0%"
}

@test "in a container, the process is found among NVML's other numbers" {
    STANDIN_NVML=container STANDIN_NEIGHBOUR=steady record <<<'start()'
    run -0 ncclmem show run
    has_row "total on the GPU 304.0"
}

@test "the tasks of one mpirun share a folder, and the next launch may not" {
    write_job <<<'start()'
    # No task fails, as Open MPI 5 may signal its own caller if one does before all have started.
    tasks=("${QUIET_MPIRUN[@]}" -np 3 sh -c '"$@"; echo "exit $?"' sh
        "$BUILD/ncclmem" record -o run -- "${TRAIN[@]}")
    unset "${!HWLOC_@}"
    run -0 "${tasks[@]}"
    equal "$(grep -c 'exit 0$' <<<"$output")" 3
    run -0 ncclmem show run
    says "3 ranks"
    run -0 "${tasks[@]}"
    equal "$(grep -c 'exit 2$' <<<"$output")" 3
    says "run holds a recording"
}

@test "a job runs on a twin with NVLS off, whatever it sets itself" {
    NCCL_DEBUG=INFO run -0 record --machine h100x8 <<'END'
rank = spawn(4)
os.environ["NCCL_NVLS_ENABLE"] = "1"
start()
init("world", 4, rank).allreduce(256)
END
    says "twin of one h100x8, with NVLS off"
    says "is GPU 3 of 8"
    says "via P2P"
    says " 0 nvls channels"
    run -0 ncclmem show run
    says "one node of h100x8 was modelled"
    ncclmem record --force -o run -- "${TRAIN[@]}"
    run -0 ncclmem show run
    never_says "modelled"
}

@test "the recordings of real jobs keep their answers" {
    recorded=$BATS_TEST_DIRNAME/../../results/h200/recordings
    run -1 ncclmem show "$recorded/leak"
    says "GROWING: ranks 1, 3 gained 1,152 MiB in PyTorch's allocator"
    has_row "PyTorch's allocator 2168.0 632.0 to 2168.0"
    run -0 ncclmem show "$recorded"/{clean,fsdp}
    equal "$(grep -c "No rank grows" <<<"$output")" 2
    run -0 ncclmem show "$recorded"/{twin,oom,jax,cupy}
    has_comm_row "group2 [0-1] [2-3] 484.0"
    says "PyTorch's allocator asked for 143,156 MiB"
    has_row "JAX's allocator 1432.0"
    run -1 ncclmem show "$recorded/training"
    says "GROWING: ranks 1, 3 gained "
    says "NCCL's memory does not grow."
    run -0 ncclmem show "$recorded/serving-2.19.3"
    has_comm_row "world [0-1] 1298.0"
    run -0 ncclmem explain "$recorded/replay.json"
    has_row "-1452.0 -4.0 destroy 1-3"
    run -0 ncclmem show "$recorded/no-plt"
    has_comm_row "world [0-3] 484.0"
    has_row "NCCL 968.0 968.0"
    run -0 ncclmem show "$recorded/sendrecv-twin"
    has_row "NCCL 1356.0 840.0 to 1356.0"
    freed=$(rows "$recorded/sendrecv.csv" rank,comm,gpu_delta_bytes step=destroy |
        awk '{ freed[$1] -= $3 } END { for (rank in freed) print freed[rank] }' | sort -n)
    equal "$(tail -n 1 <<<"$freed")" 1356
    for job in leak fsdp oom twin training serving-2.19.3 sendrecv; do
        ncclmem run --dry-run "$recorded/$job" --machine h100x8
    done
}

@test "files of the user's that have our names are not deleted" {
    mkdir run
    echo mine >run/machine.xml
    run -2 ncclmem record --force -o run -- true
    says "run/machine.xml is not ncclmem's"
    equal "$(cat run/machine.xml)" mine
}

@test "a twin's job is not added to a real one's, and one file of it is still a twin's" {
    record <<<'start()'
    run -2 ncclmem record -o run --append --machine h100x8 -- true
    says "run has a job with another --machine (none)"
    run ncclmem show "$(grep -l ' gpu ' "$BATS_TEST_DIRNAME"/../../results/h200/recordings/twin/*.rec | head -n 1)"
    says "The job ran on a twin"
}

@test "tasks that cannot tell their launch from another must append" {
    PMI_SIZE=2 run -2 ncclmem record --force -o run -- true
    says "give --append and a new folder"
    PMI_SIZE=2 ncclmem record --append -o run -- true
}
