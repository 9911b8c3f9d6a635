#!/usr/bin/env bats
# The less common ways to make a communicator, a graph or a pool, as the recorder follows them.

load ../support/common
load ../support/recording

@test "a setting that a plugin makes inside the first init is replayed" {
    STANDIN_FAULT=plugin-env:ncclCommInitRank:all record <<'END'
rank = spawn(2)
start()
init("world", 2, rank).allreduce(1)
init("other", 2, rank).allreduce(1)
END
    run -0 ncclmem show run --format workload
    says 'NCCL_BUFFSIZE: "8388608"'
    never_says "differed"
}

@test "one process makes a communicator on each of its GPUs" {
    STANDIN_GPUS=2 record <<'END'
start()
ok(load_nccl().ncclCommInitAll((c_void_p * 2)(), 2, None))
END
    run -0 ncclmem show run
    says "2 ranks"
    has_comm_row "world [0-1] 12.0"
}

@test "of more communicators than fit the screen, the costliest are shown" {
    record <<'END'
start()
for number in range(12):
    exec(compile("\n" * number + "comm = init(str(number), 1, 0)", "made.py", "exec"))
    comm.allreduce(1)
for number in range(3):
    init(f"many{number}", 1, 0).allreduce(1)
END
    run -0 ncclmem show run --ignore nccl
    [[ $(grep -A1 ^Communicator <<<"$output") == *" and 2 more "*train.py:* ]]
    says "more cost no more than these"
}

@test "an init with several ids is joined, and a suspend is replayed" {
    record <<'END'
rank = spawn(2)
start()
nccl, handle = load_nccl(), c_void_p()
ids = (UniqueId * 2)(UniqueId(b"first"), UniqueId(b"second"))
ok(nccl.ncclCommInitRankScalable(byref(handle), 2, rank, 2, ids, None))
Comm(nccl, handle).allreduce(1)
ok(nccl.ncclCommSuspend(handle, 1))
ok(nccl.ncclCommResume(handle))
END
    run -0 ncclmem show run --format workload
    equal "$(sed -n '/steps:/,$s/^      - //p' <<<"$output")" init "allreduce: {size: 4}" suspend resume destroy
}

@test "a communicator that grows is joined with its new ranks, each time, and so are its children" {
    record <<'END'
rank = spawn(3)
start()
nccl = load_nccl()
old = init("first", 2, rank) if rank < 2 else Comm(nccl, None)
for turn in range(2):
    unique, handle = UniqueId(b"grow%d" % turn), c_void_p()
    ok(nccl.ncclCommGrow(old.handle, 3, None if rank == 0 else byref(unique),
                         -1 if rank < 2 else rank, byref(handle), None))
    Comm(nccl, handle).allreduce(1)
    if rank < 2:
        ok(nccl.ncclCommShrink(handle, byref(ctypes.c_int(2)), 1, byref(old.handle), None, 0))
Comm(nccl, handle).split(0, rank)
END
    run -0 ncclmem show run --format json
    equal "$(from_json 'sorted((c["size"], len(c["members"])) for c in it["communicators"]), it["cannot_tell"]' <<<"$output")" \
        "[(2, 2), (2, 2), (2, 2), (3, 3), (3, 3), (3, 3)] None"
    equal "$(from_json '[c["members"][0]["bytes"] >> 20 for c in it["communicators"]][:2]' <<<"$output")" "[12, 20]"
    ncclmem run --dry-run run
}

@test "with NCCL_COMM_ID, inits that have the same id are told apart" {
    NCCL_COMM_ID=127.0.0.1:4000 record <<'END'
rank = spawn(2)
start()
nccl = load_nccl()
for turn in range(3):
    unique, handle = UniqueId(b"fixed"), c_void_p()
    ok(nccl.ncclCommInitRank(byref(handle), 2, unique, rank))
END
    run -0 ncclmem show run
    has_row "world and 2 more [0-1] 12.0 train.py:7"
    never_says "failed"
}

@test "a collective with a config is a call, and one that chooses its channels is named" {
    write_job <<'END'
start()
world = init("world", 1, 0)
config = (ctypes.c_int * 18)(72, 0, 0, 0, 0, 0, *[-1 << 31] * 4, 0, 0, 1, -1 << 31)
config[7] = int(sys.argv[1])
ok(world.nccl.ncclAllReduceConfig(scratch, scratch, c_size_t(256), FLOAT32, 0, world.handle, stream, config))
END
    ncclmem record -o run -- "${TRAIN[@]}" $((-1 << 31))
    run -0 ncclmem show run --format workload
    says "allreduce: {size: 1K}"
    never_says "ncclAllReduceConfig"
    ncclmem record --force -o run -- "${TRAIN[@]}" 4
    run -0 ncclmem show run --format workload
    says "in a config of their own are not known: ncclAllReduceConfig."
}

@test "a capture lasts as long as its clone, or a graph that has it as a child" {
    write_job <<'END'
start()
world = init("world", 1, 0)
graph, heir, node, executable = c_void_p(), c_void_p(), c_void_p(), c_void_p()
ok(cuda.cuStreamBeginCapture_v2(stream, 1))
world.allreduce(256)
ok(cuda.cuStreamEndCapture(stream, byref(graph)))
ok(cuda.cuGraphClone(byref(heir), graph) if sys.argv[1] == "clone" else cuda.cuGraphCreate(byref(heir), 0))
if sys.argv[1] == "child":
    ok(cuda.cuGraphAddChildGraphNode(byref(node), heir, None, c_size_t(0), graph))
if sys.argv[1] == "node":
    ok(cuda.cuGraphAddNode_v2(byref(node), heir, None, None, c_size_t(0), (c_uint64 * 4)(4, 0, graph.value)))
ok(cuda.cuGraphDestroy(graph))
ok(cuda.cuGraphInstantiateWithFlags(byref(executable), heir, c_uint64(0)))
ok(cuda.cuGraphDestroy(heir))
ok(cuda.cuGraphLaunch(executable, stream))
world.allreduce(1)
ok(cuda.cuGraphExecDestroy(executable))
END
    for way in clone child node; do
        ncclmem record --force -o run -- "${TRAIN[@]}" $way
        run -0 ncclmem show run --format workload
        equal "$(sed -nE 's/^      - ([a-z_]+).*/\1/p' <<<"$output" | xargs)" \
            "init capture launch allreduce graph_destroy destroy"
    done
}

@test "a pool on the host is no GPU memory" {
    record <<'END'
start()
for library, location in (Library("libhost.so"), 3), (Library("libdevice.so"), 1):
    pool = library.make("cuMemPoolCreate", ctypes.addressof(properties := (ctypes.c_int * 22)(1, 0, location, 0)))
    library.make("cuMemAllocFromPoolAsync", MIB, pool, stream.value)
END
    run -0 ncclmem show run
    has_row "libdevice.so 32.0"
    has_row "total on the GPU 336.0"
    never_says "libhost.so"
}

@test "of many streams that are made in a capture, the one that takes memory is charged with it" {
    record <<'END'
start()
def make_streams():
    for number in range(100):
        os.environ["STANDIN_STREAM_MIB"] = "6" if number == 50 else "0"
        ok(cuda.cuStreamCreate(byref(c_void_p()), 0))
capture(make_streams)
END
    run -0 ncclmem show run
    has_row "CUDA context and streams 306.0"
    never_says unattributed
}

@test "a context that is destroyed takes its own allocations with it, and no others" {
    record <<'END'
start()
for step in range(20):
    context = c_void_p()
    ok(cuda.cuCtxCreate_v3(byref(context)))
    Library(f"libdecoder{step}.so").allocate(64 * MIB)
    launch(100)
    ok(cuda.cuCtxDestroy_v2(context))
torch.allocate(1000 * MIB)
END
    run -0 ncclmem show run
    has_row "CUDA context and streams 300.0"
    has_row "PyTorch's allocator 1002.0"
    has_row "total on the GPU 1304.0"
}

@test "a handle that is retained from inside its mapping keeps its memory" {
    record <<'END'
start()
handle = torch.create(20 * MIB)
ok(torch.call("cuMemMap", 1 << 30, 20 * MIB, 0, handle, 0))
ok(torch.call("cuMemRelease", torch.make("cuMemRetainAllocationHandle", (1 << 30) + 4096)))
ok(torch.call("cuMemUnmap", 1 << 30, 20 * MIB))
torch.allocate(100 * MIB)
END
    run -0 ncclmem show run
    has_row "PyTorch's allocator 122.0"
}

@test "a handle that is opened twice and closed twice leaves the job's heap alone" {
    record <<'END'
start()
malloc = ctypes.CDLL(None).malloc
malloc.restype = ctypes.POINTER(ctypes.c_int * 6)
address = c_void_p()
for _ in range(2):
    ok(cuda.cuIpcOpenMemHandle_v2(byref(address)))
ok(cuda.cuIpcCloseMemHandle(address))
blocks = [malloc(24).contents for _ in range(16)]
for block in blocks:
    block[:] = [100] * 6
ok(cuda.cuIpcCloseMemHandle(address))
assert all(block[:] == [100] * 6 for block in blocks)
END
}

@test "every way to exit at once ends the recording" {
    for ending in _exit _Exit quick_exit; do
        record --force <<<"start(); launch(9); torch.allocate(10 * MIB); ctypes.CDLL('libc.so.6').$ending(0)"
        run -0 ncclmem show run
        has_row "PyTorch's allocator 12.0"
        never_says killed
    done
}

@test "a kernel is measured at its first use, and only its later launches on each GPU are work" {
    # Each reading of this NVML raises the signal.
    STANDIN_GPUS=2 STANDIN_NVML=signals record <<'END'
import signal
readings = []
signal.signal(signal.SIGUSR1, lambda *_: readings.append(1))
start()
nothing = ctypes.CFUNCTYPE(ctypes.c_int, c_void_p)(lambda _: 0)
def is_measured(call, *arguments):
    readings.clear()
    ok(call(*arguments, 0, nothing))
    return bool(readings)
for gpu in 0, 1:
    ok(cuda.cuDevicePrimaryCtxRetain(byref(c_void_p()), gpu))
    for call in cuda.cuLaunchKernelEx_inner, cuda.cuLibraryGetModule_inner:
        calls = (1, 4096, 1), (2, 4096, 2), (1, 8192, 1), (1, 8192, 1), (1, 4096, 1)
        measured = [is_measured(call, *each) for each in calls]
        # The stand-in's NVML lists a process on one GPU only.
        assert gpu or measured == [True, False, True, False, False], measured
END
    equal "$(awk '$2 == "at" { work = $4 } END { print work }' run/*.rec)" 6
}
