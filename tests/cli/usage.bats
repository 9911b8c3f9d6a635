#!/usr/bin/env bats
# The benchmarks' command lines, which need no GPU.

load ../support/common

@test "help, the version and a mistake are each printed once" {
    run -0 launch 3 graph_sweep --help
    says_once "--graphs=LIST"
    says "(default 30)"
    never_says "?"
    run -0 launch 3 footprint --version
    says_once "ncclmem "
    run -2 launch 3 footprint --graphs 2
    says_only "bench_footprint: Unknown option --graphs; see --help"
}

@test "a bad value names the flag and what it takes" {
    while IFS='|' read -r flags message; do
        read -ra words <<<"$flags"
        run -2 "$BUILD/bench_graph_sweep" --dry-run "${words[@]}"
        says "$message"
    done <<'END'
--graphs 0|--graphs: '0' is not a whole number from 1 to 10000
--ops 1,024|--ops: '1,024' would be two values
--ops 1,,2|--ops: '1,,2' has an empty item
--size 1.5M|--size: '1.5M' is not a size from 4 to 16G
--collective allredcue|'allredcue' is not one of allreduce, 
--fabric tcp|--fabric: 'tcp' is not one of auto, native, socket, ib, emulated-ib
--ranks -1|--ranks: '-1' is not a whole number
--repeat 0|--repeat: '0' is not
--timeout soon|--timeout: 'soon' is not
--env =1|--env: '=1' is neither NAME=VALUE nor NAME
--nccl 2.22..2.18|--nccl: the range '2.22..2.18' runs backwards
--cuda 10|--cuda: '10' is not a CUDA flavour
--fabric socket --hcas 2|--hcas needs --fabric native or ib or emulated-ib or twin
--fabric ib --gpudirect off|--gpudirect needs --fabric emulated-ib
--fabric emulated-ib --hcas 17|--hcas 17: at most 16 HCAs can be emulated
2.19.3|unexpected argument '2.19.3'
END
}

@test "a sweep that is too large is refused" {
    run -2 "$BUILD/bench_graph_sweep" --dry-run --graphs "$(seq -s, 400)" --ops "$(seq -s, 400)"
    says "more than 100000 cases"
}

@test "a dry run prints each case's plan, with no GPU and no library" {
    STANDIN_GPUS=0 run -0 "$BUILD/bench_graph_sweep" --dry-run --nccl 2.20.5 --graphs 2 --ranks 4
    says "warning: NCCL 2.20.5 is not in the cache"
    equal "$(tr -s ' ' <<<"$output" | sed '1d;$d')" \
        "[1/1] 2.20.5 graph_sweep compute=on graphs=2 ops=64, 4 ranks" \
        " 0 context" " 1 buffers 2 x 4352" " 2 init comm 1" \
        " 3 allreduce 1 x allreduce of 4K on comm 1" \
        " 4 capture 1 graph 1: 64 x (1 x compute; 1 x allreduce of 4K on comm 1)" \
        " 5 capture 2 graph 2: 64 x (1 x compute; 1 x allreduce of 4K on comm 1)" " 6 upload graph 1 to 2" \
        " 7 launch 1 graph 1" " 8 launch 2 graph 2" " 9 graph_destroy graph 1 to 2" \
        " 10 destroy comm 1"
}

@test "what a newcomer would type works" {
    run -2 ncclmem help
    says "Commands, each with its own --help"
    plan=$("$BUILD/bench_graph_sweep" --dry-run --graphs 2 --nccl 2.19.3+cuda12.3)
    for command in run explain tune; do
        equal "$(ncclmem $command bench_graph_sweep --dry-run --graphs 2 --nccl 2.19.3+cuda12.3)" "$plan"
    done
    equal "$(ncclmem run --dry-run --launcher srun --offline bench_graph_sweep --graphs 2 --nccl 2.19.3+cuda12.3)" "$plan"
    run -2 ncclmem explain --pid 1
    says "Unknown option --pid"
}

@test "a value that looks like a flag is a value, in every command that measures" {
    use_launcher 2
    local what=(bench_graph_sweep --graphs 1 --ops 1)
    run -0 inquire run "${what[@]}" --nccl 2.18.3 --log-dir --launcher
    run -0 inquire run "${what[@]}" --log-dir --offline --nccl 2.18.3
    run -0 inquire gate --update "${what[0]}" base.csv "${what[@]:1}" --log-dir --only --nccl 2.18.3
    run -0 inquire gate "${what[0]}" base.csv "${what[@]:1}" --log-dir --update --nccl 2.18.3
    never_says "is updated"
    run -0 inquire bisect --builds 2.17.1,2.18.3 "${what[@]}" --log-dir --nccl
    run -0 inquire explain "${what[@]}" --log-dir --output --nccl 2.18.3
    for folder in launcher offline only update nccl output; do
        [ -d "./--$folder" ]
    done
    echo '{nccl: 2.18.3, sweeps: [{bench: footprint}]}' >pinned.yaml
    run -2 inquire gate --update pinned.yaml base.csv --log-dir --nccl=system
    says "no upgrade could fail this gate"
}

@test "under ncclmem run, a leak's exit code comes with no words of the launcher's" {
    unset "${!HWLOC_@}"
    run -1 ncclmem run bench_leak --offline --nccl 2.19.3 --pattern capture --cycles 8
    equal "${lines[-1]}" "bench_leak: something leaks"
    never_says "-----"
    equal "$(find . -name '.ncclmem-*')" ""
}

@test "flags and operands that do not go together are refused" {
    refused() { # MESSAGE ARGUMENT...
        run -2 ncclmem "${@:2}"
        says "$1"
    }
    touch a.csv a.json
    refused "give a matrix and a baseline" gate
    refused "unexpected argument 'c'" gate a b c
    refused "give --force or --append, not both" record --force --append -o run -- true
    refused "--list takes no versions" fetch --list 2.19.3
    refused "--format json is for one recording's folder" show --format json a.csv
    refused "'--ranks' cannot go with saved explanations" explain a.json --ranks 2
    refused "--output: '.' is not the name of a file" explain -o . smoke
    refused "--output: the file name is empty" run --dry-run smoke --output=
    refused "tp x dp x pp must be at most" run --dry-run bench_parallel --tp 512 --dp 512 --pp 64
    refused "--launcher: " run --launcher "'" smoke --offline
}
