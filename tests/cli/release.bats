#!/usr/bin/env bats
# What users of commit 90f44a2 have stored must keep its meaning. tests/release has the matrices, a search and
# explanations of that commit, and its programs' answers. Its defaults were --compute off and
# --traffic single. To add a question, have it answer again:
#     BUILD=/build/of/90f44a2 WRITE_ANSWERS=1 bats tests/cli/release.bats

load ../support/common

RELEASE=$BATS_TEST_DIRNAME/../release
STORED=$BATS_TEST_DIRNAME/../../results/h200

# That commit has no flags for its defaults.
OLD_COMPUTE=(--compute off) OLD_TRAFFIC=(--traffic single)
[ -z "${WRITE_ANSWERS:-}" ] || OLD_COMPUTE=() OLD_TRAFFIC=()

digest() {
    "${PYTHON:-python3}" -I -S "$RELEASE/digest.py" "$@"
}

answers_as_before() { # NAME
    [ -z "${WRITE_ANSWERS:-}" ] || cp "$1" "$RELEASE/$1.txt"
    diff -u "$RELEASE/$1.txt" "$1"
}

judge() { # FLAG_OR_FILE...
    local code=0
    (cd "$STORED" && ncclmem compare --format json "$@") >report.json || code=$?
    echo "compare $*: exit $code"
    digest verdicts <report.json
}

judge_pairs() { # FILE FROM:TO...
    for pair in "${@:2}"; do
        judge --from "${pair%:*}" --to "${pair#*:}" "$1"
    done
}

@test "stored results get the same verdicts" {
    {
        judge_pairs graphs.csv 2.18.3:{2.19.3,2.22.3} 2.19.3:{2.18.3,2.20.5} 2.21.5:2.22.3
        judge_pairs releases.csv 2.16.5:2.17.1 2.18.3:2.19.3 2.19.3:2.28.9 2.21.5:2.22.3 \
            2.23.4:2.24.3 2.25.1:2.26.5 2.27.7:2.28.9 2.29.7:2.30.7 2.30.7:2.31.2 2.31.2:2.32.7 \
            2.32.7:2.30.7
        judge_pairs hcas-releases.csv 2.18.3:2.19.3 2.20.5:2.21.5 2.26.5:2.27.7 2.28.9:2.32.7
        judge --fail-on-stale --from 2.21.5 --to 2.22.3 graphs.csv
        judge --fail-on-leak --from 2.19.3 --to 2.32.7 leaks.csv
        judge --fail-on-leak planted-leak.csv planted-leak.csv
        judge reruns/communicators-{00,07}.csv
        judge hcas.csv hcas-settings.csv
        judge nvshmem.csv nvshmem.csv
    } >verdicts
    answers_as_before verdicts
}

search() { # FILE FLAG...
    local code=0
    cp "$RELEASE/$1" . 2>/dev/null || cp "$STORED/$1" .
    ncclmem bisect --offline --launcher false --results "$@" bench_graph_sweep "${OLD_COMPUTE[@]}" \
        >answer || code=$?
    echo "bisect $*: exit $code"
    head -n 1 answer
}

@test "stored searches name the same releases" {
    rm -r "$NCCLMEM_CACHE"
    {
        search bisect.csv --good 2.18.1 --bad 2.21.5
        search bisect-fix.csv --bad 2.19.3 --good 2.32.7
        search releases.csv --good 2.16.5 --bad 2.20.5
    } >searches
    answers_as_before searches
}

@test "stored explanations open" {
    for name in footprint graphs hcas; do
        run -0 ncclmem report "$STORED/footprint.csv" "$RELEASE/explanations/$name.json" -o "$name.html"
        grep -q cuMemCreate "$name.html"
    done
}

measure() { # RANKS MATRIX FLAG...
    local code=0
    launch "$1" matrix "$RELEASE/matrices/$2.yaml" -o "$2.csv" "${@:3}" \
        "${OLD_COMPUTE[@]}" "${OLD_TRAFFIC[@]}" >&2 || code=$?
    echo "${*:2}: exit $code"
    digest cases "$2.csv"
}

@test "old matrices give the same case keys, workload digests and steps" {
    mkdir nvshmem
    cp "$STANDINS/libnvshmem-3.4.so" nvshmem/libnvshmem_host.so.3
    {
        for matrix in communicators graphs leaks smoke unified-memory; do
            measure 2 $matrix --nccl 2.30.7
        done
        # These are slow, and their later steps are like those above. So they stop at the first call.
        for matrix in ib-hca releases; do
            STANDIN_FAULT=fail:ncclAllReduce:0 measure 2 $matrix --nccl 2.30.7
        done
        measure 2 nvshmem --nccl 2.30.7 --nvshmem nvshmem
        measure 4 every-step --nccl 2.30.7
    } >cases
    answers_as_before cases
}
