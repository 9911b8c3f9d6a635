#!/usr/bin/env bats
# The recipes of docs/architecture.md: one that is followed only in part does not build.

load ../support/common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp -r "$BATS_TEST_DIRNAME"/../../{bench,ci,common,tools,meson.build,meson_options.txt} .
}

# With the build's own flags, but on this copy of the tree.
compile() { # FILE
    local flags
    mapfile -t flags < <(grep -m1 -F "/$1\"," "$BUILD/compile_commands.json" | tr ' ' '\n' |
        grep -A1 --no-group-separator -E '^-(isystem|Werror=|D_GNU|std)' | grep -E '^(-isystem|-W|-D_GNU|-std|/)')
    cc -Icommon -Ibench -I"$BUILD" "${flags[@]}" -c "$1" -o out.o
}

@test "a kind of step needs its function and its statement" {
    run -0 compile common/sweep/workload/statements.c
    sed -i 's/^    X(STEP_CYCLE,/X(STEP_NAP, nap, "nap", "call", 0) &/' common/model/step.h
    run -1 compile common/sweep/workload/statements.c
    says STEP_NAP
    compile common/measure/worker/requests.c
    nm -u out.o | grep -qw step_nap
}

@test "a metric needs its sensor and its column" {
    run -0 compile common/results/row.c
    sed -i 's/^    X(METRIC_FDS,/X(METRIC_MAPS, maps, "maps", "maps", false, 1, 0, 1) &/' common/model/sample.h
    run -1 compile common/sensors/host.c
    says read_maps
    run -1 compile common/results/row.c
    says "every field of a Row needs a column"
}

@test "a fabric needs its row, all of that, and its staging" {
    run -0 compile common/model/fabric.c
    run -0 compile common/measure/fabrics/staging.c
    sed -i 's/^    X(FABRIC_SOCKET,/X(FABRIC_PIGEON, "pigeon", NODE_IS_RANK) &/' common/model/fabric.h
    run -1 compile common/model/fabric.c
    says "missing initializer"
    run -1 compile common/measure/fabrics/staging.c
    says FABRIC_PIGEON
}

@test "a subcommand needs its row" {
    run -0 compile tools/ncclmem/tune.c
    sed -i 's/X(tune,/X(detune,/' tools/ncclmem/commands.h
    run -1 compile tools/ncclmem/tune.c
    says command_tune
}

@test "a benchmark needs its place in the list" {
    touch bench/nap.c
    run -1 meson setup build -Dbench=disabled
    says "nap.c is not in"
}
