#!/usr/bin/env bats
# ncclmem compare and report, on two recordings.

load ../support/common
load ../support/recording

ROOT=$BATS_TEST_DIRNAME/../..

# Two ranks that capture 40 calls, on the NCCL that RELEASE names.
write_server() {
    write_job <<'END'
rank = spawn(2)
start()
world = init("world", 2, rank, load_nccl(os.environ["RELEASE"]))
graphs = [capture(lambda: [world.allreduce(256) for _ in range(10)]) for _ in range(4)]
if "OWN" in os.environ:
    Library(os.environ["OWN"]).allocate(64 * MIB)
END
}

serve() { # RELEASE FOLDER
    write_server
    RELEASE=$1 ncclmem record -o "$2" -- "${TRAIN[@]}"
}

@test "the first lines name the owner, the cause, the function and the releases" {
    serve 2.18.3 old
    serve 2.19.3 new
    run -1 ncclmem compare old new
    [[ ${lines[0]} == "REGRESSION  NCCL: "* ]]
    [[ ${lines[1]} == "  +80 MiB in graph work buffers: uploadWork"*": 40 allocations of 2 MiB"* ]]
    [[ ${lines[2]} == "  +80 MiB made at job.py:"*" in allreduce, from train.py:5"* ]]
    equal "${lines[4]}" "  possible cause: NCCL 2.18.3 -> 2.19.3"
    has_row " 0.0 80.0 +80.0 graph work buffers"
    never_says NCCL_HOSTID

    run -0 ncclmem compare new old
    says "-80 MiB in graph work buffers"
    run -1 ncclmem compare new old --fail-on-stale
    echo 'tolerances: [{owner: nccl, absolute: 1G}]' >rules.yaml
    run -0 ncclmem compare old new --rules rules.yaml
    run -1 ncclmem compare old new --rules rules.yaml --budget owner=nccl,max=50M
    echo 'budgets: [{owner: ncl, max: 1G}]' >rules.yaml
    run -2 ncclmem compare old new --rules rules.yaml
    says "rules.yaml:1: this fits no owner"
}

@test "where one side's NCCL is not at hand, its causes are not taken for a change" {
    serve 2.18.3 old
    serve 2.19.3 new
    rm -r cache/cu12/2.18.3
    run -1 ncclmem compare old new
    says "only the second recording has causes, and it holds 80 MiB in graph work buffers"
    says "Before: NCCL's memory has no causes"
    never_says unattributed
    run -0 ncclmem compare new old
    says "only the first recording has causes"
}

@test "recordings of format 1 are compared by owner" {
    cp -r "$ROOT"/tests/release/profiles/{clean,leak} .
    cp -r clean again
    run -0 ncclmem compare clean again
    run -1 ncclmem compare clean leak
    says "GROWING: rank 1 gained 1,152 MiB"
    never_says "MiB by cause"
}

@test "every format and the page give the verdict, and a library's name stays text" {
    serve 2.18.3 old
    OWN='lib<b>&*x*.so' serve 2.19.3 new
    run -1 ncclmem compare old new --format json
    equal "$(from_json 'it["verdict"], it["exit_code"], it["counts"]["regressed"],
        [(one["owner"], one["name"]) for one in it["owners"][:2]], it["owners"][1]["peak"]' <<<"$output")" \
        "regressed 1 2 [('nccl', 'NCCL'), ('other', 'lib<b>&*x*.so')] {'baseline': 0, 'current': 67108864}"
    run -1 ncclmem compare old new --format junit
    "${PYTHON:-python3}" -c 'import sys, xml.dom.minidom as d; d.parse(sys.stdin)' <<<"$output"
    says 'failures="2" errors="0"'
    says '<testcase classname="ncclmem.job" name="NCCL">'
    run -1 ncclmem compare old new --format markdown
    [[ ${lines[2]} == "- **REGRESSION** NCCL: "* ]]
    says '- **REGRESSION** lib\<b\>\&\*x\*.so: 0 -\> 64 MiB'
    equal "$(grep -F '<b>' <<<"$output" | grep -v '^        ')" ""

    run -0 ncclmem report new --baseline old -o page.html
    says "REGRESSION: 2 regressed"
    run cat page.html
    says "+80 MiB in graph work buffers"
    says "<pre>"
    never_says "lib<b>"
}

@test "a recording that lacks a rank cannot be judged, in any format" {
    serve 2.18.3 old
    cp -r old new
    rm "$(grep -l ' gpu ' new/*.rec | head -1)"
    run -2 ncclmem compare old new
    says "Cannot judge: new is not whole, as a rank is missing"
    never_says "ok  "
    run -2 ncclmem compare old new --format junit
    says 'failures="0" errors="1"'
}

@test "a budget on an owner's word caps the sum of its libraries" {
    cp -r "$ROOT/results/h200/recordings/jax" again
    run -1 ncclmem compare "$ROOT/results/h200/recordings/jax" again --budget owner=math,max=65M
    says "over the budget of 65.0 MiB (--budget owner=math,max=65M): 66.0 MiB"
    run -0 ncclmem compare "$ROOT/results/h200/recordings/jax" again --budget owner=cuBLAS,max=65M
}

@test "a budget on tensors cannot be judged once they are not followed" {
    record <<<'start(); kept = Tensor(new(MIB), MIB)'
    mv run old
    record <<<'start(); torch.allocate(MIB)'
    run -2 ncclmem compare old run --budget owner=tensors,max=1G
    says "run has no tensors that were followed"
}

@test "bad usage is refused" {
    serve 2.18.3 old
    cp -r old new
    ln -s old link
    csv=$ROOT/results/h200/graphs.csv
    run -2 ncclmem compare old link/
    says "would be compared with itself"
    for operands in "old" "old $csv" "$csv old" "old new new"; do
        read -ra words <<<"$operands"
        run -2 ncclmem compare "${words[@]}"
        says "give two folders"
    done
    run -2 ncclmem compare old new --to 2.18.3
    says "are for result files"
    run -2 ncclmem report "$csv" --baseline old -o page.html
    says "give one recording and no result file"
    run -2 ncclmem compare "$csv" --budget owner=nccl,max=1M
    says "no step of this run matches"
}

@test "the example's commands gate a job" {
    mkdir -p ncclmem .venv/bin
    ln -s "$BUILD" ncclmem/build
    printf '#!/usr/bin/env bash\nexec %s\n' "${TRAIN[*]@Q}" >.venv/bin/torchrun
    chmod +x .venv/bin/torchrun
    serve 2.18.3 memory-baseline
    steps=$(grep -o 'ncclmem/build/ncclmem.*' "$ROOT/ci/examples/github-actions-job.yml")
    RELEASE=2.18.3 GITHUB_STEP_SUMMARY=same.md run -0 bash -ec "$steps"
    grep -q '^\*\*PASS' same.md
    rm -r memory
    RELEASE=2.19.3 GITHUB_STEP_SUMMARY=worse.md run -1 bash -ec "$steps"
    grep -q 'graph work buffers' worse.md
}
