#!/usr/bin/env bats
# A twin that is measured one communicator at a time.

load ../support/common

parallel() { # RANKS FLAG...
    launch "$1" parallel --nccl 2.30.7 --size 1K "${@:2}"
}

# One rank on each node gathers 4K, which is 16 elements a rank or more.
lone_group() { # RANKS NODES FLAG...
    echo "sweeps: [{workload: w, steps: [{init: {comm: dp}}, {allgather: {comm: dp, size: 4K}}, {destroy: {comm: dp}}]}]" >m.yaml
    launch "$1" matrix m.yaml --nccl 2.30.7 --machine h100x8 --nodes "$2" --ranks "$2" --parts on -o out.csv "${@:3}"
}

levels() { # FILE
    rows "$1" rank,step,index,gpu_held_bytes | grep -v ' context \| buffers '
}

@test "parts add up to the whole twin, on every rank and at every step" {
    for parts in on off; do
        run -0 parallel 8 --machine h100x8 --nodes 2 --tp 2 --dp 2 --pp 2 --ep 4 --create init,split \
            --parts $parts -o $parts.csv
    done
    never_says "By parts"
    equal "$(levels on.csv)" "$(levels off.csv)"
    equal "$(rows on.csv modelled)" "abort idle-kernels parts"
}

@test "so do graphs over several communicators, and groups of only some ranks" {
    cat >m.yaml <<END
sweeps:
  - workload: w
    steps:
      - init: {comm: late, ranks: [2-3]}
      - init: {comm: pairs, groups: 2, config: {max_ctas: 2}}
      - split: {comm: child, from: pairs}
      - capture: {graph: a, steps: [{allreduce: {comm: late, size: 1K}}]}
      - capture: {graph: b, steps: [{allreduce: {comm: pairs, size: 1K}}]}
      - capture: {graph: c, steps: [{allreduce: {comm: pairs, size: 1K}}, {allreduce: {comm: child, size: 1K}}]}
      - launch: {graph: b}
      - graph_destroy: {graph: b}
END
    for parts in on off; do
        run -0 launch 4 matrix m.yaml --nccl 2.19.3 --machine h100x4 --parts $parts -o $parts.csv --log-dir $parts
    done
    # Each part has an executable of its own for the graph that they share.
    equal "$(levels on.csv | grep '^3 ' | head -n 5)" "$(levels off.csv | grep '^3 ' | head -n 5)"
    equal "$(rows on.csv status)" ok
    equal "$(grep -l "stand-in config 2" on/run1-rank0.log.* | wc -l)" 2
}

@test "so does a ring of sends, though its part has fewer nodes" {
    echo 'sweeps: [{workload: w, steps: [init, {sendrecv: {size: 1K}}]}]' >m.yaml
    run -0 launch 12 matrix m.yaml --nccl 2.30.7 --machine pcie2 --nodes 6 --parts off -o off.csv
    run -0 launch 8 matrix m.yaml --nccl 2.30.7 --machine pcie2 --nodes 6 --parts on -o on.csv
    says "8 ranks on 4 nodes"
    equal "$(levels on.csv)" "$(levels off.csv)"
    [ "$(rows on.csv gpu_delta_bytes step=sendrecv | sort -n | head -n 1)" -gt 0 ]
}

@test "a layout too large for one GPU goes by parts, and those that are alike run once" {
    run -0 parallel 8 --machine pcie2 --tp 2 --dp 8 --pp 8 -o out.csv
    says "part 1 of 4, world: 8 ranks on 4 nodes"
    says "part 3 of 4, dp: 8 ranks on 8 nodes"
    says "world is extended from 4 nodes to 64."
    never_says "dp is extended"
    equal "$(rows out.csv rank | wc -l)" 128
    equal "$(rows out.csv note step=world_init)" "extended from 4 nodes to 64"
    equal "$(rows out.csv host_rss_bytes step=tp_init)" -
    run -0 launch 2 comm_sweep --nccl 2.30.7 --size 1K --machine pcie2 --comms 3,5 --parts on
    says_once "2 ranks on 1 node"
    run -0 launch 2 comm_sweep --nccl 2.30.7 --size 1K --machine pcie2 --comms 3 --parts on --repeat 2 \
        --env NCCL_MAX_CTAS=1 --env NCCL_MAX_CTAS=2
    equal "$(grep -c "2 ranks on 1 node" <<<"$output")" 4
}

@test "a sweep of sizes shares its parts, though not every rank has run them" {
    run -0 parallel 8 --machine pcie2 --tp 2 --dp 2,4,8 --parts on -o out.csv
    says_once "tp: 2 ranks on 1 node"
    equal "$(rows out.csv ranks,status)" "4 ok" "8 ok" "16 ok"
}

@test "PAT's law predicts a size that it was not given" {
    export STANDIN_PAT=1000
    run -0 lone_group 24 24
    never_says extended
    measured=$(levels out.csv)
    run -0 lone_group 16 24
    says "dp is extended from 16 nodes to 24."
    equal "$(levels out.csv)" "$measured"
}

@test "a group whose algorithm could change at its real size has a range" {
    STANDIN_PAT=4 run -0 lone_group 16 64
    # 11 peers of 4 MiB.
    equal "$(rows out.csv gpu_delta_bytes step=other_algorithms)" 44
    has_row "2.30.7 peak 240.0 to 284.0"
    run -0 lone_group 16 64
    has_row "2.30.7 peak 240.0"
}

@test "the gate, bisect and tune work on a case by parts" {
    flags=(bench_graph_sweep --machine pcie2 --nodes 40 --graphs 2 --ops 8 --size 1K)
    use_launcher 8
    inquire run "${flags[@]}" --nccl 2.18.3,2.19.3 -o both.csv
    run -1 ncclmem compare --from 2.18.3 --to 2.19.3 both.csv
    run -1 inquire bisect --good 2.18.3 --bad 2.30.7 --step capture "${flags[@]}" --all
    says 2.19.3
    run -0 inquire tune "${flags[@]}" --nccl 2.19.3
    says "export NCCL_CUMEM_ENABLE=0"
    run -3 inquire explain "${flags[@]}" --nccl 2.19.3
    says "though not for \`explain\`"
}

@test "a part that fails, or is skipped, takes its case with it" {
    STANDIN_FAULT=fail:ncclReduceScatter:0 run -4 parallel 4 --machine h100x4 --tp 2 --pp 2 --parts on
    says "in part 2 of 3, tp: "
    run -4 launch 2 footprint --nccl 2.17.1 --machine pcie2 --parts on
    says "the twin needs NCCL 2.18 or later"
    STANDIN_NVML=absent run -4 parallel 2 --machine pcie2 --parts on
    says "NVML has no figure for each process"
}

@test "what does not add up is refused" {
    refused() { # CAUSE STEPS FLAG...
        echo "sweeps: [{workload: w, steps: [$2]}]" >m.yaml
        run -2 "$BUILD/bench_matrix" --dry-run m.yaml --machine pcie2 --parts on "${@:3}"
        says "cannot be measured by parts, as $1"
    }
    refused "its communicators share" "{init: {config: {split_share: 1}}}, {split: {comm: c}}"
    refused "its communicators share" "init, {split: {comm: c}}" --env NCCL_COMM_SPLIT_SHARE_RESOURCES=1
    refused "it has buffers" "init, {alloc: {size: 1K}}"
    refused "it has no communicator" "compute"
    refused "its steps times its ranks" "init, {repeat: {times: 2000, steps: [allreduce]}}" --nodes 2000
    run -2 parallel 4 --machine pcie2 --tp 2 --dp 64
    says "the twin needs 16 ranks but the job has 4"
}

@test "a graph costs the same where its group may be extended" {
    echo '{gpus: 2, sm: 90, hcas: 1}' >node.yaml
    for nodes in 4 5; do
        run -0 launch 10 graph_sweep --nccl 2.30.7 --machine node.yaml --nodes $nodes --parts on --graphs 10 --ops 2
        grep '^2.30.7 ' <<<"$output" | tail -n 1 | grep -q ' 4\.0 '
    done
}

@test "a case that unsets a variable shares no parts with one that inherits it" {
    cat >m.yaml <<END
sweeps:
  - {bench: comm_sweep, params: {comms: 1}}
  - {bench: comm_sweep, params: {comms: 2}, env: {NCCL_NVLS_ENABLE: null}}
END
    NCCL_NVLS_ENABLE=0 run -0 launch 8 matrix m.yaml --nccl 2.30.7 --machine h100x8 --parts on -o out.csv
    equal "$(rows out.csv transport step=destroy | grep -c NVLS)" 1
}

@test "a machine's settings count in what parts refuse, and never undo the twin's own" {
    echo '{gpus: 2, sm: 90, hcas: 2, env: {NCCL_COMM_SPLIT_SHARE_RESOURCES: 1, NCCL_IB_HCA: mlx5}}' >node.yaml
    run -2 ncclmem run bench_parallel --create split --machine node.yaml --parts on --nccl 2.30.7 --dry-run
    says "its communicators share their resources"
    run -0 launch 4 ib_hca_sweep --nccl 2.30.7 --machine node.yaml --nodes 2 --hcas 1 --comms 1
    never_says "(more)"
}
