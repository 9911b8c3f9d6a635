#!/usr/bin/env bats
# ci/gate, the commands of its examples, and finding what a build needs.
# shellcheck disable=SC2030,SC2031 # each test sets its own PATH

load ../support/common

CI=$BATS_TEST_DIRNAME/../../ci

setup() {
    common_setup
    unset "${!HWLOC_@}" GITHUB_STEP_SUMMARY
    install_nccl 2.18.3 system
    install_nccl 2.19.3 cache/cu12/2.19.3/nvidia/nccl/lib
    export LD_LIBRARY_PATH=$PWD/system:$STANDINS NCCLMEM=$BUILD/ncclmem
    echo 'sweeps: [{bench: graph_sweep, params: {graphs: 2}}]' >m.yaml
}

@test "it passes against its own baseline, and fails with another NCCL" {
    run -2 "$CI/gate" m.yaml base.csv
    says "record it with --update"
    run -0 "$CI/gate" --update m.yaml base.csv
    run -0 "$CI/gate" m.yaml base.csv
    GITHUB_STEP_SUMMARY=summary.md run -1 "$CI/gate" m.yaml base.csv --nccl 2.19.3
    says "capture: +128.0 MiB per graph"
    grep -q '^  - capture: +128.0 MiB per graph' summary.md
    grep -q '<failure message="worse in GPU memory; capture: ' ncclmem-gate/junit.xml
    grep -q '"verdict": "regressed"' ncclmem-gate/report.json
}

@test "a baseline with the old defaults is neither a pass nor a regression, and can be kept or renewed" {
    echo 'sweeps: [{bench: graph_sweep, params: {graphs: 2}}, {bench: comm_sweep, params: {comms: 1, size: 1K}},
        {bench: footprint, params: {large: 4K}}]' >m.yaml
    run -0 "$CI/gate" --update m.yaml base.csv --compute off --traffic single
    run -2 "$CI/gate" --allow-new m.yaml base.csv
    says "0 regressed, 2 could not be judged, 1 passed"
    says_once "measure with --compute off --traffic single to keep it, or renew it with"
    equal "$(grep -l 'has the old defaults' ncclmem-gate/* | wc -l)" 3
    run -0 "$CI/gate" m.yaml base.csv --compute off --traffic single
    run -0 "$CI/gate" --update m.yaml base.csv
    run -0 "$CI/gate" m.yaml base.csv
}

@test "an improvement must be accepted, when that is asked for" {
    run -0 "$CI/gate" --update m.yaml base.csv --nccl 2.19.3
    run -0 "$CI/gate" m.yaml base.csv
    run -1 "$CI/gate" --fail-on-stale m.yaml base.csv
    says "STALE"
    run -0 "$CI/gate" --update --fail-on-stale m.yaml base.csv
    run -0 "$CI/gate" --fail-on-stale m.yaml base.csv
}

@test "a run with failed rows, or over a budget, never becomes the baseline" {
    echo old >base.csv
    STANDIN_FAULT=crash:ncclAllReduce:0 run -4 "$CI/gate" --update m.yaml base.csv
    echo 'budgets: [{max: 1M}]' >rules.yaml
    run -2 "$CI/gate" --update --rules rules.yaml m.yaml base.csv
    says "cannot be a baseline"
    equal "$(cat base.csv)" old
}

@test "the baseline is read before anything is measured, and --update replaces only a CSV" {
    echo precious | tee notes.txt >base.csv
    run -2 "$CI/gate" m.yaml base.csv
    says "this is no baseline: base.csv"
    run -2 "$CI/gate" --update m.yaml notes.txt
    equal "$(cat notes.txt)" precious
    [ ! -e ncclmem-gate/current.csv ]
    run -0 "$CI/gate" --update m.yaml base.csv
    says "the baseline cannot be read, and will be replaced"
    cp base.csv notes.txt
    run -0 "$CI/gate" --update m.yaml notes.txt
    never_says "cannot be read"
}

@test "a gate that no upgrade can move is refused before it measures, unless --nccl asks for it" {
    install_releases
    for pin in 2.19.3 2.19 2.18..2.19 ..2.19.3 '[2.18.3, mine=2.19]'; do
        { echo "nccl: $pin" && cat m.yaml; } >pinned.yaml
        run -2 "$CI/gate" --update pinned.yaml base.csv --offline
        says "pinned.yaml is tied to fixed releases, so no upgrade could fail this gate"
        [ ! -e ncclmem-gate/current.csv ]
    done
    run -0 "$CI/gate" --update pinned.yaml base.csv --offline --nccl 2.19.3
    for moving in latest 2.19.. ./system '[2.18.3, system]'; do
        { echo "nccl: $moving" && cat m.yaml; } >moving.yaml
        run -0 "$CI/gate" --update moving.yaml base.csv --offline
    done
    echo '{nvshmem: 3.4.5, sweeps: [{bench: nvshmem}]}' >pinned.yaml
    run -2 "$CI/gate" --update pinned.yaml base.csv --offline
    says "say which NVSHMEM to watch"
}

@test "a gate of the system's NCCL is refused beside a Python environment that has another" {
    run -0 "$CI/gate" --update m.yaml base.csv
    local lib=venv/lib/python3.12/site-packages/nvidia/nccl/lib
    export VIRTUAL_ENV=$PWD/venv
    install_nccl 2.18.3 $lib
    run -0 "$CI/gate" m.yaml base.csv
    install_nccl 2.19.3 $lib
    run -2 "$CI/gate" m.yaml base.csv
    says "with --nccl torch=$PWD/venv or --nccl system"
    never_says "[1/1]"
    run -1 "$CI/gate" m.yaml base.csv --nccl torch=venv
    run -0 "$CI/gate" m.yaml base.csv --nccl system
    equal "$(grep -l 'the active Python environment has another NCCL' ncclmem-gate/* | wc -l)" 3
}

@test "the run's warnings are in every report" {
    echo 'sweeps: [{bench: graph_sweep, ranks: 1, params: {graphs: 2}}]' >m.yaml
    run -0 "$CI/gate" --update m.yaml base.csv
    run -0 --separate-stderr "$CI/gate" m.yaml base.csv
    says_once "one rank bypasses most of NCCL"
    equal "$(grep -l "one rank bypasses most of NCCL" ncclmem-gate/* | wc -l)" 3
}

@test "an earlier run's results are never judged in place of this one's" {
    run -0 "$CI/gate" --update m.yaml base.csv
    STANDIN_GPUS=0 run -3 "$CI/gate" m.yaml base.csv
    run -3 "$CI/gate" m.yaml base.csv --launcher false
    run -2 "$CI/gate" m.yaml base.csv --dry-run
    says "nothing was measured"
    run -2 "$CI/gate" --update m.yaml base.csv --only graph_sweep
}

@test "a leak fails the build even when the baseline has it too" {
    let_asan_keep_nothing
    install_nccl 2.19.3 system
    echo 'sweeps: [{bench: leak, params: {pattern: capture, cycles: 8}}]' >m.yaml
    run -1 "$CI/gate" --update m.yaml base.csv
    [ ! -e base.csv ]
    cp ncclmem-gate/current.csv base.csv
    run -0 ncclmem compare base.csv base.csv
    run -1 "$CI/gate" m.yaml base.csv
    equal "$(grep -l 'LEAK: GPU memory: GROWS by 16.0 MiB per cycle' ncclmem-gate/* | wc -l)" 3
}

@test "a release of the baseline that is gone from the cache is no pass" {
    install_releases
    local range=(--offline --nccl 2.18.3..2.30.7)
    run -0 "$CI/gate" --update m.yaml base.csv "${range[@]}"
    equal "$(rows base.csv label)" 2.18.3 2.19.3 2.30.7
    run -0 "$CI/gate" m.yaml base.csv "${range[@]}"
    run -0 "$CI/gate" m.yaml base.csv --offline --nccl 2.19.3 # one job of a build that is split by release
    rm -r cache/cu12/2.19.3
    run -3 "$CI/gate" m.yaml base.csv --offline --nccl 2.19.3
    run -2 "$CI/gate" m.yaml base.csv "${range[@]}"
    equal "$(rows ncclmem-gate/current.csv label)" 2.18.3 2.30.7
    grep -q '"exit_code": 2' ncclmem-gate/report.json
    rm -r cache/cu12/2.30.7
    run -2 "$CI/gate" m.yaml base.csv --offline --nccl 2.18.3,latest
    says "Nothing was compared with the baseline's"
}

is_measuring() {
    [ "$(own_processes ncclmem-worker | wc -l)" = 2 ]
}

has_stopped() {
    no_workers && [ -z "$(own_mpirun)$(own_processes bench_matrix)" ]
}

@test "a signal to the gate alone stops mpirun and the workers" {
    for signal in TERM INT HUP; do
        STANDIN_FAULT=hang:ncclAllReduce:0 env --default-signal "$CI/gate" --update m.yaml base.csv \
            >log 2>&1 3>&- &
        local gate=$! code=0
        eventually is_measuring
        kill "-$signal" $gate
        eventually has_stopped
        wait $gate || code=$?
        equal "$code" $((128 + $(kill -l $signal)))
        [ ! -e base.csv ]
    done
}

@test "two folders for --out are refused, and every --rules counts" {
    run -2 "$CI/gate" --out a --out b --update m.yaml base.csv
    says "--out is given twice, as 'a' and as 'b'"
    echo 'budgets: [{max: 10G}]' >loose.yaml
    echo 'budgets: [{max: 1M}]' >tight.yaml
    run -2 ncclmem gate --out a --out a --rules tight.yaml --rules loose.yaml --update m.yaml base.csv
    says "(tight.yaml:1)"
    run -2 ncclmem gate --out a m.yaml a/current.csv
    says "cannot be the baseline"
    cp m.yaml job.YAML
    cp m.yaml plain
    for baseline in job.YAML plain; do
        run -2 ncclmem gate --update plain $baseline
        says "$baseline is a matrix"
        cmp m.yaml $baseline
    done
}

@test "it gates a benchmark by name, and on the peak alone when asked" {
    install_nccl 2.19.3 system
    run -0 ncclmem gate --update bench_graph_sweep base.csv --graphs 2
    install_nccl 2.30.7 system
    export STANDIN_FAULT=leak:ncclCommInitRank:0
    run -1 ncclmem gate bench_graph_sweep base.csv --graphs 2
    says "the peak fell; if only that matters to you, use --judge peak"
    run -0 ncclmem gate --judge peak bench_graph_sweep base.csv --graphs 2
    says "Only the GPU's peaks were judged."
}

@test "the examples' commands work" {
    mkdir bin ncclmem
    ln -s "$CI" ncclmem/ci
    printf '#!/bin/sh\nshift\nexec mpirun --oversubscribe -np 2 "$@"\n' >bin/srun
    chmod +x bin/srun
    run -0 ncclmem run --dry-run smoke
    cp m.yaml smoke # a file goes before the shipped matrix, which is slow on the stand-ins
    PATH=$PWD/bin:$PATH run -0 bash "$CI/examples/slurm.sbatch" --update
    echo 'sweeps: [{bench: parallel, params: {size: 1K}}]' >training
    install_nccl 2.30.7 .venv/lib/python3.12/site-packages/nvidia/nccl/lib
    run -0 "$CI/gate" --update training nccl-baseline.csv --nccl torch=.venv --machine h100x8
    for example in github-actions.yml gitlab-ci.yml; do
        run -0 bash -c "$(grep -v '^#' "$CI/examples/$example" | grep -o 'ncclmem/ci/gate.*')"
        says "ok  torch (2.30.7)  parallel"
        says "P2P/CUMEM (modelled)"
    done
}

make_toolkit() { # FOLDER
    mkdir -p "$1"/{include/crt,lib}
    touch "$1"/{include/{cuda_runtime_api.h,crt/host_defines.h},lib/libcudart.so.12}
}

@test "ci/setup asks only for what is missing, and without root points to conda" {
    export CUDA_HOME=$PWD/cuda
    make_toolkit cuda
    mkdir bin
    printf '#!/bin/sh\necho "apt-get $*" >>"%s/asked"\n' "$PWD" >bin/apt-get
    # shellcheck disable=SC2016 # for the scripts to expand
    printf '#!/bin/sh\n[ -z "$NO_SUDO" ] && exec "$@"\n' >bin/sudo
    printf '#!/bin/sh\necho 1000\n' >bin/id
    chmod +x bin/*
    PATH=$PWD/bin:$PATH
    run -0 "$CI/setup"
    [ ! -e asked ]
    # shellcheck disable=SC2016
    printf '#!/bin/sh\n[ "$2" != jansson ]\n' >bin/pkg-config
    chmod +x bin/pkg-config
    NO_SUDO=1 run -3 "$CI/setup"
    says "use environment.yml"
    [ ! -e asked ]
    run -0 "$CI/setup"
    equal "$(tail -1 asked)" "apt-get install -y -qq --no-install-recommends libjansson-dev"
}

@test "ci/setup keeps only the headers of NVIDIA's wheels, and unpacks each once" {
    export CUDA_HOME=$PWD/cuda
    make_toolkit cuda
    mkdir bin ci
    cp "$CI"/{setup,find-cuda} ci
    cat >bin/python3 <<'END'
#!/usr/bin/env bash
[ "$3" = install ] || exit 0
wheel=${*: -1} target=${*: -2:1}
echo "$wheel" >>asked
mkdir -p "$target"/nvidia/any/{include,lib}
touch "$target"/nvidia/any/{include/any.h,lib/libany.so}
[ "$wheel" != "$BROKEN" ]
END
    # shellcheck disable=SC2016 # the script expands it
    printf '#!/bin/sh\nmkdir -p "$5"\n' >bin/micromamba
    chmod +x bin/python3 bin/micromamba
    PATH=$PWD/bin:$PATH
    BROKEN=nvidia-nccl-cu12==2.16.5 run -1 ci/setup test
    run -0 ci/setup test
    equal "$(sort asked | uniq -d)" nvidia-nccl-cu12==2.16.5
    [ -f build-headers/nccl-oldest/any.h ]
    equal "$(find build-headers -name '*.so')" ""
    run -0 ci/setup test
    equal "$output" ""
}

@test "ci/test --quick says that it is a subset, and counts what failed" {
    mkdir -p bin ci build/meson-logs
    cp "$CI/test" ci
    printf '#!/bin/sh\necho "$*" >>built\n' >ci/build
    printf '#!/bin/sh\n' >ci/setup
    cat >bin/meson <<'END'
#!/bin/sh
echo "$*" >asked
echo '<testcase /><testcase /><testcase ><failure/></testcase>' >build/meson-logs/testlog.junit.xml
exit 1
END
    chmod +x bin/* ci/*
    PATH=$PWD/bin:$PATH run -1 ci/test --quick
    says "This is a subset"
    equal "${lines[-1]}" "2 passed, 1 failed"
    equal "$(cat built)" "build -Dtests=true"
    grep -q -- '--suite unit --suite quick$' asked
    run -2 ci/test --quik
}

@test "ci/find-cuda knows conda's layout" {
    cuda=$PWD/conda/targets/x86_64-linux
    run -1 "$CI/find-cuda" conda
    make_toolkit "$cuda"
    equal "$("$CI/find-cuda" "$PWD/conda")" "$cuda/include" "$cuda/lib/libcudart.so.12"
    equal "$(CONDA_PREFIX=$PWD/conda "$CI/find-cuda")" "$cuda/include" "$cuda/lib/libcudart.so.12"
}

@test "the quickstart says why it falls back to recorded results" {
    mkdir -p tree/ci tree/build
    cp "$CI/quickstart" tree/ci
    ln -s /bin/true tree/ci/setup
    ln -s /bin/true tree/ci/build
    ln -s "$BUILD"/{ncclmem,bench_graph_sweep} tree/build
    ln -s "$CI/../results" tree
    PIP_NO_INDEX=1 PIP_FIND_LINKS=$PWD/none run -0 tree/ci/quickstart
    says "Those releases could not be fetched"
    install_releases
    STANDIN_FAULT=fail:ncclCommInitRank:0 run -0 tree/ci/quickstart
    says "Those releases did not run"
    run -0 tree/ci/quickstart
    never_says "recorded on"
}

@test "bench-bisect times two builds, and fails when they answer differently" {
    install_releases
    use_launcher 2
    search=(--builds "2.18.3,2.19.3" --launcher "$PWD/launcher" bench_graph_sweep --graphs 2 --ops 4)
    run -0 "$CI/bench-bisect" "$BUILD" "$BUILD" "${search[@]}"
    says "times as fast"
    says "2.19.3 is the first"
    mkdir other
    printf '#!/bin/sh\necho "NCCL 2.18.3 is the first with the regression"\n' >other/ncclmem
    chmod +x other/ncclmem
    run -1 "$CI/bench-bisect" other "$BUILD" "${search[@]}"
    says "< NCCL 2.18.3 is the first"
}
