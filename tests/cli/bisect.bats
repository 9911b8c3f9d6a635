#!/usr/bin/env bats
# ncclmem bisect. Of the stand-in releases, 2.19.3 alone pays for each captured call.

load ../support/common

WHAT=(bench_graph_sweep --compute off --graphs 2 --ops 8)

setup() {
    common_setup
    install_releases
    printf '%s\n' 2.17.1 2.18.3 2.19.3 2.30.7 >cache/cu12/index
}

probed() {
    grep -oP -- '--nccl=\K[^=]+' launches | xargs
}

@test "it names the release, and a search that is recorded measures nothing again" {
    run -1 inquire bisect --good 2.17.1 --bad 2.19 "${WHAT[@]}" --results probes.csv
    says "NCCL 2.19.3 is the first with the regression, after 2.18.3: GPU memory at capture goes from 0 MiB to 32 MiB."
    says "Transports covered: NET/Socket."
    equal "$(probed)" "2.17.1 2.19.3 2.18.3"
    equal "$(grep -c ^schema probes.csv)" 1

    run -0 inquire bisect --bad 2.19.3 "${WHAT[@]}" --results probes.csv
    says "NCCL 2.30.7 is the first with the fix"
    run -0 inquire bisect --good 2.17.1 --bad 2.30.7 "${WHAT[@]}" --results probes.csv
    says "NCCL 2.17.1 and 2.30.7 do not differ by the gate's rules"
    rm -r cache/cu12/2.*
    run -1 inquire bisect --all --good 2.17.1 "${WHAT[@]}" --results probes.csv
    says "2 changes from NCCL 2.17.1 to 2.30.7"
    has_row " better: GPU memory at capture goes from 32 MiB to 0 MiB"
    run -0 inquire bisect --good 2.17.1 --bad 2.19.3 "${WHAT[@]}" --results probes.csv --tolerance absolute=40M
    equal "$(probed)" "2.17.1 2.19.3 2.18.3 2.30.7"
    run -1 ncclmem compare --from 2.18.3 --to 2.19.3 probes.csv
    equal "$(find . -name '.ncclmem-run*')" ""
}

@test "a search reads its matrix once" {
    run -0 launch 2 graph_sweep --compute off --graphs 2 --ops 8 --nccl 2.17.1..2.19.3 -o probes.csv
    run -1 inquire bisect --good 2.17.1 --bad 2.19.3 --results probes.csv \
        <(echo 'sweeps: [{bench: graph_sweep, params: {compute: "off", graphs: 2, ops: 8}}]')
    says "NCCL 2.19.3 is the first with the regression"
}

@test "only the cases that the results lack are added, and what they had stays" {
    run -0 launch 2 graph_sweep --compute off --graphs 2 --ops 8 --nccl 2.18.3,2.19.3 -o plain.csv
    sed '1s/$/,mine/; 2,$s/$/,kept/' plain.csv >probes.csv
    cp probes.csv before.csv
    run -1 inquire bisect --good 2.18.3 --bad 2.19.3 graph_sweep --compute off --graphs 2 --ops 8,16 --results probes.csv
    says "from 0 MiB to 64 MiB"
    equal "$(grep -c 'ops=8' probes.csv)" "$(grep -c 'ops=8' before.csv)"
    cmp -n "$(stat -c %s before.csv)" before.csv probes.csv
    run -1 ncclmem compare --from 2.18.3 --to 2.19.3 probes.csv
    says "2 regressed"
}

@test "a probe from another GPU model is not added to the results" {
    run -1 inquire bisect --good 2.18.3 --bad 2.19.3 "${WHAT[@]}" --results probes.csv
    cp probes.csv before.csv
    export STANDIN_GPU_NAME=Other
    run -2 inquire bisect --bad 2.19.3 "${WHAT[@]}" --results probes.csv
    says "did not run in the same circumstances (GPU model"
    cmp before.csv probes.csv
    run -0 inquire bisect --bad 2.19.3 "${WHAT[@]}" --results probes.csv --ignore gpu
    equal "$(rows probes.csv label)" 2.18.3 2.19.3 2.30.7
}

@test "it steps round a release that cannot be loaded, and one that is not cached" {
    echo "not a library" >cache/cu12/2.18.3/nvidia/nccl/lib/libnccl.so.2
    printf '%s\n' 2.17.1 2.18.1 2.18.3 2.19.3 >cache/cu12/index
    for _ in 1 2; do
        run -1 inquire bisect --good 2.17.1 --bad 2.19.3 "${WHAT[@]}" --results probes.csv
        says "The regression is after NCCL 2.17.1 and by 2.19.3"
        has_row "2.18.1 - not in the cache"
        grep -qE '^2.18.3 +- +failed at context on rank 0: cannot load the library' <<<"$output"
    done
    equal "$(probed)" "2.17.1 2.19.3 2.18.3"
    run -3 inquire bisect --good 2.18.3 --bad 2.19.3 "${WHAT[@]}" --results probes.csv
    says "2.18.3 cannot be an end of the search"
}

@test "a failed download is an error, and only what is probed is fetched" {
    mkdir bin
    cat >bin/pip3 <<'END'
#!/bin/sh
case "$*" in
*index*) echo "Available versions: 2.30.7, 2.19.3, 2.18.3, 2.18.1, 2.17.1" ;;
*install*) echo "$*" | grep -o '==[^ ]*' >>fetched; exit 1 ;;
esac
END
    chmod +x bin/pip3
    use_launcher 2
    PATH=$PWD/bin:$PATH run -3 ncclmem bisect --launcher ./launcher --good 2.17.1 --bad 2.19.3 "${WHAT[@]}" --results probes.csv
    says "the change is after 2.17.1 and by 2.19.3, but the search cannot go on: cannot fetch"
    never_says "is the first with"
    equal "$(cat fetched)" "==2.18.1.*"
    equal "$(rows probes.csv label)" 2.17.1 2.19.3
}

@test "a machine that cannot measure is never recorded as a broken release" {
    STANDIN_GPU_MIB=100 run -3 inquire bisect --good 2.18.3 --bad 2.19.3 "${WHAT[@]}" --results probes.csv
    says "cannot measure here: oom at context"
    STANDIN_GPUS=0 run -3 inquire bisect --good 2.18.3 --bad 2.19.3 "${WHAT[@]}" --results probes.csv
    says "no GPU is visible"
    run -3 ncclmem bisect --offline --launcher true --good 2.18.3 --bad 2.19.3 "${WHAT[@]}" --results probes.csv
    says "wrote nothing here"
    [ ! -e probes.csv ]
}

@test "it searches builds in the order given, on a matrix, and notices a rebuilt one or an edit" {
    install_nccl 2.30.7 builds/a/lib
    install_nccl 2.18.3 builds/b/lib
    install_nccl 2.19.3 builds/c/lib
    echo 'sweeps: [{workload: mine, steps: [init, capture: {steps: [allreduce: {calls: 9}]}]}]' >m.yaml
    search=(inquire bisect --builds "builds/a,builds/b,tip=builds/c" m.yaml --results probes.csv)
    run -1 "${search[@]}"
    says "NCCL tip is the first with the regression, after builds-b"
    run -0 "${search[@]}" --bad builds/b
    says "builds-a and builds-b do not differ"
    install_nccl 2.17.1 builds/b/lib
    run -2 "${search[@]}"
    says "probes.csv has builds-b as build 'cuda12.1"
    sed -i s/9/10/ m.yaml
    run -2 "${search[@]}"
    says "is from other steps than the workload has now"
}

@test "rows are not reused once a named step is of another kind, unless they are too old to tell" {
    echo 'sweeps: [{workload: w, steps: [init, destroy: {name: allreduce_end}]}]' >w.yaml
    search=(inquire bisect --good 2.18.3 --bad 2.19.3 w.yaml --results probes.csv)
    run -0 "${search[@]}"
    sed -i s/destroy/abort/ w.yaml
    run -2 "${search[@]}"
    says "probes.csv:2: this case of 2.18.3 is from other steps than the workload has now"
    sed -i 1s/,kind,/,remark,/ probes.csv
    run -0 "${search[@]}"
}

@test "--explain says why, finds the cure, and writes a bug report in which text stays text" {
    ln -s bug.md link.md
    # shellcheck disable=SC2016 # the backticks are the point
    run -1 inquire bisect --good 2.18.3 --bad 2.19.3 graph_sweep --graphs 2 --ops 4,8 --explain --report link.md \
        --env 'NOTE=```<b>'
    says "after: uploadWork < enqueue: 16 allocations of 2 MiB (cuMemCreate)"
    has_row "export NCCL_CUMEM_ENABLE=0"
    equal "$(grep -c '^\[.*ops=4' <<<"$output")" 2
    output=$(cat bug.md)
    says '# NCCL 2.19.3 is the first with the regression'
    has_row " GPU model: Stand-in GPU"
    says "  driver: "
    says "16 allocations of 2 MiB"
    says "export NCCL_CUMEM_ENABLE=0"
    # shellcheck disable=SC2016 # likewise
    equal "$(grep '^`' bug.md | sort -u | xargs)" '```` ````sh ````text'
    eval "reproduce=($(grep '^ncclmem bisect' bug.md))"
    # shellcheck disable=SC2154 # eval has set it
    run -1 "${reproduce[@]}"
    says "2.19.3 is the first with the regression"
}

@test "--explain measures no case twice, and stops at a setting that gives the whole change back" {
    run -1 inquire bisect --good 2.18.3 --bad 2.19.3 graph_sweep --graphs 2 --explain
    has_row "export NCCL_CUMEM_ENABLE=0"
    says "no more were tried"
    never_says NCCL_BUFFSIZE
    # Two probes, two traces and one trial.
    equal "$(grep -c '^\[.*graph_sweep' <<<"$output")" 5

    # Recorded rows may be of another machine, and cases that ran side by side cannot be timed.
    inquire bisect --good 2.18.3 --bad 2.19.3 graph_sweep --graphs 2 --results probes.csv || true
    run -1 inquire bisect --good 2.18.3 --bad 2.19.3 graph_sweep --graphs 2 --explain --results probes.csv
    grep -q -- --one-at-a-time <(tail -n 2 launches)
    run -1 inquire bisect --good 2.18.3 --bad 2.19.3 graph_sweep --graphs 2 --explain --jobs 2
    grep -q -- --one-at-a-time <(tail -n 2 launches)
}

@test "--explain tries every setting when none gives the whole change back" {
    cat >leaky <<'END'
#!/bin/sh
case $* in *2.19.3*) export STANDIN_FAULT=leak:ncclCommInitRank:all ;; esac
unset HWLOC_FSROOT HWLOC_XMLFILE HWLOC_COMPONENTS HWLOC_THISSYSTEM
exec mpirun --oversubscribe -np 2 "$@"
END
    chmod +x leaky
    run -1 ncclmem bisect --offline --launcher ./leaky --good 2.18.3 --bad 2.19.3 graph_sweep --graphs 2 \
        --step init --explain
    says "GPU memory at init goes from"
    # It saves more than that at the peak, but none of it at init.
    has_row "export NCCL_CUMEM_ENABLE=0"
    says NCCL_WORK_FIFO_DEPTH=4096
    never_says "no more were tried"
}

@test "where the bad end runs out of memory, --explain finds what makes it fit" {
    STANDIN_GPU_MIB=1000 run -1 inquire bisect --good 2.18.3 --bad 2.19.3 graph_sweep --compute off --graphs 2 --explain
    says "status at capture goes from ok to oom"
    says "note: a case failed, so this covers only the steps that both finished"
    never_says " upload"
    grep -qE ' as it is \(fails\): oom ' <<<"$output"
    grep -qE '^ *104.0 .* \(advised\)$' <<<"$output"
    has_row "export NCCL_CUMEM_ENABLE=0"
}

@test "a timeout is not recorded, searches can share a file, and a signal leaves no scratch file" {
    search=(inquire bisect --good 2.18.3 --bad 2.19.3 --results probes.csv)
    STANDIN_FAULT=hang:ncclAllReduce:all run -2 "${search[@]}" "${WHAT[@]}" --timeout 1
    says "found no difference, but could not compare"
    [ ! -e probes.csv ]
    "${search[@]}" comm_sweep --traffic single --comms 1 &>other.log &
    run -1 "${search[@]}" "${WHAT[@]}"
    wait $!
    equal "$(rows probes.csv bench,label | wc -l)" 4

    STANDIN_FAULT=hang:ncclAllReduce:all "$BUILD/ncclmem" bisect --offline --launcher ./launcher --good 2.17.1 \
        "${WHAT[@]}" &>other.log &
    eventually compgen -G '.ncclmem-run*'
    kill -TERM $!
    wait $! || true
    eventually no_workers
    equal "$(find . -name '.ncclmem-run*')" ""
}

@test "mistakes are refused before anything is measured" {
    refused() { # MESSAGE ARG...
        run -2 inquire bisect "${@:2}"
        says "$1"
    }
    refused "name a benchmark, a matrix or a recording" --good 2.17.1
    refused "Unknown option --comms" --good 2.17.1 --comms 2 graph_sweep
    refused "give --good and --bad, or --builds" graph_sweep
    refused "both ends are the same" --good 2.19 --bad 2.19.3 graph_sweep
    refused "for builds of your own, use --builds" --good ./old graph_sweep
    refused "the search chooses --nccl" --good 2.17.1 graph_sweep --nccl=2.19.3
    refused "within one CUDA flavour" --good 2.17.1+cu12 --bad 2.19.3+cu11 graph_sweep
    refused "'hep' is not one of gpu, pinned, rss, heap" --good 2.17.1 graph_sweep --metric hep
    refused "--metric heap is ignored" --good 2.17.1 graph_sweep --metric heap --ignore heap
    refused "cannot write none/r.csv" --good 2.17.1 graph_sweep --results none/r.csv
    refused "must end in .md" --good 2.17.1 graph_sweep --report results.csv
    refused "chooses where bench_graph_sweep writes" --good 2.17.1 graph_sweep -o out.csv
    truncate -s 17G huge.csv
    refused "over 16 GiB" --good 2.17.1 graph_sweep --results huge.csv
    refused "two builds have the label 'a'" --builds a=x,a=y graph_sweep
    refused "'2.19' is not one build" --builds 2.19,x graph_sweep
    refused "'z' is not among the --builds" --builds x,y --good z graph_sweep
    echo nonsense >bad.csv
    refused "bad.csv:1:" --good 2.17.1 graph_sweep --results bad.csv
    run -3 inquire bisect --good 2.16.5 graph_sweep
    says "NCCL 2.16.5 for CUDA 12 is not cached or recorded"
    run -3 inquire bisect --builds 2.17.1,./nope,2.19.3 graph_sweep
    says "nope does not exist"
    equal "$(cat launches)" ""
}

@test "a crash that a real GPU recorded is traced to the release that fixed it" {
    rm -r cache
    run -0 ncclmem bisect --offline --bad 2.18.3 "$BATS_TEST_DIRNAME/../matrices/mixed-group.yaml" \
        --results "$BATS_TEST_DIRNAME/../../results/h100/mixed-group.csv"
    says "NCCL 2.23.4 is the first known here with the fix, after 2.22.3: status at group goes from failed to ok."
    says "an illegal memory access"
}

@test "the recorded releases answer with no GPU" {
    rm -r cache
    recorded() { # STATUS HEADLINE ARG...
        run "-$1" ncclmem bisect --offline --results "$BATS_TEST_DIRNAME/../../results/h200/releases.csv" "${@:3}"
        says "$2"
        says "only cached and recorded releases are known"
    }
    recorded 1 "NCCL 2.19.3 is the first known here with the regression" --good 2.16.5 --bad 2.21.5 graph_sweep --compute off
    recorded 0 "NCCL 2.22.3 is the first known here with the fix" --bad 2.19.3 graph_sweep --compute off
    recorded 1 "several steps, which --all lists. The largest found is by NCCL 2.30.7" --good 2.26.5 --bad 2.30.7 footprint
    recorded 1 "NCCL 2.19.3 is the first" --good 2.18.3 --bad 2.21.5 --metric heap graph_sweep --compute off
    # 2.22.3 moved the cost of HCAs from init to first use, and added none.
    recorded 1 "NCCL 2.19.3 is the first" --good 2.18.3 --bad 2.22.3 comm_sweep --traffic single --comms 3 --hcas 8
    recorded 1 "NCCL 2.24.3 is the first" --good 2.21.5 --bad 2.24.3 comm_sweep --traffic single --comms 3 --hcas 8
}

@test "a leak that a real GPU recorded is traced to where it came and where it went" {
    rm -r cache
    cp "$BATS_TEST_DIRNAME/../../results/h200/leak-bisect.csv" leaks.csv
    search=(ncclmem bisect --offline --results leaks.csv bench_leak --pattern calls-alone)
    run -1 "${search[@]}" --good 2.26.5 --bad 2.28.9
    says "NCCL 2.27.3 is the first known here with the regression, after 2.26.5: the leak of heap goes from none to 176.0 B per call."
    run -0 "${search[@]}" --bad 2.27.3 --good 2.29.7
    says "NCCL 2.29.7 is the first known here with the fix, after 2.29.3"
    run -1 "${search[@]}" --good 2.26.5 --bad 2.28.9 --explain
    says "Where a cycle of 2.27.3 adds more heap than one of 2.26.5"
    has_row " allreduce: 176.0 B per call"
    says "No function can be named"
    says "No setting was tried, as a leak on the host"
}

@test "a loop that is too short for that leak is still rising, and no plateau" {
    rm -r cache
    python3 - "$BATS_TEST_DIRNAME/../../results/h200/leak-bisect.csv" >short.csv <<'END'
import csv, sys
rows = list(csv.DictReader(open(sys.argv[1])))
kept = sorted({int(row["seq"]) for row in rows if int(row["index"]) <= 12})
out = csv.DictWriter(sys.stdout, rows[0])
out.writeheader()
out.writerows(
    dict(row, seq=kept.index(int(row["seq"])), steps=len(kept), params="cycles=12 pattern=calls-alone")
    for row in rows if int(row["seq"]) in kept and row["label"] in ("2.26.5", "2.28.9"))
END
    run -0 ncclmem show short.csv
    says "heap: still rising, by 176.0 B per call, all ranks; 40 cycles would settle"
    never_says "heap: a plateau"
    run -2 ncclmem compare short.csv short.csv
    says "no leak verdict: heap: still rising"
    run -0 ncclmem compare short.csv short.csv --allow-skipped
    says "1 passed, 1 skipped"
    run -0 ncclmem compare short.csv short.csv --ignore heap
    run -1 ncclmem bisect --offline --results short.csv bench_leak --pattern calls-alone --cycles 12 \
        --good 2.26.5 --bad 2.28.9
    says "its heap is still rising at the loop's end; give it more cycles"
}

@test "with no index to reach it goes on with what is cached, and keeps to one flavour" {
    use_launcher 2
    search=(ncclmem bisect --launcher ./launcher graph_sweep --graphs 2 --ops 8)
    export PIP_NO_INDEX=1 PIP_FIND_LINKS=$PWD/none
    run -1 "${search[@]}" --good 2.17.1 --bad 2.19.3
    says "Going on with the releases that are known here."
    says "NCCL 2.19.3 is the first with the regression"
    install_nccl 2.30.7 cache/cu13/2.30.7/nvidia/nccl/lib
    run -3 "${search[@]}" --offline --good 2.18.3 --bad 2.30.7+cu13
    says "a search stays within the other end's CUDA flavour"
}
