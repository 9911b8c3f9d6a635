#!/usr/bin/env bats
# Jobs whose verdict or figures are easy to get wrong: on the host, in helpers, and in few launches.

load ../support/common
load ../support/recording

needs_own_heap() {
    [ -z "${IN_JOB[*]}" ] || skip "a sanitizer has a heap of its own"
}

@test "a leak under an early peak, one that is freed for a last pass, and one at the very end" {
    write_job <<'END'
start()
launch(10)
torch.free(torch.allocate((2 if sys.argv[1] == "late" else 4096) * MIB))
launch(20000 if sys.argv[1] == "late" else 0)
kept = []
for _ in range(40):
    launch(1 if sys.argv[1] == "late" else 50)
    kept.append(torch.allocate(100 * MIB))
if sys.argv[1] == "freed":
    list(map(torch.free, kept))
    for _ in range(4):
        launch(30)
        torch.free(torch.allocate(2 * MIB))
END
    for kind in kept freed late; do
        STANDIN_GPU_MIB=81920 ncclmem record -o $kind -- "${TRAIN[@]}" $kind
        run -1 ncclmem show $kind
        says "GROWING: rank 0 gained "
    done
}

@test "a graph that is kept at each step is growth, with the line that captures it" {
    record <<'END'
start()
wait_for_reading()
for _ in range(40):
    ok(cuda.cuGraphLaunch(capture(lambda: launch(8)), stream))
END
    run -1 ncclmem show run
    says "in CUDA graphs, to 80 MiB, in steps of 2 MiB, made at job.py:"
    says "in capture, from train.py:5."
}

@test "communicators come before what they pin, though that is more" {
    record <<'END'
start()
nccl, made = load_nccl(), byref(c_void_p())
for step in range(12):
    launch(100)
    nccl.ncclCommInitRank(made, 1, UniqueId(b"%d" % step), 0); cuda.cuMemHostAlloc(made, 400 * MIB, 0)
launch(100)
END
    run -1 ncclmem show run
    run -0 grep GROWING <<<"$output"
    [[ ${lines[0]} == *"keeps making communicators"* && ${lines[1]} == *"with those communicators"* ]]
    run -1 ncclmem show run --ignore nccl
    never_says "with those communicators"
}

@test "a stream that takes a destroyed one's place is measured too" {
    # Each reading of this NVML raises the signal.
    STANDIN_NVML=signals record <<'END'
import signal
readings = []
signal.signal(signal.SIGUSR1, lambda *_: readings.append(1))
start()
nothing = ctypes.CFUNCTYPE(ctypes.c_int, c_void_p)(lambda _: 0)
def readings_of(call):
    readings.clear()
    ok(call(0, 0, 0, 0, nothing))
    return len(readings)
create, destroy = cuda.cuStreamCreate_inner, cuda.cuStreamDestroy_inner
assert [readings_of(call) > 0 for call in (create, destroy, create, create)] == [True, False, True, True]
END
}

@test "an optimizer's state is warm-up until a third of the work, and a rise after that" {
    for case in "280 No rank grows" "400 Rose: rank 0 gained 200 MiB"; do
        rm -rf run
        record <<END
start()
launch(${case%% *})
Library("liboptimizer.so").make("cuMemAlloc_v2", 200 * MIB)
launch(1000 - ${case%% *})
END
        run -0 ncclmem show run
        says "${case#* }"
    done
}

@test "kernels that load ever more rarely, and ever larger passing buffers, are no growth" {
    record <<'END'
start()
for step in range(100):
    launch(50)
    torch.free(torch.allocate((2 + 2 * step) * MIB))
    step in (26, 33, 45, 75) and ok(cuda.cuModuleLoadData(byref(c_void_p()), b".entry run"))
END
    run -0 ncclmem show run
    never_says GROWING
}

# Runs the line before each of 14 pauses, in which the recorder reads the host.
record_host() { # LINE
    record <<END
import _thread, mmap, time
libc = ctypes.CDLL(None)
libc.malloc.restype = c_void_p
def touched(size):
    return c_void_p(ctypes.memset(libc.malloc(size), 1, size))
start()
kept = []
for step in range(14):
    launch(100)
    $1
    time.sleep(0.3)
launch(50)
END
}

@test "the heap that is kept at each checkpoint is growth" {
    needs_own_heap
    record_host 'touched(36 * MIB)'
    run -1 ncclmem show run
    says "MiB in host: heap in use, to 5"
    never_says "in steps of"
    run -0 ncclmem show run --ignore host
}

@test "the heap is still read after the job has long held its lock" {
    needs_own_heap
    # malloc_stats() prints under that lock, here into a pipe that is full.
    record <<'END'
import subprocess
start()
libc = ctypes.CDLL(None)
libc.malloc.restype = c_void_p
reader = subprocess.Popen("sleep 1.2; cat >/dev/null", shell=True, stdin=subprocess.PIPE)
os.dup2(reader.stdin.fileno(), 2)
os.write(2, bytes(65536))
libc.malloc_stats()
time.sleep(0.1)
ctypes.memset(libc.malloc(200 * MIB), 1, 200 * MIB)
wait_for_reading(host_mib=200)
END
    run -0 ncclmem show run
    grep -qE '^host: heap in use +2[0-9]{2}[.]' <<<"$output"
}

@test "private mappings that are kept are growth, while a mapped file is not pinned" {
    needs_own_heap
    record_host 'kept += mmap.mmap(-1, 36 * MIB, flags=mmap.MAP_PRIVATE), mmap.mmap(-1, 99 * MIB); kept[-2].write(bytes(36 * MIB))'
    run -1 ncclmem show run
    says "MiB in host: other mappings"
    never_says pinned
}

@test "free heap is cache" {
    needs_own_heap
    # Each thread has a heap of its own, whose top stays in use.
    record_host '_thread.start_new_thread(lambda: [[*map(libc.free, [touched(MIB // 10) for _ in range(300)][:-1])], time.sleep(9)], ())'
    run -0 ncclmem show run
    says "MiB in host: free heap"
    says "malloc_trim(0)"
}

@test "what forked loaders keep counts towards their rank, however slow their pages are to read" {
    record <<'END'
start()
shared, workers = b"x" * 512 * MIB, []
for _ in range(24):
    orders, to_worker = os.pipe()
    if not os.fork():
        os.close(to_worker)
        kept = [b"x" * 2 * MIB for _ in iter(lambda: os.read(orders, 1), b"")]
        os._exit(0)
    workers.append(to_worker)
for step in range(20):
    launch(100)
    [os.write(worker, b".") for worker in workers]
    wait_for_reading(host_mib=512 + 48 * step + 40)
launch(50)
END
    run -1 ncclmem show run
    says "1 rank of python"
    says "MiB in host: helpers"
    # The 512 MiB that each of them shares with the rank are not theirs.
    equal "$(ncclmem show run --format json | from_json '900 < it["growth"][0]["held_bytes"] >> 20 < 1400')" True
}

@test "pinned and registered memory have an owner, a line and a peak of their own" {
    record <<'END'
start()
torch.free(torch.allocate(100 * MIB))
offload = Library("liboffload.so")
ok(offload.call("cuMemHostRegister_v2", 1 << 40, 288 * MIB, 0))
Library("libstaging.so").make("cuMemHostAlloc", 8 * MIB, 0)
ok(offload.call("cuMemHostUnregister", 1 << 40))
END
    run -0 ncclmem show run
    has_row "pinned host memory 296.0"
    has_row "pinned: liboffload.so 288.0"
    has_row "pinned: libstaging.so 8.0"
    says "in call, from train.py:5"
}

@test "the blocks that PyTorch's pinned cache adds now and then are no growth, and a leak there is" {
    write_job <<'END'
start()
library, kib = Library(sys.argv[1]), int(sys.argv[2])
for step in range(40):
    launch(100)
    step % 5 or library.make("cuMemHostAlloc", kib << 10, 0)
END
    ncclmem record -o cache -- "${TRAIN[@]}" libtorch_cuda.so 4096
    run -0 ncclmem show cache
    says "Rose: rank 0 gained 24 MiB in pinned: libtorch_cuda.so"
    ncclmem record -o leak -- "${TRAIN[@]}" libtorch_cuda.so 32768
    run -1 ncclmem show leak
    says "MiB in pinned: libtorch_cuda.so, to 256 MiB, in steps of 32 MiB, made at"
    ncclmem record -o own -- "${TRAIN[@]}" libstaging.so 4096
    run -1 ncclmem show own
    says "more and more allocations in pinned: libstaging.so: 8 at 4 MiB each"
}

@test "workers that hold a context are no ranks, and count towards the memory to reserve" {
    record <<'END'
import time
rank = spawn(2)
start()
if "WORKER" in os.environ:
    print(flush=True)
    sys.exit(sys.stdin.read() or None)
init("world", 2, rank).allreduce(1)
workers = [subprocess.Popen([sys.executable, *sys.argv], env=dict(os.environ, WORKER="1"),
                            stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in range(2)]
[worker.stdout.readline() for worker in workers]
time.sleep(0.3)
[worker.communicate() for worker in workers]
END
    run -0 ncclmem show run
    says "run: 2 ranks of"
    has_row "helper processes 608.0 608.0"
    says "Memory to reserve: 1,010 MiB"
}

@test "memory that comes to a rank while it holds imports is named as that" {
    record <<'END'
import time
start()
for step in range(14):
    launch(100)
    ok(cuda.cuMemImportFromShareableHandle(byref(c_uint64()), (step + 1) * MIB, 1))
    ok(cuda.driver_allocate(None, byref(c_void_p()), c_size_t(128 * MIB)))
    time.sleep(0.3)
launch(50)
END
    run -1 ncclmem show run
    says "in memory imported from other processes, to 1,792 MiB, in steps of 128 MiB"
    says "made at train.py:6."
    never_says unattributed
}

@test "a buffer from ncclMemAlloc outside the framework is in the memory to reserve" {
    record <<'END'
start()
allocate = ctypes.cast(load_nccl().ncclMemAlloc, c_void_p)
for library, mib in (Library("libdeep.so"), 64), (torch, 32):
    ok(library.own.framework_call(allocate, (c_uint64 * 5)(ctypes.addressof(scratch), mib * MIB)))
END
    run -0 ncclmem show run
    has_row "ncclMemAlloc 64.0"
    has_row "PyTorch's allocator 34.0"
    says "Memory to reserve: 366 MiB"
}

# A rank that waits for a child, which runs the Python on stdin.
record_helper() {
    record <<END
if "HELPS" not in os.environ:
    rank = spawn(1)
    start()
    init("world", 1, rank).allreduce(256)
    sys.exit(subprocess.call([sys.executable, *sys.argv], env=dict(os.environ, HELPS="1")))
start()
$(cat)
END
}

@test "a helper's leak is growth, though its rank launches nothing meanwhile" {
    record_helper <<<'[(launch(100), torch.allocate(64 * MIB)) for _ in range(24)]'
    run -1 ncclmem show run
    says "GROWING: rank 0 gained"
    says "in helper processes"
}

@test "a helper that runs out of memory does so for its rank" {
    record_helper <<<'cuda.cuMemAlloc_v2(byref(c_void_p()), c_size_t(1 << 40))'
    run -0 ncclmem show run
    says "OUT OF MEMORY: on rank 0, helper processes asked for 1,048,576 MiB"
}

@test "a rank that stops for lack of memory has not gone on through its helper" {
    record <<'END'
if "HELPS" in os.environ:
    start()
    sys.exit(launch(100))
rank = spawn(1)
start()
init("world", 1, rank).allreduce(256)
cuda.cuMemAlloc_v2(byref(c_void_p()), c_size_t(1 << 40))
subprocess.call([sys.executable, *sys.argv], env=dict(os.environ, HELPS="1"))
END
    run -0 ncclmem show run
    says "OUT OF MEMORY: on rank 0"
    never_says "the job went on"
}

@test "what the host held before it was first read is no rise" {
    record <<'END'
ballast = b"x" * 200 * MIB
start()
for step in range(40):
    launch(100)
    torch.free(torch.allocate(2 * MIB))
    step == 20 and wait_for_reading()
END
    run -0 ncclmem show run
    never_says Rose
}
