#!/usr/bin/env bats
# Which line of a job holds its memory, in every format.

load ../support/common
load ../support/recording

# Each step has four passing tensors from one helper. With KEEP, a fifth from the same helper stays.
record_steps() { # FOLDER
    write_job <<'END'
def block(mib):
    return Tensor(new(mib * MIB), mib * MIB)
start()
torch.allocate(2000 * MIB)
weights, kept = block(int(os.environ.get("WEIGHTS", 100))), []
tensors.tensor_on_cpu(500 * MIB)
for step in range(int(os.environ.get("STEPS", 24))):
    passing = [block(64) for _ in range(4)]
    launch(100)
    del passing
    "KEEP" in os.environ and kept.append(block(32))
END
    ncclmem record -o "$1" -- "${TRAIN[@]}"
}

KEPT="train.py:3 in block, from train.py:12"

@test "tensors that pile up inside the cache are named with their line" {
    KEEP=1 record_steps run
    run -1 ncclmem show run
    says "GROWING: rank 0 keeps more and more tensors: 24 at 32 MiB each, 768 MiB in all, made at $KEPT. That is"
    says_once GROWING
    has_row "PyTorch's allocator 2002.0"
    has_row "live tensors 1092.0"
    has_row "736.0 23 live tensors $KEPT"
    has_row "100.0 1 live tensors train.py:3 in block, from train.py:6"
    never_says "were not followed"
    never_says "$PWD/train.py"

    run -1 ncclmem show run --stacks
    says "$(printf '%s\n' "    $PWD/train.py:12 in <module>" "    $PWD/train.py:3 in block")"
    run -0 ncclmem show run --ignore host,tensors
    says "Left out of the verdict: live tensors."
    run -2 ncclmem show run --ignore tensor
    says "--ignore: "

    run -1 ncclmem show run --format json
    equal "$(from_json 'it["verdict"], *(it["growth"][0][key] for key in ("count", "each_bytes", "line"))' <<<"$output")" \
        "grows 24 $((32 << 20)) $KEPT"
    equal "$(from_json '[o["bytes"] >> 20 for o in it["ranks"][0]["last"]["owners"] if o["owner"] == "tensors"]' <<<"$output")" "[868]"
    equal "$(from_json 'it["lines"][0]["stack"][-1]' <<<"$output")" "$PWD/train.py:3 in block"

    run -0 ncclmem show run --format folded
    has_row "PyTorch's allocator;live tensors;$PWD/train.py:12 in <module>;$PWD/train.py:3 in block $((736 << 20))"
    equal "$(awk '{ sum += $NF } END { print sum / 1048576 }' <<<"$output")" 2304
    run -0 ncclmem show run --format trace
    equal "$(from_json '[e["args"]["line"] for e in it["traceEvents"] if e["ph"] == "i"]' <<<"$output")" "['$KEPT']"
    ncclmem report run -o page.html
    grep -q " 23  live tensors  *$KEPT" page.html
}

@test "a steady loop does not grow, and compare names the line that has come to hold more" {
    record_steps before
    run -0 ncclmem show before
    says "No rank grows."
    record_steps again
    run -0 ncclmem compare before again
    says "ok  live tensors: 356 MiB"
    STEPS=2 record_steps short
    run -2 ncclmem compare before short
    says "may have stopped early"
    WEIGHTS=400 record_steps larger
    run -1 ncclmem compare before larger
    equal "${lines[0]}" "REGRESSION  live tensors: 356 -> 656 MiB"
    equal "${lines[1]}" "  +300 MiB made at train.py:3 in block, from train.py:6"
    KEEP=1 record_steps leaking
    run -1 ncclmem compare before leaking
    says "GROWING: rank 0 keeps more and more tensors: 24 at 32 MiB each, 768 MiB in all, made at $KEPT"
}

@test "a tensor that is replaced by a larger one is no leak, and what it leaves behind is cache" {
    record <<'END'
start()
for step in range(1, 60):
    torch.allocate(2 * step * MIB)
    past = Tensor(new(2 * step * MIB), 2 * step * MIB)
    launch(50)
END
    run -0 ncclmem show run
    says "Cache: rank 0 gained "
    says "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True"
    says "Rose: rank 0 gained "
    says "made at train.py:5."
    equal "$(ncclmem show run --format json | from_json 'it["verdict"]')" cache
}

@test "a scalar that is kept at each step counts once those come to a granule" {
    write_job <<'END'
start()
for step in range(50):
    tensors.tensors_keep(512, int(sys.argv[1]))
    launch(10)
END
    ncclmem record -o few -- "${TRAIN[@]}" 1
    run -0 ncclmem show few
    ncclmem record -o many -- "${TRAIN[@]}" 200
    run -1 ncclmem show many
    says "10,000 at 0.0005 MiB each, 4.9 MiB in all, made at train.py:4."
}

@test "the layers of a few passes, a queue that changes hands and scalars beside a workspace are no growth" {
    write_job <<'END'
def make(size):
    return Tensor(new(size), size)
def layer():
    launch(20)
    return make(8 * MIB)
start()
if sys.argv[1] == "queue":
    queue = [make(8 * MIB) for _ in range(60)]
    for step in range(60):
        queue[step] = layer()
elif sys.argv[1] == "scalars":
    kept = [(make(512 if step else 32 * MIB), launch(20)) for step in range(100)]
else:
    for _ in range(int(sys.argv[1])):
        out = [layer() for _ in range(32)]
END
    for kind in 2 3 4 queue scalars; do
        ncclmem record -o $kind -- "${TRAIN[@]}" $kind
        run -0 ncclmem show $kind
    done
}

@test "one tensor that is kept of the many that a line makes is growth, however long the job" {
    write_job <<'END'
def layer():
    launch(2)
    return Tensor(new(MIB), MIB)
start()
kept = []
for step in range(int(sys.argv[1])):
    passing = [layer() for _ in range(32)]
    kept += passing[:int(sys.argv[2])]
    while passing:
        launch(passing.pop() and 2)
END
    for steps in 8 20 50 65 80 95 110 130 160 200 400; do
        for kept in 0 1; do
            ncclmem record --force -o run -- "${TRAIN[@]}" $steps $kept
            run -$kept ncclmem show run
        done
    done
}

@test "a backward pass is one fall, however slow, so a longer forward pass after it is no growth" {
    record <<'END'
start()
for launches in 10, 60:
    layers = [(launch(launches), Tensor(new(MIB), MIB)) for _ in range(32)]
    while layers and launches == 10:
        launch(layers.pop() and 20)
END
    run -0 ncclmem show run
}

@test "a tensor that is joined up grows if the GPU cannot take that, and is not hidden by another leak" {
    write_job <<'END'
start()
torch.allocate(600 * MIB)
for step in range(1, 60):
    joined = Tensor(new(8 * step * MIB), 8 * step * MIB)
    tensors.tensors_keep(MIB, 1)
    launch(50)
END
    STANDIN_GPU_MIB=1024 ncclmem record -o tight -- "${TRAIN[@]}"
    run -1 ncclmem show tight
    [[ $(grep -m 1 GROWING <<<"$output") == "GROWING: rank 0 gained "*"made at train.py:5. "* ]]
    ncclmem record -o roomy -- "${TRAIN[@]}"
    run -1 ncclmem show roomy
    [[ $(grep ^Rose <<<"$output") == *"made at train.py:5." ]]
}

@test "an allocator that its tensors have filled is no cache" {
    record <<'END'
start()
launch(500)
torch.allocate(400 * MIB)
tensors.tensor_delete(new(396 * MIB), 396 * MIB)
launch(500)
END
    run -0 ncclmem show run
    says "Rose: rank 0 gained 40"
    never_says Cache
}

@test "when memory runs out, the line that asked and the lines that held it are named" {
    STANDIN_GPU_MIB=1024 record <<'END'
start()
torch.allocate(600 * MIB)
big = Tensor(new(500 * MIB), 500 * MIB)
del big
held = [new(100 * MIB) for _ in "abc"]
assert torch.call("cuMemAlloc_v2", ctypes.addressof(scratch), 400 * MIB) == 2
END
    run -0 ncclmem show run
    says "in call, from train.py:7."
    says "the largest lines, on rank 0 when it ran out"
    has_row "live tensors 500.0 300.0"
    equal "$(ncclmem show run --format json | from_json '[(l["count"], l["bytes"] >> 20) for l in it["ranks"][0]["out_of_memory"]["lines"]][0]')" "(3, 300)"
}

@test "a thread with no frames works for the backward pass, or for its communicator's line" {
    [ "$(uname -m)" = x86_64 ] || skip "the backward pass is followed on x86-64 only"
    record <<'END'
start()
tensors.tensor_in_backward(70 * MIB)
world = init("world", 1, 0)
world.allreduce(1)
END
    run -0 ncclmem show run --format json
    equal "$(from_json '[(l["bytes"] >> 20, l["line"].split()[-1]) for l in it["lines"] if l["owner"] in ("tensors", "nccl")]' <<<"$output")" \
        "[(70, 'train.py:3'), (20, 'train.py:4')]"
    run -0 ncclmem show run --format workload
    never_says train.py
}

@test "Python on autograd's thread stands on the backward pass, and two passes at once lend no line" {
    [ "$(uname -m)" = x86_64 ] || skip "the backward pass is followed on x86-64 only"
    record <<'END'
import threading
def backward(work):
    def on_thread(_):
        ctypes.CDLL(None).prctl(15, b"pt_autograd_0", 0, 0, 0)
        work()
    tensors.run_pass(ctypes.CFUNCTYPE(None, c_void_p)(on_thread))
def beside():
    ctypes.CDLL(None).prctl(15, b"inherited", 0, 0, 0)
    other = threading.Thread(target=tensors.tensor_in_backward, args=(30 * MIB,))
    other.start()
    other.join()
start()
backward(lambda: new(50 * MIB))
backward(beside)
END
    run -0 ncclmem show run --format folded
    says "train.py:14 in <module>;$PWD/train.py:7 in backward;$PWD/train.py:6 in on_thread;$PWD/train.py:14 in <lambda> $((50 << 20))"
    has_row "PyTorch's allocator;live tensors $((30 << 20))"
}

@test "under cudaMallocAsync each allocation from PyTorch's pool is a tensor" {
    record <<'END'
start()
torch.make("cuMemAllocAsync", 8 * MIB, stream.value)
END
    run -0 ncclmem show run
    has_row "live tensors 8.0"
    says "in call, from job.py:"
}

@test "a million live tensors take under 64 MiB, and a long steady loop writes little" {
    [ -z "${IN_JOB[*]}" ] || skip "a sanitizer has a heap of its own"
    write_job <<'END'
import resource
start()
for step in range(200):
    passing = [eval(compile("Tensor(new(MIB), MIB)", f"f{i}.py", "eval")) for i in range(50)]
    launch(20)
tensors.tensors_keep(512, 1000000)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10)
END
    plain=$("${TRAIN[@]}")
    recorded=$(ncclmem record -o run -- "${TRAIN[@]}")
    [ $((recorded - plain)) -lt 48 ]
    [ "$(cat run/*.rec | wc -c)" -lt 100000 ]
}
