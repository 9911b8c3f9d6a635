#!/usr/bin/env bats
# The call sites in a recording: causes, functions and folded stacks.

load ../support/common
load ../support/recording

# Three graphs of four calls, on the stand-in that takes 2 MiB for each captured call.
record_graphs() { # [PYTHON_FOR_THE_LIBRARY]
    local nccl=${1:-'load_nccl("2.19.3")'}
    record <<END
start()
comm = init("world", 1, 0, $nccl)
comm.allreduce(1)
graphs = [capture(lambda: [comm.allreduce(1) for _ in range(4)]) for _ in range(3)]
END
}

@test "NCCL's memory is shown by cause and function, and kernel code by its library" {
    record_graphs
    run -0 ncclmem show run
    has_row "44.0 NCCL"
    has_row "24.0 graph work buffers"
    has_row "24.0 uploadWork < enqueue: 12 allocations of 2 MiB (cuMemCreate)"
    has_row " 8.0 sendProxyConnect: 1 allocation of 8 MiB (cuMemCreate)"
    has_row "50.0 libnccl.so.2: 1 call of ncclCommInitRank"
    has_row "30.0 stack reservation: 1500 bytes per GPU thread"
    never_says "note"
    ncclmem show run --format json >run.json
    equal "$(from_json '[(s["function"], s["bytes"] >> 20) for s in it["profile"]["sources"]
                        if s["cause"] == "graph_work"]' <run.json)" "[('uploadWork < enqueue', 24)]"
}

@test "folded stacks add up to the peak, and a name with a semicolon stays one frame" {
    record <<'END'
start()
init("world", 1, 0).allreduce(1)
graphs = [capture(launch) for _ in range(5)]
for graph in graphs[1:]:
    ok(cuda.cuGraphExecDestroy(graph))
torch.allocate(100 * MIB)
Library("lib;odd\n.so").allocate(6 * MIB)
END
    run -0 ncclmem show run --format folded
    [[ $output =~ $'\n'"NCCL;channel metadata;"[^$'\n']*";create;initChannel;"[^$'\n']*";cuMemCreate 12582912" ]]
    equal "$(grep -c "^lib,odd.*so;the workload's buffers;.*;lib,odd?.so+0x[0-9a-f]*;cuMemAlloc 6291456$" <<<"$output")" 1
    equal "$(awk '{ sum += $NF } END { print sum }' <<<"$output")" \
        "$(ncclmem show run --format json | from_json 'it["ranks"][0]["peak"]["gpu_bytes"]')"
}

@test "names come from the same build alone: where it was, or in the cache" {
    install_nccl 2.19.3 own
    record_graphs 'ctypes.CDLL("own/libnccl.so.2")'
    rm -r own
    run -0 ncclmem show run
    says "graph work buffers"

    rm -r "$NCCLMEM_CACHE"
    install_nccl 2.18.3 own
    run -0 ncclmem show run
    has_row "NCCL 44.0"
    has_row "24.0 libnccl.so.2: 12 allocations of 2 MiB (cuMemCreate)"
    says "NCCL's memory has no causes, as $PWD/own/libnccl.so.2 is not here, has changed or is stripped."
    says "\`ncclmem fetch 2.19.3\` brings it"
    never_says "graph work buffers"

    rm own/*
    mkfifo own/libnccl.so.2
    run -0 timeout 20 "$BUILD/ncclmem" show run
}

@test "a library with no build id is known by its segments" {
    mkdir own
    objcopy -R .note.gnu.build-id "$STANDINS/libnccl-2.19.3.so" own/libnccl.so.2
    record_graphs 'ctypes.CDLL("own/libnccl.so.2")'
    run -0 ncclmem show run
    says "uploadWork < enqueue"
    objcopy -R .note.gnu.build-id "$STANDINS/libnccl-2.30.7.so" own/libnccl.so.2
    run -0 ncclmem show run
    says "NCCL's memory has no causes"
}

@test "pinned memory has call sites, and is counted once" {
    record <<'END'
start()
pin = ctypes.cast(ctypes.CDLL(None).sched_yield, c_void_p)
for address, size in (1 << 40, 8), ((1 << 40) + 512, 8), (1 << 41, 3 * MIB + 1):
    ok(cuda.cuMemHostAlloc_inner(byref(c_void_p(address)), c_size_t(size), 0, 0, pin))
import mmap
kept = mmap.mmap(-1, 64 * MIB)
torch.allocate(2 * MIB)
import time
time.sleep(1.5)
torch.allocate(2 * MIB)
END
    ncclmem show run --format json >run.json
    equal "$(from_json '[(s["count"], s["bytes"] >> 20) for s in it["profile"]["sources"]
                        if s["owner"] == "pinned host memory"]' <run.json)" "[(3, 5)]"
    equal "$(from_json '[o["bytes"] >> 20 for o in it["ranks"][0]["peak"]["owners"]
                        if o["owner"] == "pinned"]' <run.json)" "[5]"
}

@test "a quarter of a million call sites are kept, and past that the totals stay right" {
    STANDIN_NVML=absent record <<'END'
start()
library = Library("libnvshmem_host.so")
nothing = ctypes.cast(ctypes.CDLL(None).sched_yield, c_void_p).value
allocate = ctypes.cast(cuda.cuMemAlloc_inner, c_void_p)
address = c_uint64()
arguments = (c_uint64 * 5)(ctypes.addressof(address), 0, 0, 0, nothing)
for i in range(1, 260001):
    address.value, arguments[1] = 2 * MIB * i, i
    library.own.framework_call(allocate, arguments)
END
    run -0 ncclmem show run
    has_row "NVSHMEM 520000.0"
    says "The job passed the recorder's limit of call sites"
    [ "$(ncclmem show run --format folded | wc -l)" -gt 250000 ]
}

@test "calls that share a reading are charged to what they have in common, and never to one of them" {
    STANDIN_NVML=slow record <<'END'
start()
for _ in range(20):
    ok(cuda.cuModuleLoadData(byref(c_void_p()), b".entry run"))
for _ in range(20):
    capture(launch)
for _ in range(20):
    ok(cuda.cuModuleLoadData(byref(c_void_p()), b".entry run"))
    capture(launch)
import time
time.sleep(1)
END
    ncclmem show run --format json >run.json
    read -r code graphs total < <(from_json '*(sum(o["bytes"] >> 20 for o in it["ranks"][0]["last"]["owners"]
        if o["owner"] in owners) for owners in (["code"], ["graphs"], ["code", "graphs", "unattributed"]))' <run.json)
    equal "$total" 162
    [ "$code" -ge 42 ]
    [ "$code" -le 82 ]
    [ "$graphs" -le 80 ]
    [ $((code + graphs)) -lt 162 ]
}

@test "what a rank's figure gains while a communicator ends is no peak" {
    RANK=0 STANDIN_FAULT=linger:ncclCommDestroy:0 record <<'END'
start()
import time
comm = init("world", 1, 0)
began = time.monotonic()
comm.destroy()
assert time.monotonic() - began > 0.6
END
    run -0 ncclmem show run
    has_row "total on the GPU 366.0"
}

@test "an owner's own peak is written, though the rank held more before" {
    record <<'END'
start()
other, cublas = Library("libother.so"), Library("libcublas.so.12")
other.free(other.allocate(600 * MIB))
cublas.free(cublas.allocate(500 * MIB))
END
    cp -r run before
    run -1 ncclmem compare before run --budget owner=cuBLAS,max=499M
    run -0 ncclmem compare before run --budget owner=cuBLAS,max=500M
}

@test "a recorder that stops writes to no file of the job's, and raises no SIGPIPE" {
    record <<'END'
start()
os.closerange(2, 1024)
data = os.open("data", os.O_WRONLY | os.O_CREAT)
torch.allocate(2 * MIB)
END
    ls run/*.stopped.rec
    [ ! -s data ]
    write_job <<'END'
import signal, time
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
start()
time.sleep(0.3)
os.closerange(3, 1024)
torch.allocate(2 * MIB)
END
    set -o pipefail
    ncclmem record --force -o run -- "${TRAIN[@]}" 2>&1 | true
    ls run/*.stopped.rec
}
