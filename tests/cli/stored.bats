#!/usr/bin/env bats
# The files in results/, which every later release must still read and judge the same way.

load ../support/common

RELEASES=$BATS_TEST_DIRNAME/../../results/h200/releases.csv

setup() {
    cd "$BATS_TEST_DIRNAME/../../results" || return
}

@test "every recorded file is whole, and passes against itself" {
    local files
    mapfile -t files < <(find . -name '*.csv' ! -name mixed-group.csv)
    [ ${#files[@]} -gt 10 ]
    for file in "${files[@]}"; do
        run -0 ncclmem compare "$file" "$file"
    done
}

@test "recorded crashes cannot be judged, and the cases beside them pass" {
    run -2 ncclmem compare h100/mixed-group.csv h100/mixed-group.csv
    says "0 regressed, 4 could not be judged, 6 passed"
}

@test "2.19.3 fails against 2.18.3, for its graphs first" {
    run -1 ncclmem compare --from 2.18.3 --to 2.19.3 h200/graphs.csv
    equal "${lines[2]}" "  capture: +128.0 MiB per graph, 3840 MiB over 30, all ranks"
}

@test "ten reruns compare clean with the first" {
    for bench in graphs communicators; do
        for rerun in {01..10}; do
            run -0 ncclmem compare "h200/reruns/$bench-00.csv" "h200/reruns/$bench-$rerun.csv"
        done
    done
}

@test "the planted leak is on its two ranks, and the real releases have none" {
    run -1 ncclmem compare --fail-on-leak h200/planted-leak.csv h200/planted-leak.csv
    says_once "LEAK"
    says "GPU memory: GROWS by 6.0 MiB per cycle, ranks 2, 5;"
    run -0 ncclmem compare --fail-on-leak h200/leaks.csv h200/leaks.csv
}

@test "a leak that the baseline lacks is a regression, however slow" {
    local pair=(--from 2.29.7 --to 2.29.3 h200/leak-bisect.csv)
    for format in text markdown junit json; do
        run -1 ncclmem compare "${pair[@]}" --format $format
        says "LEAK: heap: GROWS"
    done
    run -1 ncclmem compare "${pair[@]}" --judge peak
    run -0 ncclmem compare "${pair[@]}" --ignore heap
    run -1 ncclmem compare --to 2.29.3 --budget max=9G h200/leak-bisect.csv
    run -0 ncclmem compare --from 2.29.3 --to 2.29.7 h200/leak-bisect.csv
    never_says "a leak"
}

@test "a leak that the baseline has too is named, and fails only when that is asked for" {
    local pair=(--from 2.28.9 --to 2.29.3 h200/leak-bisect.csv)
    run -0 ncclmem compare "${pair[@]}"
    says "would fail: heap: GROWS"
    run -1 ncclmem compare "${pair[@]}" --fail-on-leak
}

@test "a case that neither release can run is skipped in JUnit" {
    run -1 ncclmem compare --from 2.21.5 --to 2.22.3 h200/releases.csv --judge peak --format junit
    equal "$(grep -c '^<skipped' <<<"$output")" "$(grep -c 'skipped in both runs' <<<"$output")"
    says '<skipped message="skipped in both runs: before 2.30.3'
    says 'skipped="1"'
}

@test "a baseline that Excel saved as Unicode text, sorted by step, gives the same report" {
    local saved=$BATS_TEST_TMPDIR/saved.txt
    run -1 ncclmem compare --from 2.18.3 --to 2.19.3 h200/graphs.csv
    local clean=$output
    {
        echo "Baseline of the H200"
        head -n 1 h200/graphs.csv
        tail -n +2 h200/graphs.csv | sort -st, -k16,16
    } | sed 's/150109880320/1.5011E+11/; s/,/\t/g; s/$/\r/' | iconv -t UTF-16 >"$saved"
    run -1 ncclmem compare --from 2.18.3 --to 2.19.3 "$saved" h200/graphs.csv
    equal "$(sort <<<"$output")" "$(sort <<<"$clean")"
}

@test "GPU figures that do not add up are refused by their line, in any order of rows" {
    cd "$BATS_TEST_TMPDIR"
    for column in 20 21; do # gpu_delta_bytes and gpu_held_bytes
        awk -F, -v OFS=, -v column=$column 'NR == 6 { $column = 1 } 1' "$RELEASES" >edited.csv
        run -2 ncclmem compare "$RELEASES" edited.csv
        says "edited.csv:6: gpu_delta_bytes is "
    done
    { head -n 1 edited.csv && sed 1d edited.csv | tac; } >sorted.csv
    run -2 ncclmem show sorted.csv
    says "sorted.csv:$(($(wc -l <sorted.csv) - 4)): gpu_delta_bytes is "
    awk -F, -v OFS=, 'NR == 6 { $20 = "" } 1' "$RELEASES" >blank.csv
    run -0 ncclmem compare "$RELEASES" blank.csv
}

@test "a search follows what is worse at the bad end, though more is better there" {
    run -1 ncclmem compare --from 2.19.3 --to 2.28.9 h200/releases.csv
    run -1 ncclmem bisect --offline --good 2.19.3 --bad 2.28.9 graph_sweep --compute off --results h200/releases.csv
    says "regression"
}

@test "a search leads with a peak that fell, and names the largest step of what grew" {
    run -1 ncclmem bisect --offline --good 2.18.3 --bad 2.28.9 --results h200/twin/releases.csv \
        bench_comm_sweep --traffic single --machine h100x8 --comms 2
    [[ ${lines[0]} == "The GPU's peak falls from 4846 MiB with 2.18.3 to 1352 MiB with 2.28.9. "* ]]
    [[ ${lines[0]} == *"2.24.3, where GPU memory held after destroy 2 goes from 250 MiB to 362 MiB." ]]
}

@test "a survey names the transports of every release, and what only some ranks show" {
    run -1 ncclmem bisect --offline --all --good 2.18 --bad 2.32 --results h200/twin/releases.csv \
        bench_comm_sweep --traffic single --machine h100x8 --comms 2
    says "Transports covered: NVLS (modelled), P2P/CUMEM (modelled), P2P/IPC (modelled)."
    says "better: descriptors at init goes from 43 to 35 on some ranks"
    says "worse:  descriptors at init goes from 17 to 23 on some ranks"
    [[ $output == *$'GPU memory at init goes from 5254 MiB to 7340 MiB\n'* ]]
}

@test "a search blames no release for a changed CUDA setting" {
    local copy=$BATS_TEST_TMPDIR/changed.csv search=(ncclmem bisect --offline --good 2.18.3 --bad 2.19.3)
    sed '/,2\.19\.3,/s/CUDA_VERSION=/CUDA_MODULE_LOADING=EAGER &/' h200/graphs.csv >"$copy"
    run -2 "${search[@]}" graph_sweep --compute off --results "$copy"
    says "inherited CUDA_MODULE_LOADING: unset -> EAGER"
    run -2 "${search[@]}" graph_sweep --compute off --results "$copy" --ignore gpu
    run -1 "${search[@]}" graph_sweep --compute off --results "$copy" --ignore settings
}

@test "a container's NCCL_VERSION changes with an upgrade, and is no setting" {
    local copy=$BATS_TEST_TMPDIR/changed.csv
    sed '/,2\.19\.3,/s/CUDA_VERSION=13.0.2/& NCCL_VERSION=2.19.3-1/' h200/graphs.csv >"$copy"
    run -1 ncclmem bisect --offline --good 2.18.3 --bad 2.19.3 graph_sweep --compute off --results "$copy"
    never_says NCCL_VERSION
    grep -q NCCL_VERSION "$copy"
}

@test "the cure for the graphs' cost leads with its peak, and passes on the peak alone" {
    cd "$BATS_TEST_TMPDIR"
    { head -n 1 "$RELEASES" && grep ,graph_sweep, "$RELEASES"; } >graphs.csv
    cure=(ncclmem compare --from 2.19.3 --to 2.28.9 graphs.csv)
    run -1 "${cure[@]}"
    equal "${lines[1]}" "  peak 4010 -> 416 MiB, taken after init 3926 -> 208 MiB"
    says "also: capture: -127.5 MiB per graph"
    never_says "library build"
    says "Transports covered: NET/Socket. Not covered: NET/IB, NVLS, P2P, SHM."
    run -1 "${cure[@]}" --format markdown
    says "<details><summary>Improvements, and changes that passed"
    run -0 "${cure[@]}" --judge peak
    echo "judge: peak" >rules.yaml
    run -0 "${cure[@]}" --rules rules.yaml
    run -1 "${cure[@]}" --rules rules.yaml --judge steps
    run -1 "${cure[@]}" --judge peak --fail-on-stale
    run -1 "${cure[@]}" --judge peak --budget max=400M
    run -2 "${cure[@]}" --judge height
    says "--judge: "

    run -1 ncclmem compare --from 2.18.3 --to 2.19.3 graphs.csv --judge peak
    says "peak GPU memory: 122 -> 4010 MiB (allowed: +4 MiB)"
    run -0 ncclmem compare --from 2.18.3 --to 2.19.3 graphs.csv --judge peak --tolerance absolute=3888M
    run -1 ncclmem compare --from 2.18.3 --to 2.19.3 graphs.csv --judge peak --tolerance absolute=3887M
    run -1 ncclmem compare --from 2.18.3 --to 2.19.3 graphs.csv --judge peak --tolerance step=capture,absolute=9G

    awk -F, -v OFS=, '$5 == "2.19.3" && $16 == "capture" { $20 = $21 = $22 = $23 = "" } 1' graphs.csv >gap.csv
    run -2 ncclmem compare --from 2.18.3 --to 2.19.3 gap.csv --judge peak
    says "a step has no GPU figure, so the peak is not known"
}

@test "a release that never connected P2P has not lost it, and a verdict opens with what regressed" {
    local pair=(ncclmem compare --from 2.21.5 --to 2.28.9 h200/twin/releases.csv)
    run -0 "${pair[@]}" --judge peak
    for format in text markdown junit json; do
        run -1 "${pair[@]}" --format $format
        says "worse in GPU memory after destroy 2, host memory, heap, descriptors, though the GPU"
        says "s peak fell by 4108 MiB"
    done
    run -1 "${pair[@]}"
    [[ ${lines[0]} == REGRESSION*": worse in GPU memory after destroy 2, "*" peak fell by 944 MiB" ]]
}

@test "escape bytes in a file do not reach the terminal" {
    cd "$BATS_TEST_TMPDIR"
    sed $'s/,footprint,/,foot\e[2J\xc2\x9bprint,/' "$RELEASES" >odd.csv
    for command in "show odd.csv" "compare odd.csv odd.csv" "compare --from 2.18.3 --to 2.19.3 odd.csv"; do
        # shellcheck disable=SC2086 # it is several words
        run ncclmem $command
        says "foot?[2J??print"
    done
}

@test "a case that never started has no peak" {
    run -1 ncclmem compare --from 2.21.5 --to 2.22.3 "$BATS_TEST_DIRNAME/../../results/h200/releases.csv"
    says "skipped in both runs"
    never_says "peak 0 MiB"
}

@test "reruns of a healthy job pass against each other, and the serving job fails on 2.19.3" {
    cd h200/recordings
    for job in train zero3; do
        for rerun in 1 2 3 4 5; do
            run -0 ncclmem compare "reruns/$job-6" "reruns/$job-$rerun"
        done
    done
    run -1 ncclmem compare serving-2.18.3 serving-2.19.3
    equal "${lines[0]}" "REGRESSION  NCCL: 4 -> 1298 MiB"
    # With that release at hand they are told apart by cause, and without it they are one row.
    [[ ${lines[1]} =~ 64[07]\ allocations\ of\ 2\ MiB ]]
    says "NCCL 2.18.3 -> 2.19.3"
}

# The peak of a stored case in MiB, from its tables.
peak_of() {
    ncclmem show "h200/scale/$1.csv.xz" | awk '$2 == "peak" { print int($3) } /^2[.0-9]* +[0-9]/ { print int($7) }'
}

within() {
    local percent=$1 predicted=$2 measured=$3
    local gap=$((predicted - measured))
    [ "$predicted" -gt 0 ] && [ $((${gap#-} * 100)) -le $((percent * measured)) ]
}

@test "parts are within 2% of the whole twin, and each law within 5% of a size that it was not given" {
    within 2 "$(peak_of pipeline-parts)" "$(peak_of pipeline-whole)"
    within 2 "$(peak_of experts-parts)" "$(peak_of experts-whole)"
    within 5 "$(peak_of flat-extended)" "$(peak_of flat-measured)"
    within 5 "$(peak_of pat-extended)" "$(peak_of pat-measured)"
    run -1 within 2 "$(peak_of pipeline-parts)" "$(peak_of experts-whole)"
}

@test "a job of 4 ranks, replayed on 8, is within 2% of itself on 8" {
    for job in mesh zero3; do
        within 2 "$(awk '/^NCCL +[0-9]/ { print int($3) }' "h200/scale/$job-8.txt")" \
            "$(sed -n "/^$job-twin-8:/,\$p" h200/scale/jobs-on-8.txt | awk '/^NCCL +[0-9]/ { print int($2); exit }')"
    done
}

@test "docs/sizes.svg is what the program writes today" {
    ncclmem report h200/scale/sizes.csv.xz --svg "$BATS_TEST_TMPDIR"
    cmp "$BATS_TEST_TMPDIR"/sizes-*.svg ../docs/sizes.svg
}
