#!/usr/bin/env bats
# ncclmem fetch, through the real pip, from wheels made here.

load ../support/common

make_wheel() { # CUDA VERSION [FILE [PRODUCT]]
    local product=${4:-nccl}
    local name=nvidia_${product}_cu$1-$2 tree=tree/$1-$2
    mkdir -p wheels "$tree/nvidia/$product/lib" "$tree/$name.dist-info"
    echo "library $2" >"$tree/nvidia/$product/lib/${3:-libnccl.so.2}"
    printf 'Metadata-Version: 2.1\nName: nvidia-%s-cu%s\nVersion: %s\n' "$product" "$1" "$2" \
        >"$tree/$name.dist-info/METADATA"
    printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >"$tree/$name.dist-info/WHEEL"
    touch "$tree/$name.dist-info/RECORD"
    python3 -m zipfile -c "wheels/$name-py3-none-any.whl" "$tree"/*
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    make_wheel 12 2.18.3
    make_wheel 12 2.19.3
    make_wheel 12 2.20.5 other.so
    make_wheel 13 2.28.9
    make_wheel 13 2.26.2
    make_wheel 13 2.26.2.post1
    make_wheel 12 3.4.5 libnvshmem_host.so.3 nvshmem
}

setup() {
    common_setup
    export PIP_NO_INDEX=1 PIP_FIND_LINKS=$BATS_FILE_TMPDIR/wheels
}

cached() {
    cat cache/cu*/*[0-9]/nvidia/nccl/lib/libnccl.so.2 2>/dev/null
}

# Puts a pip3 on the path whose `install` unpacks, and then waits for the file `go`.
slow_pip() {
    mkdir bin
    cat >bin/pip3 <<END
#!/bin/sh
"$(command -v python3)" -m pip "\$@" || exit
case "\$*" in *install*) echo >>installs; until [ -e go ]; do sleep 0.05; done ;; esac
END
    chmod +x bin/pip3
    PATH=$PWD/bin:$PATH
}

@test "a version is fetched once, and then needs no pip" {
    run -0 --separate-stderr ncclmem fetch 2.19.3
    equal "$(cat "$output")" "library 2.19.3"
    PATH=/none run -0 "$BUILD/ncclmem" fetch 2.19.3
    says "already cached"
}

@test "a virtualenv that has no pip, as uv makes them, fetches with the next one" {
    python3 -m venv --without-pip venv
    PATH=$PWD/venv/bin:$PATH run -0 ncclmem fetch 2.18..2.19
    equal "$(cached)" "library 2.18.3" "library 2.19.3"
    PATH=$PWD/venv/bin run -3 "$BUILD/ncclmem" fetch 2.28.9+cu13
    says "uv pip install pip"
}

@test "a range, another flavour and the listing" {
    run -0 ncclmem fetch 2.18..2.19 latest+cu13
    equal "$(cached)" "library 2.18.3" "library 2.19.3" "library 2.28.9"
    run -0 ncclmem fetch --list
    says $'NCCL for CUDA 12\n  published: 2.18.3 2.19.3 2.20.5\n  cached: 2.18.3 2.19.3\n'
    says $' 2.28.9\n  cached: 2.28.9\nNCCL for CUDA 11\n  published: none\n  cached: none\n'

    PIP_FIND_LINKS=$PWD run -0 ncclmem fetch --list --cuda 12
    says "warning: pip lists no release of nvidia-nccl-cu12"
    says $'  published: 2.18.3 2.19.3 2.20.5\n  cached: 2.18.3 2.19.3\n'
}

@test "the default cache is the user's" {
    unset NCCLMEM_CACHE
    XDG_CACHE_HOME=$PWD/home run -0 ncclmem fetch --cuda 13 2.28.9
    [ -f home/ncclmem/cu13/2.28.9/nvidia/nccl/lib/libnccl.so.2 ]
}

@test "what cannot be fetched says why, and leaves nothing" {
    run -3 ncclmem fetch 2.21.5
    says "pip could not fetch nvidia-nccl-cu12==2.21.5"
    run -3 ncclmem fetch 2.20.5
    says "holds no libnccl.so.2"
    run -2 ncclmem fetch 2.30..2.31
    says "no wheel for CUDA 12 matches 2.30..2.31"
    run -2 ncclmem fetch newest
    run -2 ncclmem fetch
    PATH=/none run -3 "$BUILD/ncclmem" fetch 2.18.3
    says "needs pip3"
    NCCLMEM_CACHE=/dev/null/cache run -2 ncclmem fetch 2.18.3
    says "set NCCLMEM_CACHE"
    equal "$(find cache -mindepth 2 -type d)" ""
}

@test "an interrupted fetch is not mistaken for a whole one" {
    slow_pip
    "$BUILD/ncclmem" fetch 2.19.3 >log 2>&1 3>&- &
    eventually test -e installs
    kill -KILL $!
    wait || true
    equal "$(cached)" ""
    touch go
    run -0 ncclmem fetch 2.19.3
    equal "$(ls cache/cu12)" 2.19.3 2.19.3.lock
}

@test "of two fetches at once, the second waits and does not download" {
    slow_pip
    "$BUILD/ncclmem" fetch 2.19.3 >first 2>&1 3>&- &
    local first=$!
    eventually test -e installs
    "$BUILD/ncclmem" fetch 2.19.3 >second 2>&1 3>&- &
    eventually grep -q fetching second
    touch go
    wait "$first"
    wait $!
    equal "$(wc -l <installs)" 1
    equal "$(cached)" "library 2.19.3"
}

@test "a matrix's releases are fetched, NVSHMEM's too" {
    printf 'sweeps:\n- {bench: leak, nccl: [old=2.18, system]}\n- {bench: nvshmem, nvshmem: 3.4.5}\n' >m.yaml
    run -0 ncclmem fetch --matrix m.yaml
    equal "$(cached)" "library 2.18.3"
    run -0 ncclmem fetch --nvshmem --list --cuda 12
    says "cached: 3.4.5"
}

@test "run fetches what is missing, unless it is offline" {
    echo 'sweeps: [{bench: leak, nccl: 2.19.3}]' >m.yaml
    run ncclmem run m.yaml --launcher true --offline
    equal "$(cached)" ""
    run ncclmem run m.yaml --launcher true
    equal "$(cached)" "library 2.19.3"
    run -3 ncclmem run m.yaml --launcher true --nccl 2.21.5
    says "--offline uses what is cached"
}

@test "a release comes from its newest re-packaged wheel, and keeps its name" {
    run -0 ncclmem fetch 2.26+cu13
    equal "$(cat cache/cu13/2.26.2/nvidia/nccl/lib/libnccl.so.2)" "library 2.26.2.post1"
    rm -r cache
    run -0 ncclmem fetch 2.26.2+cuda13.0
    equal "$(cached)" "library 2.26.2.post1"
}

@test "a library of another architecture in a shared cache is neither used nor lost" {
    foreign=cache/cu12/2.19.3-riscv64/nvidia/nccl/lib/libnccl.so.2
    mkdir -p "${foreign%/*}"
    echo foreign >foreign
    cp foreign $foreign
    run -0 --separate-stderr ncclmem fetch 2.19.3
    local own=2.19.3-$HOSTTYPE
    equal "$output" "$PWD/cache/cu12/${own%-x86_64}/nvidia/nccl/lib/libnccl.so.2"
    cmp foreign $foreign
    run -0 ncclmem fetch --list
    says "cached: 2.19.3"
}
