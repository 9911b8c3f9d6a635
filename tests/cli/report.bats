#!/usr/bin/env bats
# ncclmem report, on the recorded results.

load ../support/common
load ../support/recording

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    ROOT=$BATS_TEST_DIRNAME/../..
    H200=$ROOT/results/h200
    cp "$H200/graphs.csv" .
}

# The page's text, with a space for each tag.
read_page() {
    output=$(sed 's/<[^>]*>/ /g' "$1" | tr -s ' ')
}

only_label() { # LABEL
    awk -F, -v label="$1" 'NR == 1 || $5 == label' graphs.csv
}

@test "docs/releases.svg is what the program writes today" {
    run -0 ncclmem report "$H200/graph-releases.csv" --svg charts
    cmp charts/releases-graph_sweep-*.svg "$ROOT/docs/releases.svg"
}

@test "the page has the figures of the benchmarks' own tables" {
    run -0 ncclmem report "$H200"/*.csv -o page.html
    read_page page.html
    says $' 2.19.3 \n init: 84 MiB \n'
    says $' capture: 3,848 MiB \n 3,848 \n 4,010 \n +3,888 (capture) \n'
    says "2.19.3 to 2.21.5: 128.3 MiB per graph"
    says "2.16.5 to 2.18.3: 353 MiB per communicator"
    says "2.28.9: 52 MiB per HCA"
    says "GPU memory: GROWS by 6.0 MiB per cycle, ranks 2, 5"
    says $'2.29.7 \n no figure: skipped'
    says "NET/IB (emulated)"
}

@test "the page refers to nothing outside itself" {
    run -0 ncclmem report "$H200/releases.csv" -o page.html
    run -1 grep -E '<script|src=|url\(|@import|<link|href="[^#]' page.html
    grep -q "default-src 'none'" page.html
}

@test "the order of rows does not change the charts" {
    ncclmem report - --svg first <"$H200/releases.csv"
    { head -1 "$H200/releases.csv" && tail -n +2 "$H200/releases.csv" | tac; } |
        ncclmem report - --svg second
    diff -r first second
}

@test "the page has all that ncclmem show says of results, explanations and recordings" {
    for input in graphs.csv "$H200/explain-graphs.json" "$H200/recordings/clean"; do
        ncclmem show "$input" >shown.txt
        ncclmem report "$input" -o page.html
        python3 -c 'import html, re, sys; print(html.unescape(re.sub("<[^>]*>", "", sys.stdin.read())))' \
            <page.html >page.txt
        [ -s shown.txt ]
        run -1 grep -vxFf page.txt shown.txt
    done
}

@test "a recording's owners are stacked over seconds, each in one colour, on the GPU and the host" {
    run -0 ncclmem report "$H200"/recordings/{leak,serving-2.19.3} --svg charts
    for job in leak serving-2.19.3; do
        for owner in context allocator nccl; do
            grep -q "class=\"area $owner\"" "charts/job-$job-gpu.svg"
        done
        grep -q 'class="area host"' "charts/job-$job-host.svg"
        grep -q '>seconds<' "charts/job-$job-gpu.svg"
    done
    grep -q "Rank 1, by owner" charts/job-leak-gpu.svg
    # The highest point of the stack is the rank's peak, on an axis of 214 pixels that ends at 250.
    run -1 ncclmem show "$H200/recordings/leak" --format json
    peak=$(from_json 'it["ranks"][1]["peak"]["gpu_bytes"] >> 20' <<<"$output")
    top=$(grep -o 'class="area[^>]*' charts/job-leak-gpu.svg | grep -oE ' [0-9.]+[LV]' | tr -d ' LV' | sort -n | head -1)
    equal "$top" "$(awk -v peak="$peak" 'BEGIN { printf "%.1f", 250 - 214 * peak / 4000 }')"
}

@test "inits, captures and a failed allocation are marked, on the page and in the trace" {
    run -0 ncclmem report "$H200"/recordings/{oom,serving-2.19.3} --svg charts
    grep -q '>✕</text>' charts/job-oom-gpu.svg
    grep -q '>▼</text>' charts/job-serving-2.19.3-gpu.svg
    grep -q '>◆</text>' charts/job-serving-2.19.3-gpu.svg
    run -1 grep -q '✕' charts/job-serving-2.19.3-gpu.svg

    run -0 ncclmem show "$H200/recordings/serving-2.19.3" --format trace
    equal "$(from_json '[sum(e["ph"] == "i" and e["pid"] == 1 and e["name"] == name for e in it["traceEvents"])
        for name in ("communicator init", "graph capture")]' <<<"$output")" "[1, 20]"
    run -0 ncclmem show "$H200/recordings/oom" --format trace
    equal "$(from_json '{e["args"]["MiB"] > 0 for e in it["traceEvents"] if e["name"] == "out of memory"}' <<<"$output")" "{True}"
}

@test "a job on a twin is titled with the described machine" {
    run -0 ncclmem report "$H200/recordings/sendrecv-twin" -o -
    says "<h1>Memory costs on a twin of h100x8</h1>"
    says "<b>GPU memory: sendrecv-twin, a twin of h100x8</b>"
    says "<small>Modelled on one NVIDIA H200"
    run -0 ncclmem report "$H200/twin/machines.csv" -o -
    says "<h1>Memory costs on 5 machines</h1>"
}

@test "with a baseline, the page has every line of the gate's report, and is still written" {
    only_label 2.18.3 >old.csv
    only_label 2.19.3 >new.csv
    run -1 ncclmem compare old.csv new.csv
    local expected=("${lines[@]}")
    run -0 ncclmem report new.csv --baseline old.csv -o page.html
    equal "$output" "${expected[-1]}"
    read_page page.html
    output=${output//&gt;/>}
    for line in "${expected[@]}"; do
        says "$(tr -s ' ' <<<"${line/also:/}")"
    done
}

@test "the gate takes several files as one run, and its rules and labels" {
    only_label 2.18.3 >old.csv
    grep -v CUMEM old.csv >default.csv
    grep -e CUMEM -e ^schema old.csv >setting.csv
    run -0 ncclmem report default.csv --baseline old.csv -o page.html
    says "REGRESSION: 1 regressed"
    run -0 ncclmem report default.csv setting.csv --baseline old.csv -o page.html
    says "PASS: 0 regressed"
    echo "budgets: [{max: 10M}]" >rules.yaml
    run -0 ncclmem report old.csv --baseline old.csv --rules rules.yaml -o page.html
    says "REGRESSION: 2 regressed"
    run -0 ncclmem report graphs.csv --baseline graphs.csv --from 2.18.3 --to 2.19.3 -o page.html
    says "REGRESSION: 2 regressed"
    run -0 ncclmem report old.csv --baseline old.csv --judge peak -o page.html
    grep -q "peaks were judged" page.html
    run -2 ncclmem report old.csv --judge peak -o page.html
}

@test "a sweep that did not finish never passes" {
    cp graphs.csv run.csv.partial
    run -0 ncclmem report run.csv.partial graphs.csv --baseline graphs.csv -o page.html
    says "CANNOT JUDGE"
    run -0 ncclmem report run.csv.partial -o page.html
    grep -q "run.csv.partial is from a sweep that did not finish" page.html
}

@test "a file's name and the gate's findings stay text" {
    only_label 2.18.3 | sed 's/,2.18.3,/,<u>old,/' >'<u>.csv'
    only_label 2.19.3 | sed 's/580.178.04/<u>driver/' >new.csv
    run -0 ncclmem report new.csv --baseline '<u>.csv' -o page.html --svg charts
    run -1 grep -r '<u>' page.html charts
    for text in '&lt;u&gt;.csv' '&lt;u&gt;old' '&lt;u&gt;driver'; do
        grep -qF "$text" page.html
    done
}

@test "explanations are read from *.json, alone or with results" {
    cp "$ROOT/results/h200/explain-graphs.json" explanation.json
    run -0 ncclmem report explanation.json -o page.html
    read_page page.html
    says " 3840.0 graph work buffers"
    never_says "Where it ran"
    run -0 ncclmem report graphs.csv explanation.json -o page.html
    read_page page.html
    says " 3840.0 graph work buffers"
    says "Where it ran"
    run -2 ncclmem report explanation.json --svg charts
    says "these files give no chart"
    run -2 ncclmem report explanation.json --baseline graphs.csv -o page.html
    says "there are no results to hold against --baseline"
}

@test "bad input names its file and line, and leaves the earlier page alone" {
    echo earlier >page.html
    sed '5s/,ok,/,fine,/' graphs.csv >bad.csv
    run -2 ncclmem report graphs.csv bad.csv -o page.html
    says "bad.csv:5:"
    run -2 ncclmem report graphs.csv --baseline bad.csv -o page.html
    says "bad.csv:5:"
    echo '{' >bad.json
    run -2 ncclmem report bad.json -o page.html
    says "bad.json:2: not valid JSON"
    head -1 graphs.csv >empty.csv
    run -2 ncclmem report empty.csv -o page.html
    says "empty.csv"
    equal "$(cat page.html)" earlier
}

@test "no input is overwritten, under any name" {
    ln -s graphs.csv link.html
    for output_file in graphs.csv ./graphs.csv link.html; do
        run -2 ncclmem report graphs.csv -o $output_file
        says "is an input"
    done
    run -2 ncclmem report "$H200/graphs.csv" --baseline graphs.csv -o link.html
    says "is an input"
    run -2 ncclmem report - -o link.html <graphs.csv
    says "is an input"
    run -2 ncclmem report -o graphs.csv "$H200/graphs.csv"
    says "has the name of a result file"
    ncclmem report graphs.csv --svg charts
    local charts=(charts/*)
    ln -sf ../graphs.csv "${charts[0]}"
    run -2 ncclmem report graphs.csv --svg charts
    says "is an input"
    cmp graphs.csv "$H200/graphs.csv"
}

@test "a link is followed, and an output that cannot be written is an error" {
    touch real.html
    ln -s real.html link.html
    run -0 ncclmem report graphs.csv -o link.html
    [ -L link.html ]
    [ -s real.html ]
    run -2 ncclmem report graphs.csv -o absent/page.html
    says "cannot write absent/page.html"
    run -2 ncclmem report graphs.csv -o .
    says "cannot write .: Is a directory"
    run -2 ncclmem report graphs.csv --svg real.html
    says "cannot make the folder real.html"
    head -9 "$H200/leaks.csv" >cut.csv
    run -2 ncclmem report cut.csv --svg charts
    says "these files give no chart"
}

@test "bad usage says what is missing" {
    run -2 ncclmem report -o page.html
    says "give at least one result file"
    run -2 ncclmem report graphs.csv
    says "say where to write"
    run -2 ncclmem report graphs.csv --from 2.18.3 -o page.html
    says "need --baseline"
    run -0 ncclmem report --help
    says "--svg"
}

@test "a label that was upgraded shows its last file alone, and real explanations add up" {
    h200=$BATS_TEST_DIRNAME/../../results/h200
    for release in 2.28.9 2.18.3; do
        grep -E "^schema|,$release," "$h200/hcas-releases.csv" | sed "s/,$release,$release,/,torch,$release,/" >$release.csv
    done
    run -0 ncclmem report 2.28.9.csv 2.18.3.csv "$h200/explain-graphs.json" -o -
    says ">1,170</text>"
    never_says ">1,640</text>"
    says "1,920 allocations of 2 MiB freed"
    has_row " 8.3 unattributed"
    never_says " 0 calls"
}
