#!/usr/bin/env bats
# ncclmem record --nccl: the same job on another NCCL.

load ../support/common
load ../support/recording

cached() { # RELEASE
    echo "$NCCLMEM_CACHE/cu12/$1/nvidia/nccl/lib/libnccl.so.2"
}

# Python that prints the files of NCCL that are mapped.
PRINT_MAPPED='print("mapped:", *sorted({line.split()[-1] for line in open("/proc/self/maps") if "nccl" in os.path.basename(line.split()[-1])}))'

# As PyTorch's: it links the NCCL beside it, and needs that function of it.
build_framework() { # FILE FUNCTION [CC_FLAG...]
    install_nccl 2.30.7 wheel
    cc -xc - -o "$1" -Lwheel -Wl,--no-as-needed -l:libnccl.so.2 -Wl,--allow-shlib-undefined \
        "-Wl,--disable-new-dtags,-rpath,$PWD/wheel" "${@:3}" <<END
int ncclGetVersion(int *code), $2(void);
int version(void) { int code = 0; ncclGetVersion(&code); return code; }
int use(void) { return $2(); }
int main(void) { return 0; }
END
}

@test "a job that links NCCL is recorded on the chosen release" {
    run -0 ncclmem record --nccl 2.19.3 --offline -o run -- "$STANDINS/linked-job"
    equal "$output" ""
    run -0 ncclmem show run
    says "NCCL 2.19.3"
    says "Communicator"
}

@test "by an RPATH, a name or a path, a process gets one NCCL" {
    build_framework libtorch.so ncclGroupStart -shared -fPIC
    run -0 record --nccl 2.18.3 <<END
$PRINT_MAPPED
print(ctypes.CDLL("./libtorch.so").version())
for name in "libnccl.so.2", "libnccl.so", os.path.abspath("wheel/libnccl.so.2"), "/gone/libnccl.so.2.19":
    ctypes.CDLL(name)
start()
init("world", 1, 0).allreduce(1)
$PRINT_MAPPED
END
    equal "$output" "mapped:" 21803 "mapped: $(cached 2.18.3)"
    run -0 ncclmem show run
    says "NCCL 2.18.3"
}

@test "without --nccl, a job keeps its own" {
    run -0 record <<<"load_nccl('2.19.3'); $PRINT_MAPPED"
    equal "$output" "mapped: $(cached 2.19.3)"
}

@test "a launch script's own LD_PRELOAD changes nothing, even if it names an NCCL" {
    [ ${#IN_JOB[@]} = 0 ] || skip "a sanitizer's runtime must come first, and be preloaded"
    write_job <<<"start(); init('world', 1, 0); $PRINT_MAPPED"
    for preload in libm.so.6 "$(cached 2.30.7)"; do
        run -0 ncclmem record --force --nccl 2.19.3 -o run -- env "LD_PRELOAD=$preload" "${TRAIN[@]}"
        equal "$output" "mapped: $(cached 2.19.3)"
        run -0 ncclmem show run
        says "NCCL 2.19.3"
    done
}

@test "a virtualenv, the system's and a file of any name will do, and vLLM's choice gives way" {
    install_nccl 2.24.3 venv/lib/python3.12/site-packages/nvidia/nccl/lib
    install_nccl 2.28.3 system
    cp "$(cached 2.19.3)" patched.so
    cp "$(cached 2.30.7)" for-vllm.so
    write_job <<<'start(); init("world", 1, 0, ctypes.CDLL(os.environ["VLLM_NCCL_SO_PATH"]))'
    export VLLM_NCCL_SO_PATH=$PWD/for-vllm.so LD_LIBRARY_PATH=$LD_LIBRARY_PATH:system
    for choice in venv:2.24.3 system:2.28.3 mine=patched.so:2.19.3 patched.so:2.19.3; do
        ncclmem record --force --nccl "${choice%:*}" -o run -- "${TRAIN[@]}"
        run -0 ncclmem show run
        says "NCCL ${choice#*:}"
        says "Communicator"
    done
}

@test "a function that the release lacks is named, in a library and in a program" {
    build_framework libtorch.so ncclCommSplit -shared -fPIC
    write_job <<<'load_nccl(); ctypes.CDLL("./libtorch.so")'
    run -1 ncclmem record --nccl 2.17.1 -o run -- "${TRAIN[@]}"
    says_once "ncclmem: NCCL 2.17.1 lacks ncclCommSplit which ./libtorch.so needs; choose a later --nccl"
    run -0 ncclmem record --force --nccl 2.18.3 -o run -- "${TRAIN[@]}"
    equal "$output" ""

    build_framework program ncclCommSplit -Wl,-z,now
    run -127 ncclmem record --force --nccl 2.17.1 -o run -- ./program
    says_once "NCCL 2.17.1 lacks ncclCommSplit which ./program needs"
}

@test "a weak import needs nothing" {
    echo '#pragma weak ncclCommSplit' >weak.h
    build_framework libtorch.so ncclCommSplit -shared -fPIC -include weak.h
    run -0 record --nccl 2.17.1 <<<'print(ctypes.CDLL("./libtorch.so").version())'
    equal "$output" 21701
}

@test "a release is fetched, unless --offline" {
    mkdir -p wheels tree/nvidia_nccl_cu12-2.24.3.dist-info
    install_nccl 2.24.3 tree/nvidia/nccl/lib
    info=$(echo tree/*.dist-info)
    printf 'Metadata-Version: 2.1\nName: nvidia-nccl-cu12\nVersion: 2.24.3\n' >"$info/METADATA"
    printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >"$info/WHEEL"
    touch "$info/RECORD"
    python3 -m zipfile -c wheels/nvidia_nccl_cu12-2.24.3-py3-none-any.whl tree/*
    export PIP_NO_INDEX=1 PIP_FIND_LINKS=$PWD/wheels
    run -3 ncclmem record --nccl 2.24.3 --offline -o run -- true
    says "NCCL 2.24.3 is not in the cache"
    run -0 record --nccl 2.24.3 <<<"load_nccl(); $PRINT_MAPPED"
    says "mapped: $(cached 2.24.3)"
}

@test "what is not one NCCL is refused before --force has removed anything" {
    record <<<'start()'
    for item in 2.18..2.19 2.18.3,2.19.3; do
        run -2 ncclmem record --force --nccl $item -o run -- true
        says "--nccl: '$item' is more than one library"
    done
    run -3 ncclmem record --force --nccl ./gone -o run -- true
    says "gone does not exist"
    run -3 ncclmem record --force --nccl train.py -o run -- true
    says "cannot load NCCL: $PWD/train.py"
    run -3 ncclmem record --force --nccl "$STANDINS/libframework.so" -o run -- true
    says "libframework.so is no NCCL: it lacks ncclGetVersion"
    run -0 ncclmem show run
}
