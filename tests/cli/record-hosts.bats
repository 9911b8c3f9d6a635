#!/usr/bin/env bats
# The recorder in processes that are not as ours: shims, launch scripts, other builds and old glibc.

load ../support/common
load ../support/recording

ROOT=$BATS_TEST_DIRNAME/../..

needs_plain_build() {
    [ ${#IN_JOB[@]} = 0 ] || skip "a sanitizer's runtime must come first, and be preloaded"
}

@test "a handler that exits while the recorder writes hangs neither its thread nor another" {
    run -0 timeout -s KILL 20 "$BUILD/ncclmem" record -o run -- "$STANDINS/awkward-job" destructors
    run -0 ncclmem show run
    has_row "CUDA context and streams 300.0"
    never_says "no end"
}

@test "a thread that is cancelled leaves no lock of the recorder's held" {
    run -0 timeout -s KILL 20 "$BUILD/ncclmem" record -o run -- "$STANDINS/awkward-job" cancel
}

@test "under a shim that takes managed memory, the job runs and that memory is named" {
    needs_plain_build
    write_job <<'END'
start()
allocate, made = ctypes.cast(cuda.cuMemAlloc_v2, c_void_p), c_uint64()
ok(torch.own.framework_call(allocate, (c_uint64 * 5)(ctypes.addressof(made), 100 * MIB)))
END
    LD_PRELOAD=$STANDINS/libshim.so timeout -s KILL 20 "$BUILD/ncclmem" record -o run -- "${TRAIN[@]}"
    run -0 ncclmem show run
    has_row "managed memory of PyTorch 102.0"
    has_row "total on the GPU 302.0"
}

@test "no library of ours has a name that could be taken for NCCL's" {
    run -0 record --machine h100x8 <<'END'
names = {os.path.basename(line.split()[-1]) for line in open("/proc/self/maps") if "/preload/" in line}
print(len(names), [name for name in names if "nccl" in name])
END
    says "2 []"
}

@test "a process that is given its own LD_PRELOAD is recorded, and sees only that" {
    needs_plain_build
    write_job <<'END'
start()
init("world", 1, 0).allreduce(1)
print(os.environ.get("LD_PRELOAD"), sys.argv[1:], "libframework" in open("/proc/self/maps").read())
END
    run -0 ncclmem record -o run -- env "LD_PRELOAD=$STANDINS/libframework.so" "${TRAIN[@]}" 'a b'
    equal "$output" "$STANDINS/libframework.so ['a b'] True"
    run -0 ncclmem show run
    has_comm_row "world [0] 20.0"

    NCCL_DEBUG=INFO RANK=2 run -0 ncclmem record --force -o run --machine h100x8 -- \
        env -u LD_PRELOAD "${TRAIN[@]}"
    says "is GPU 2 of 8"
    says "None [] False"
    ncclmem show run | grep -q "^world"
}

@test "a script keeps its name and arguments under its own LD_PRELOAD, and so do its children" {
    needs_plain_build
    write_job <<<'start()'
    # shellcheck disable=SC2016 # the script expands them
    printf '#!/bin/bash -e\nread -r name </proc/$$/comm; echo "$name $0 $# $LD_PRELOAD"; "$@"\n' >launch
    chmod +x launch
    run -0 ncclmem record -o run -- env LD_PRELOAD=libm.so.6 ./launch "${TRAIN[@]}"
    equal "$output" "launch ./launch 3 libm.so.6"
    run -0 ncclmem show run
    has_row "CUDA context and streams 300.0"
}

@test "a process that cannot be recorded says so, and no verdict is clean" {
    needs_plain_build
    write_job <<<'start(); launch(1000)'
    loader=$(ldd "$BUILD/ncclmem" | grep -o '/[^ ]*/ld-linux[^ ]*')
    run -0 ncclmem record -o run -- env LD_PRELOAD= "$loader" "$STANDINS/awkward-job"
    says_once "is not recorded, and goes on: the job has replaced LD_PRELOAD"
    run -2 ncclmem show run
    says "the job used CUDA, and could not be recorded"

    ncclmem record --force -o run -- "${TRAIN[@]}"
    run -0 ncclmem show run
    run -0 ncclmem record --append -o run -- env -u LD_AUDIT "${TRAIN[@]}"
    says_once "is not recorded, and goes on: the job has replaced LD_AUDIT"
    run -2 ncclmem show run
    says "CANNOT TELL whether the job grows, as a process was not recorded."
    never_says "No rank grows"
}

@test "a job and an NCCL that were built with -fno-plt are followed, and get the twin's settings" {
    run -1 grep -E "JUMP_SLOT.* (nccl|getenv)" <(readelf -rW "$STANDINS"/{no-plt-job,libnccl-2.30.7-no-plt.so})
    NCCL_DEBUG=INFO RANK=5 run -0 ncclmem record -o run --machine h100x8 -- "$STANDINS/no-plt-job"
    says "is GPU 5 of 8"
    run -0 ncclmem show run
    says "1 rank of no-plt-job"
    has_comm_row "world [5] 20.0"
    never_says "not seen"
    run -0 ncclmem show run --format workload
    says "allreduce: {size: 1K, op: max, calls: 8} # the job made 100"
}

@test "a function is followed when the job takes its address" {
    ncclmem record -o run -- "$STANDINS/awkward-job"
    run -0 ncclmem show run --format workload
    has_row " - destroy"
    never_says "Not replayed"
}

@test "where the loader cannot be made to ask, calls are named as missing and a twin is refused" {
    needs_plain_build
    unshare --user --map-root-user --mount true || skip "this user cannot make namespaces"
    without_proc=(unshare --user --map-root-user --mount bash -c 'mount -t tmpfs none /proc && "$@"' -)
    ncclmem record -o run -- "${without_proc[@]}" "$STANDINS/awkward-job"
    run -0 ncclmem show run
    says "Calls to these were bound past the recorder, and may be missing: ncclCommDestroy."

    run ! ncclmem record --force -o run --machine h100x8 -- "${without_proc[@]}" \
        env NCCL_TOPO_FILE=run/machine.xml "$STANDINS/no-plt-job"
    says "this NCCL cannot be given the twin's settings"
}

# Prints each function of the library's that this machine's glibc did not have by 2.28.
too_new_in() {
    local known
    known=$(ldd "$1" | grep -o '/[^ ]*' | xargs nm -D --defined-only |
        sed -nE 's/.* ([^ @]+)@+GLIBC_2\.([0-9]|1[0-9]|2[0-8])(\.[0-9]+)?$/\1/p')
    nm -D --undefined-only "$1" | awk '$1 == "U" { print $2 }' | grep -vxF "$known" || true
}

@test "the libraries that go into a job need no more than glibc 2.28" {
    for library in "$BUILD"/preload/{recorder,twin}/*.so; do
        [ -f "$library" ]
        equal "$(too_new_in "$library")" ""
        run -1 grep -E 'GLIBC_(2\.(29|[3-9][0-9])|ABI)' <(readelf -V "$library")
    done
    [ -n "$(too_new_in "$STANDINS/libcuda.so.1")" ]
}

@test "a job is recorded on a twin under the loader of glibc 2.28" {
    needs_plain_build
    sysroot=$(echo "$ROOT"/build-headers/glibc-2.28/*/sysroot)
    [ -d "$sysroot" ] || skip "ci/setup test gets that glibc where there is micromamba"
    old=(cc "--sysroot=$sysroot" -B"$sysroot/usr/lib64" -L"$sysroot/lib64" -D_GNU_SOURCE -fPIC -fno-plt
        -I"$ROOT" -I"$ROOT/common" -I"$ROOT/build-headers/cuda" -I"$ROOT/build-headers/crt"
        -idirafter /usr/include)
    from=$ROOT/tests/standins libraries=(-L. -ldl -lpthread -lm)
    "${old[@]}" -shared -o libbooks.so "$from"/{books,cuda_device,cuda_stream,driver,faults}.c "${libraries[@]}"
    libraries+=(-lbooks)
    "${old[@]}" -shared -o libcuda.so.1 "$from"/{cuda,job,twin}_driver.c "${libraries[@]}"
    "${old[@]}" -shared -o libnvidia-ml.so.1 "$from"/{nvml,twin_nvml}.c "${libraries[@]}"
    "${old[@]}" -shared -o libnccl.so.2 -DVERSION_CODE=23007 -DCUDA_FLAVOUR='""' -Wl,-Bsymbolic \
        "$from"/nccl_*.c "${libraries[@]}"
    "${old[@]}" -o job "$from/linked_job.c" -l:libcuda.so.1 -l:libnccl.so.2 "${libraries[@]}" \
        "-Wl,--dynamic-linker=$sysroot/lib64/ld-2.28.so"

    NCCL_DEBUG=INFO RANK=1 run -0 ncclmem record -o run --machine h100x8 -- env LD_BIND_NOW=1 \
        "LD_LIBRARY_PATH=$PWD:$sysroot/lib64" LD_PRELOAD=libm.so.6 ./job
    says "is GPU 1 of 8"
    run -0 ncclmem show run
    has_row "CUDA context and streams 300.0"
    has_comm_row "world [1] 20.0"
    never_says "no end"
}
