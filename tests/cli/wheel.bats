#!/usr/bin/env bats
# The wheel of ci/wheel, installed by pip in two fresh virtualenvs: alone, and with its extra.

load ../support/common
load ../support/recording

ROOT=$BATS_TEST_DIRNAME/../..

# Those of $BUILD may stand in for CUDA 13, and the wheel asks for 12.
build_standins() {
    meson setup standins "$ROOT" --buildtype plain -Dtoolkit="$ROOT/build-wheel/tools/cuda"
    ninja -C standins tests/standins/lib{cuda.so.1,nvidia-ml.so.1,nccl-{2.17.1,2.18.3,2.19.3,2.30.7}.so}
}

setup_file() {
    hash micromamba 2>/dev/null && [ "$HOSTTYPE" = x86_64 ] || return 0
    cd "$BATS_FILE_TMPDIR" || return
    WHEEL=$("$ROOT/ci/wheel")
    export WHEEL
    build_standins
    python3 -m venv "alone [1]"
    "alone [1]/bin/pip" install --no-index "$WHEEL"
    python3 -m venv full
    full/bin/pip install "${WHEEL}[bench]"
}

# Neither virtualenv is activated, and PATH has no compiler, MPI or Python.
setup() {
    [ -n "${WHEEL:-}" ] || skip "ci/wheel needs micromamba, on x86_64"
    ALONE="$BATS_FILE_TMPDIR/alone [1]" FULL=$BATS_FILE_TMPDIR/full
    PRIVATE=$(echo "$FULL"/lib/python3*/site-packages/ncclmem-*[0-9])
    # shellcheck disable=SC2034 # common.bash reads it
    STANDINS=$BATS_FILE_TMPDIR/standins/tests/standins
    common_setup
    # What the other tests set for Open MPI 4 does not suit 5.
    unset "${!HWLOC_@}" "${!OMPI_MCA_@}" EVENT_NOEPOLL
    export TMPDIR=$PWD
    install_releases
}

alone() {
    PATH=/none "$ALONE/bin/ncclmem" "$@"
}

full() {
    PATH=/none "$FULL/bin/ncclmem" "$@"
}

@test "alone, it records, shows, compares and reports" {
    write_job <<'END'
start()
for name in sys.argv[1:]:
    init(name, 1, 0).allreduce(1024)
kept = b"x" * 64 * MIB
wait_for_reading(64)
END
    alone record -o before -- "$ALONE/bin/python" train.py one
    alone record -o after -- "$ALONE/bin/python" train.py one two three
    run -0 alone show before
    has_row "CUDA context and streams 300.0"
    says "heap in use"
    run -1 alone compare before after
    says "REGRESSION  NCCL: 20 -> 60 MiB"
    alone report after -o page.html
    grep -q '<svg' page.html
}

@test "a recorded job ignores no signal that it would not have" {
    probe=("$(command -v grep)" SigIgn /proc/self/status)
    equal "$(alone record -o run -- "${probe[@]}" 2>/dev/null)" "$("${probe[@]}")"
}

@test "alone, it names the extra that benchmarks need" {
    run -3 alone run --offline bench_footprint --nccl 2.18.3
    says "install ncclmem with its extra [bench]"
    run -3 alone doctor
    says "Install ncclmem with its extra [bench]"
}

@test "with the extra, it gates a benchmark, and measures the heap" {
    run -0 full gate --offline --update bench_graph_sweep base.csv --graphs 2 --nccl 2.18.3
    says "$FULL/bin/mpirun"
    [[ $(rows base.csv heap_bytes step=init) =~ [1-9] ]]
    run -0 full gate --offline bench_graph_sweep base.csv --graphs 2 --nccl 2.18.3
    run -1 full gate --offline bench_graph_sweep base.csv --graphs 2 --nccl 2.19.3
    says "capture: +128.0 MiB per graph"
}

@test "with the extra, the twin, the emulated HCA and the recorder work in a worker" {
    run -0 full doctor --nccl 2.19.3
    says "joined one job of Open MPI v5"
    says "emulated-ib,twin."
    run -0 full explain --offline bench_graph_sweep --graphs 2 --nccl 2.19.3
    says "graph work buffers"
    run -0 "$FULL/bin/mpirun" --oversubscribe -np 2 "$FULL/bin/bench_footprint" --nccl 2.19.3 -o out.csv
    equal "$(rows out.csv status step=init)" ok
}

@test "it fetches with the virtualenv's own pip" {
    PIP_NO_INDEX=1 run -3 alone fetch 2.21.5
    says "No matching distribution found for nvidia-nccl-cu12"
}

@test "each file finds its libraries in the virtualenv, but for glibc 2.28 and zlib" {
    unset LD_LIBRARY_PATH
    for file in "$PRIVATE"/{ncclmem*,bench_*,lib/*,preload/*/*.so} "$FULL"/bin/ncclmem; do
        run -0 ldd -r "$file"
        never_says "undefined symbol"
        equal "$(grep '=>' <<<"$output" | grep -vF "=> $FULL/" |
            grep -vE '^\s*lib(c|dl|gcc_s|m|pthread|rt|util|z)\.so')" ""
        run -1 grep -E 'Name: GLIBC_(2\.(29|[3-9][0-9])|ABI)' <(readelf -V "$file")
    done
    run -1 grep -rlF -e "$(realpath "$ROOT")/" -e build-wheel "$PRIVATE" "$FULL"/bin/{ncclmem,bench_*}
    run -1 grep PATH <(readelf --dynamic "$PRIVATE"/preload/{recorder,twin}/*.so)
}

@test "it is small, has the version of the build, and has a notice for each library" {
    [ "$(stat -c %s "$WHEEL")" -lt 10000000 ]
    version=$(ncclmem --version)
    equal "$(alone --version)" "$version"
    equal "${WHEEL##*/}" "${version/ /-}-py3-none-manylinux_2_28_x86_64.whl"
    for library in "$PRIVATE"/lib/*; do
        package=$(sed -n "s/^${library##*/} .*conda-forge's \([^,]*\),.*/\1/p" "$PRIVATE.dist-info/licenses/BUNDLED")
        grep -rqi copyright "$PRIVATE.dist-info/licenses/${package:?}"
    done
}

@test "completion offers the wheel's matrices" {
    # shellcheck disable=SC1091
    source "$ALONE/share/bash-completion/completions/ncclmem"
    PATH=$ALONE/bin:$PATH COMP_WORDS=(ncclmem run smo) COMP_CWORD=2
    _ncclmem ncclmem smo run
    equal "${COMPREPLY[*]}" smoke
}
