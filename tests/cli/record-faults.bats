#!/usr/bin/env bats
# The recorder never harms a job, and a recording is read as far as it is whole.

load ../support/common
load ../support/recording

@test "input, output, flags and the exit code pass through" {
    write_job <<'END'
start()
print(input(), sys.argv[1:])
print("said", file=sys.stderr)
sys.exit(7)
END
    run -7 --separate-stderr ncclmem record -o run -- "${TRAIN[@]}" --help -o 'a b' <<<typed
    equal "$output" "typed ['--help', '-o', 'a b']"
    equal "${stderr:-}" said
}

start_waiting_job() {
    write_job <<'END'
import signal, time
signal.signal(signal.SIGTERM, lambda *_: sys.exit(9))
start()
torch.allocate(50 * MIB)
time.sleep(60)
END
    "$BUILD/ncclmem" record -o run -- "${TRAIN[@]}" 3>&- &
    job=$!
    eventually shows "PyTorch's allocator *52.0"
}

shows() {
    ncclmem show run 2>&1 | grep -q "$1"
}

@test "a running job can be shown, and its signals are its own" {
    start_waiting_job
    run -0 ncclmem show run
    says "so far"
    kill -TERM "$job"
    wait "$job" || code=$?
    equal "$code" 9
    run -0 ncclmem show run
    never_says "so far"
    never_says "no end"
}

@test "a recording outlasts SIGKILL" {
    start_waiting_job
    kill -KILL "$job"
    wait "$job" || true
    run -0 ncclmem show run
    has_row "PyTorch's allocator 52.0"
    says "Rank 0: the recording has no end. The process was killed"
}

GOES_ON='
for i in range(2000):
    launch(50)
    torch.free(torch.allocate((2 + i % 7 * 2) * MIB))
print("done")'

@test "a full disk ends the recording, the job goes on, and no verdict is clean" {
    unshare --user --map-root-user --mount true || skip "this user cannot make namespaces"
    write_job <<<"start()$GOES_ON"
    mkdir disk
    # shellcheck disable=SC2016 # the inner shell expands them
    run -2 unshare --user --map-root-user --mount bash -c \
        'mount -t tmpfs -o size=12k none disk && "$0" record -o disk/run -- "$@" && "$0" show disk/run' \
        "$BUILD/ncclmem" "${TRAIN[@]}"
    says_once "is no longer recorded, and goes on: No space left on device"
    says "done"
    has_row "CUDA context and streams 300.0"
    says "CANNOT TELL whether the job grows, as a recorder stopped."
    never_says "No rank grows"
}

@test "so does a limit on the size of files, and the recorder then no longer looks live" {
    run -0 record <<END
import resource, signal
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
start()
resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))$GOES_ON
shown = subprocess.run(["$BUILD/ncclmem", "show", "run"], env={}, stdout=subprocess.PIPE, text=True)
print("exit", shown.returncode, shown.stdout)
END
    says "its file has reached the largest size allowed"
    says "done"
    says "exit 2"
    never_says "so far"
    never_says "killed"
    run -2 ncclmem show run --format json
    equal "$(from_json 'it["cannot_tell"]' <<<"$output")" "a recorder stopped"
    ncclmem report run -o page.html
    grep -q "cannot tell" page.html
}

@test "with a rank's file missing, only growth is a verdict" {
    for kept in 0 8; do
        record_training $kept --force
        rm "$(grep -lE '^.... process [0-9]+ [0-9]+ 2 ' run/*.rec)"
        run -$((kept ? 1 : 2)) ncclmem show run
        says "Only 3 of the 4 ranks of world were recorded."
        never_says "No rank grows"
        never_says "does not grow"
    done
}

@test "a copy of a file, whole or not, changes nothing" {
    record_training 0
    clean=$(ncclmem show run)
    files=(run/*.rec)
    cp "${files[0]}" "${files[0]%.rec} (1).rec"
    head -n 12 "${files[1]}" >"run/a copy.rec"
    run -0 ncclmem show run
    equal "$output" "$clean"
}

@test "a job with few descriptors is recorded, and one with none left is told its limit" {
    run -0 record <<'END'
import resource
resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128))
start()
END
    equal "$output" ""
    shows "CUDA context and streams"
    run -0 record --force <<'END'
import resource
resource.setrlimit(resource.RLIMIT_NOFILE, (3, 3))
cuda.cuStreamCreate(byref(stream), 0)
END
    says "is not recorded, and goes on: it has as many open files as \`ulimit -n\` allows"
}

@test "a job that loads more NCCLs than there are hooks for is told so" {
    record <<'END'
start()
for copy in range(200):
    nccl = ctypes.CDLL(shutil.copy(f"{STANDINS}/libnccl-2.30.7.so", f"./libnccl.so.{copy}"))
    nccl.ncclCommInitRank, nccl.ncclAllReduce, nccl.ncclCommDestroy
END
    run -0 ncclmem show run
    says "The job passed the recorder's limit of functions"
}

@test "a job that takes our descriptor keeps its own file clean" {
    run -0 record <<END
start()
os.dup2(os.open("own", os.O_WRONLY | os.O_CREAT), 200)$GOES_ON
END
    says "the job closed its file"
    says "done"
    [ ! -s own ]
}

@test "a folder that has gone leaves the job running" {
    run -0 record <<<"shutil.rmtree('run'); start()$GOES_ON"
    says "is not recorded, and goes on: No such file or directory"
    says "done"
}

@test "other preloads and tunables stay" {
    write_job <<<'print(os.environ["GLIBC_TUNABLES"], "libframework" in open("/proc/self/maps").read())'
    LD_PRELOAD=$STANDINS/libframework.so GLIBC_TUNABLES=glibc.malloc.check=0 \
        run -0 ncclmem record -o run -- "${TRAIN[@]}"
    equal "$output" "glibc.malloc.check=0:glibc.rtld.optional_static_tls=65536 True"
}

@test "a preload that needs thread-local room loads, and a small stack keeps its size" {
    write_job <<'END'
import threading
threading.stack_size(64 << 10)
thread = threading.Thread(target=print, args=["ran"])
thread.start()
END
    LD_PRELOAD=$STANDINS/libeager.so run -0 ncclmem record -o run -- "${TRAIN[@]}"
    equal "$output" ran
}

@test "a job can exit from a signal handler, and call the driver from a constructor" {
    timeout -s KILL 30 "$BUILD/ncclmem" record -o first -- "$STANDINS/awkward-job" handler
    timeout -s KILL 30 "$BUILD/ncclmem" record -o second -- "$STANDINS/awkward-job" constructor \
        "$STANDINS/libeager.so"
    run -0 ncclmem show second
    has_row "CUDA context and streams 300.0"
}

@test "a result of two registers comes back whole" {
    run -0 record <<'END'
class Team(ctypes.Structure):
    _fields_ = [(name, ctypes.c_int) for name in ("ranks", "rank", "stride")]
start()
world = init("world", 1, 0)
world.nccl.ncclFutureTeam.restype = Team
print(world.nccl.ncclFutureTeam(world.handle).stride)
END
    equal "$output" 7
}

@test "a second GPU that is first used in a capture neither spoils nor loses that" {
    STANDIN_GPUS=2 record <<'END'
start()
world = init("world", 1, 0)
capture(lambda: (world.allreduce(256), ok(cuda.cuDevicePrimaryCtxRetain(byref(c_void_p()), 1))))
END
    run -0 ncclmem show run --format workload
    says "capture: {graph: graph1, steps: [allreduce: {size: 1K}]}"
}

@test "only the settings of NCCL, NVSHMEM and CUDA are stored, as they are at init" {
    SECRET_TOKEN=hunter2 NCCL_VERSION=2 NVSHMEM_SYMMETRIC_SIZE=1G record <<'END'
os.environ.update(NCCL_BUFFSIZE="1048576", NCCL_TOPO_DUMP_FILE="/home/me/a b.xml")
start()
init("world", 1, 0).allreduce(1)
END
    run -1 grep -r -e hunter2 -e SECRET -e PATH= run
    grep -q NVSHMEM_SYMMETRIC_SIZE=1G run/*.rec
    run -0 ncclmem show run --format workload
    says 'NCCL_BUFFSIZE: "1048576"'
    says "Settings of the site: NCCL_TOPO_DUMP_FILE."
    never_says NCCL_VERSION
    never_says "/home"
    never_says "$(hostname)-"
}

@test "a recording is replaced or added to only when asked, and other files never" {
    record <<<'start()'
    echo mine >run/notes.txt
    before=$(cat run/*.rec)
    run -2 ncclmem record -o run -- touch ran
    says "run holds a recording; --force replaces it"
    run -127 ncclmem record --force -o run -- no-such-program
    equal "$(cat run/*.rec)" "$before"
    [ ! -e ran ]

    record --append <<<'start()'
    shows "2 ranks"
    record --force <<<'start()'
    shows "1 rank "
    equal "$(cat run/notes.txt)" mine

    echo samples >run/audio.rec
    run -2 ncclmem record --force -o run -- true
    says "audio.rec is no recording"
    equal "$(cat run/audio.rec)" samples
}

@test "bad usage names the way out" {
    run -2 ncclmem record -o run torchrun --nproc-per-node 2
    says "put -- before the job's command"
    run -2 ncclmem record -- true
    says "ncclmem record -o DIR -- COMMAND"
    run -2 ncclmem record -o run --machine h100x9 -- true
    says "--machine: "
    run -2 ncclmem record -o /dev/null/run -- true
    says "cannot write in /dev/null/run"
    run -2 ncclmem record -o run -- env -u LD_PRELOAD -u LD_AUDIT "$BUILD/ncclmem" record -o other -- true
    says "being recorded already"
    run -2 ncclmem show run --format xml
    says "--format: "
}

@test "an empty recording says why" {
    ncclmem record -o run -- true
    run -2 ncclmem show run
    says "run is empty: no process of the job has used a GPU"
    rm run/loaded
    run -2 ncclmem show run
    says "the command did not load the recorder"
    mkdir other
    run -2 ncclmem show other
    says "has not written to it"
}

@test "a file that is cut or damaged is read up to there, and says so" {
    record <<<"start()$GOES_ON"
    file=$(echo run/*.rec)
    cp "$file" whole
    { head -n 50 whole && sed -n 51p whole | head -c 9; } >"$file"
    run -2 ncclmem show run
    says "CANNOT TELL whether the job grows, as a file is not whole."
    says "$file:51: it is cut short here"
    has_row "CUDA context and streams 300.0"
    sed '60s/$/0/' whole >"$file"
    run -2 ncclmem show run
    says "$file:60: it is damaged here"
    sed '1s/2/3/' whole >"$file"
    run -2 ncclmem show run
    says "$file:1: "
    says "newer"
}

@test "a file that went through Windows reads the same, and a huge one is refused" {
    record <<<'start()'
    clean=$(ncclmem show run)
    sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' run/*.rec
    run -0 ncclmem show run
    equal "$output" "$clean"
    file=$(echo run/*.rec)
    iconv -t UTF-16 "$file" >wide.rec
    run -2 ncclmem show wide.rec
    says "wide.rec:1: "
    says "was saved as UTF-16"
    truncate -s 257M run/*.rec
    run -2 ncclmem show run
    says "at most 256 MiB"
}
