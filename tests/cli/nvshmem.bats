#!/usr/bin/env bats
# bench_nvshmem.

load ../support/common

install_nvshmem() { # MINOR FOLDER
    mkdir -p "$2"
    cp "$STANDINS/libnvshmem-3.$1.so" "$2/libnvshmem_host.so.3"
}

@test "init stands apart from the context, and from the NCCL that it starts" {
    install_nvshmem 4 venv/lib/python3.12/site-packages/nvidia/nvshmem/lib
    install_nccl 2.19.3 venv/lib/python3.12/site-packages/nvidia/nccl/lib
    run -0 launch 2 nvshmem --nvshmem venv --nccl venv --size 10M -o out.csv \
        --env NVSHMEM_DISABLE_NCCL --env NVSHMEM_DISABLE_NCCL=1
    has_row "3.4.5 (default) 2.19.3 300.0 268.0 40.0 -40.0 -200.0 68.0"
    has_row "3.4.5 NVSHMEM_DISABLE_NCCL=1 2.19.3 300.0 70.0 40.0 -40.0 -2.0 68.0"
    equal "$(rows out.csv label,nccl,ranks,fabric)" "3.4.5 2.19.3 1 native"
    never_says "warning"
}

@test "the gate misses no NVSHMEM that is gone from the cache, though NCCL is named in full" {
    install_nvshmem 4 cache/nvshmem/cu13/3.4.5/nvidia/nvshmem/lib
    install_nvshmem 9 cache/nvshmem/cu13/3.9.5/nvidia/nvshmem/lib
    use_launcher 1
    what=(bench_nvshmem base.csv --offline --launcher "$PWD/launcher" --nccl 2.19.3 --nvshmem "3.4.5,latest")
    run -0 ncclmem gate --update "${what[@]}"
    rm -r cache/nvshmem/cu13/3.9.5
    run -2 ncclmem gate "${what[@]}"
    says "Nothing was compared with the baseline's 3.9.5"
}

@test "releases are swept and compared, with a PE per GPU" {
    install_nvshmem 4 cache/nvshmem/cu13/3.4.5/nvidia/nvshmem/lib
    install_nvshmem 9 cache/nvshmem/cu13/3.9.5/nvidia/nvshmem/lib
    STANDIN_GPUS=3 run -0 launch 3 nvshmem --nvshmem 3.4..3.9 --nccl 2.19.3 -o out.csv
    equal "$(rows out.csv label,ranks)" "3.4.5 3" "3.9.5 3"
    run -1 ncclmem compare --from 3.4.5 --to 3.9.5 out.csv
    says "init: +10.0 MiB, all ranks"
}

@test "it does without an NCCL that was not asked for" {
    install_nvshmem 4 lib
    echo "not a library" >lib/libnccl.so.2
    LD_LIBRARY_PATH=$PWD/lib:$STANDINS run -0 launch 1 nvshmem --size 10M
    has_row "3.4.5 none 300.0 70.0 40.0 -40.0 -2.0 68.0"
}

@test "what cannot work says why" {
    install_nvshmem 4 lib
    run -3 launch 1 nvshmem --nvshmem 3.4.5
    says "run \`ncclmem fetch --nvshmem 3.4.5\`"
    run -3 launch 1 nvshmem --nvshmem "$STANDINS/libnccl-2.19.3.so"
    says "not the host library of NVSHMEM 3"
    run -2 launch 1 nvshmem --nvshmem lib --nccl 2.18.3,2.19.3
    says "give them one NCCL"
    run -2 launch 1 nvshmem --nvshmem lib --fabric socket
    STANDIN_PES=1 run -4 launch 2 nvshmem --nvshmem lib --ranks 2
    says "NVSHMEM has 1 PEs, not 2"
    STANDIN_FAULT=fail:nvshmem_init:0 run -4 launch 1 nvshmem --nvshmem lib
    says "nvshmemx_hostlib_init_attr returned 7"
    STANDIN_GPU_MIB=1000 run -4 launch 1 nvshmem --nvshmem lib
    says "oom at malloc"
}

@test "a workload loops over NVSHMEM's init, and uses its heap with NCCL" {
    install_nvshmem 4 lib
    cat >w.yaml <<'END'
sweeps:
  - workload: w
    steps:
      - init
      - repeat:
          times: 8
          check_leaks: true
          steps: [nvshmem_init, nvshmem_malloc, allreduce: {buffer: buffer}, nvshmem_free, nvshmem_finalize]
END
    run -1 launch 1 matrix w.yaml --nvshmem lib --nccl 2.19.3 -o out.csv
    says "GPU memory: GROWS by 68.0 MiB per cycle"
    equal "$(rows out.csv label,gpu_delta_bytes step=nvshmem_malloc)" "3.4.5 64"
    echo "not a library" >lib/libnccl.so.2
    LD_LIBRARY_PATH=$PWD/lib:$STANDINS run -1 launch 1 matrix w.yaml
    says "no NCCL was found"
}
