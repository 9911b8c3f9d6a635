#!/usr/bin/env bats
# The benchmarks that behave as jobs do, a workload's tables, and ncclmem show.

load ../support/common

RESULTS=$BATS_TEST_DIRNAME/../../results/h200

@test "by default there are kernels between captured calls, which cost more" {
    run -0 launch 2 graph_sweep --nccl 2.30.7 --graphs 2 --ops 16 -o out.csv
    equal "$(rows out.csv params,gpu_delta_bytes step=capture)" "compute=on graphs=2 ops=16 8"
    run -0 launch 2 graph_sweep --nccl 2.30.7 --graphs 2 --ops 16 --compute off,on -o out.csv
    equal "$(rows out.csv params,gpu_delta_bytes step=capture)" \
        "graphs=2 ops=16 0" "compute=on graphs=2 ops=16 8"
    says "2.30.7  compute=off"
    run -0 ncclmem report out.csv -o page.html
    grep -q compute=off page.html
}

@test "tune finds graph mixing, and never advises it without its risk" {
    run -0 inquire tune graph_sweep --nccl 2.30.7 --graphs 4 --ops 32
    says "# Risk: WRONG RESULTS OR A HANG"
    grep -A1 "WRONG RESULTS" <<<"$output" | grep -qx "export NCCL_GRAPH_MIXING_SUPPORT=0"
}

@test "by default each communicator gets five calls, and with single traffic one" {
    for program in comm_sweep ib_hca_sweep; do
        local flags=(--nccl 2.30.7 --comms 2 --size 4K --hcas 1 -o out.csv)
        run -0 launch 2 $program "${flags[@]}"
        equal "$(rows out.csv step index=2 | xargs)" \
            "init allreduce_tiny allreduce allreduce_large allgather reducescatter destroy"
        grep -q traffic=mixed out.csv
        run -0 launch 2 $program "${flags[@]}" --traffic single
        equal "$(rows out.csv step index=2 | xargs)" "init allreduce destroy"
        run -1 grep traffic= out.csv
    done
}

# shellcheck disable=SC2016 # the matrix's own $
@test "beside a matrix, --compute and --traffic are for the benchmarks that have them" {
    echo 'sweeps: [{bench: graph_sweep}, {bench: comm_sweep}, {bench: footprint},
        {workload: w, params: {traffic: 4K}, steps: [init, {allreduce: {size: $traffic}}]}]' >m.yaml
    run -0 ncclmem run m.yaml --dry-run --nccl 2.30.7 --compute off --traffic single
    equal "$(grep '^\[' <<<"$output" | cut -d' ' -f3-)" "graph_sweep graphs=30 ops=64" \
        "comm_sweep comms=8 create=init" "footprint large=33554432 small=1024" "w traffic=4096"
}

@test "a search uses rows that have the old defaults only when it is given those" {
    rm -r cache
    run -3 ncclmem bisect --offline --good 2.18.3 --bad 2.19.3 --results "$RESULTS/graphs.csv" graph_sweep
    run -1 ncclmem bisect --offline --good 2.18.3 --bad 2.19.3 --results "$RESULTS/graphs.csv" graph_sweep --compute off
}

@test "what is taken after init leaves out the job's own cache, and counts a group that is made after it" {
    echo "sweeps: [{workload: w, steps: [init, {alloc: {size: 1G}}, {init: {comm: tp}},
        {allreduce: {comm: tp, size: 1K}}, free]}]" >w.yaml
    run -0 launch 2 matrix w.yaml --nccl 2.30.7
    has_row "2.30.7 taken after init 50.0"
}

@test "bench_parallel gives each group, and counts those that are made late" {
    run -0 launch 8 parallel --nccl 2.30.7 --tp 2 --dp 2 --pp 2 --ep 4 --size 4K --create init,split
    has_row "2.30.7 (default) communicator world 100.0 62.0"
    for group in tp dp pp ep; do
        has_row "2.30.7 (default) communicator $group 20.0 12.0"
    done
    has_row "2.30.7 (default) total 480.0"
    has_row "2.30.7 (default) taken after init 118.0"
    has_row "2.30.7 create=split taken after init 70.0"
}

@test "bench_parallel's parameters decide its ranks and its groups" {
    run -0 "$BUILD/bench_parallel" --tp 2 --dp 2,4 --pp 2 --dry-run
    says "dp=2 ep=1 pp=2 tp=2, 8 ranks"
    says "dp=4 ep=1 pp=2 tp=2, 16 ranks"
    says "comm 3 into 2 groups with stride 2"
    run -2 "$BUILD/bench_parallel" --dp 2 --ep 3 --dry-run
    says "ep=3 must divide tp x dp, which is 4"
    run -2 "$BUILD/bench_parallel" --dp 2 --ranks 2 --dry-run
    says "no case of parallel has 2 ranks"
}

@test "a workload's tables have a row for each communicator, and add up on one rank" {
    cat >w.yaml <<'END'
sweeps:
  - workload: parallel
    steps:
      - init
      - split: {comm: a, ranks: 0-1}
      - split: {comm: b, ranks: 1-2}
      - repeat: {times: 2, steps: [barrier: {comm: a}, barrier: {comm: b}]}
      - alloc: {ranks: 1, size: 6M}
      - destroy: {comm: a}
END
    run -0 --separate-stderr launch 3 matrix w.yaml --ranks 3 --nccl 2.30.7 -o out.csv
    has_row "2.30.7 split a 1 12.0 74.0 640.0 0.0 to 12.0"
    has_row "2.30.7 split b 1 12.0 86.0 640.0 0.0 to 12.0"
    has_row "2.30.7 barrier a 2 38.0 0.0 0.0 to 38.0"
    has_row "2.30.7 barrier b 2 8.0 132.0 0.0 0.0 to 38.0"
    has_row "2.30.7 communicator a 50.0 12.0 0.0 to 50.0"
    has_row "2.30.7 communicator b 20.0 12.0 0.0 to 50.0"
    has_row "2.30.7 other steps 6.0 0.0 to 6.0"
    has_row "2.30.7 peak 138.0 112.0 to 138.0"
    has_row "2.30.7 CUDA context 300.0"
    has_row "2.30.7 taken after init 46.0"
    measured=$output
    run -0 ncclmem show out.csv
    equal $'\n'"$output" "$measured"
}

@test "show prints every stored file, and says what a cut one lacks" {
    run -0 ncclmem show "$RESULTS"/*.csv "$RESULTS"/*.json
    says "GPU memory of captured graphs"
    says "step, cause and function"
    head -n 20 "$RESULTS/graphs.csv" >cut.csv.partial
    run -0 ncclmem show cut.csv.partial
    says "the file has no row for"
    says "did not finish"
    run -2 ncclmem show
    run -2 ncclmem show none.csv
    says "none.csv"
}

@test "the smoke matrix runs as it is shipped" {
    run -0 launch 2 matrix smoke --nccl 2.30.7 --only comm_sweep,fabric=socket -o out.csv
    equal "$(rows out.csv params,status step=allreduce_large)" "comms=2 create=init traffic=mixed ok"
}
