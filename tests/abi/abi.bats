#!/usr/bin/env bats
# Our declarations of NVIDIA's interfaces, against the headers that ci/setup unpacks.

load ../support/common

setup() {
    cd "$BATS_TEST_DIRNAME" || return
    [ -d ../../build-headers ] || skip "run ci/setup test, for NVIDIA's headers"
    CHANGED=$BATS_TEST_TMPDIR
    mkdir "$CHANGED/sensors"
}

compile() { # FILE [FLAG...]
    "${CC:-cc}" -fsyntax-only -I"$CHANGED" "${@:2}" @compile_flags.txt "$1"
}

# Its include guard keeps the newest out.
compile_for_oldest_nccl() {
    compile nccl.c -include ../../build-headers/nccl-oldest/nccl.h
}

# Puts an edited copy of one of our headers ahead of it.
change() { # HEADER SED_SCRIPT
    sed -E "$2" "../../common/sensors/$1" >"$CHANGED/sensors/$1"
    run -1 cmp "../../common/sensors/$1" "$CHANGED/sensors/$1"
}

@test "our declarations are NVIDIA's" {
    for file in *.c; do
        compile "$file"
    done
    compile_for_oldest_nccl
}

@test "two fields of the config that change places are refused" {
    change nccl.h 's/\bmin_ctas, max_ctas\b/max_ctas, min_ctas/'
    run -1 compile nccl.c
    says "NcclConfig.min_ctas is not laid out as ncclConfig_t.minCTAs"
    run -0 compile_for_oldest_nccl
    change nccl.h 's/\bmagic, version\b/version, magic/'
    run -1 compile_for_oldest_nccl
    says "NcclConfig.magic is not laid out as ncclConfig_t.magic"
}

@test "a process entry of NVML that is shifted is refused" {
    change nvml.h 's/unsigned pid;/unsigned first, pid;/'
    run -1 compile nvml.c
    says "NvmlProcess.pid is not laid out as nvmlProcessInfo_t.pid"
}

@test "a wrong constant is refused" {
    change constants.h 's/(NO_COLOR = )-1/\10/; s/(LOCATION_DEVICE = )1/\12/'
    run -1 compile nccl.c
    says "ABI_NCCL_NO_COLOR is not NCCL_SPLIT_NOCOLOR"
    run -1 compile recorder.c
    says "ABI_CU_LOCATION_DEVICE is not"
}

@test "a wrong signature or size is refused" {
    change nccl.h 's/(\(\*MemAlloc\)\(void \*\*memory, )size_t/\1int/'
    run -1 compile nccl.c
    says "MEMBER(Nccl, MemAlloc) is not Result(void **, size_t)"
    change nvshmem.h 's/padding\[96\]/padding[88]/'
    run -1 compile nvshmem.c
    says "NvshmemInitArgs is not the size of"
}
