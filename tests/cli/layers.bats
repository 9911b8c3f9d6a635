#!/usr/bin/env bats
# ci/check-layers, on a small tree.

load ../support/common

write() { # FILE INCLUDE...
    mkdir -p "$(dirname "$1")"
    echo '/* A comment. */' >"$1"
    for name in "${@:2}"; do
        echo "#include $name" >>"$1"
    done
}

check() {
    "$BATS_TEST_DIRNAME/../../ci/check-layers" .
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    write common/base/error.h '<glib.h>' '"config.h"'
    write common/model/step.h '<stdint.h>' '"model/op.h"'
    write common/model/op.h '"step.h"'
    write common/sensors/nvml.h '"model/step.h"'
    write common/sensors/nvml.c '"nvml.h"' '<dlfcn.h>'
    write common/measure/worker/worker.h '"sensors/nvml.h"' '<mpi.h>'
    write common/tables/leaks.h '"base/error.h"'
    write common/bisect/bisect.h '"tables/leaks.h"' '"measure/worker/worker.h"'
    write bench/benchmarks.h '"bisect/bisect.h"'
}

@test "a stage may include itself and those before it" {
    run -0 check
    equal "$output" ""
}

@test "a later stage is refused, however the include is spelt" {
    for name in '"tables/leaks.h"' '<tables/leaks.h>' '"../tables/leaks.h"' '"common/tables/leaks.h"'; do
        write common/model/plan.c '<stdio.h>' "$name"
        run -1 check
        equal "$output" "common/model/plan.c:3: model may not include tables, a later stage: ${name:1:-1}"
    done
}

@test "gate may not include measure" {
    write common/gate/rules.c '"measure/worker/worker.h"'
    run -1 check
    says "common/gate/rules.c:2: gate works from results, and may not include measure"
}

@test "the sensors may reach no GLib, CUDA or MPI, even through another header" {
    write common/sensors/host.c '<gio/gio.h>' '<cuda_runtime_api.h>' '<mpi.h>' '"base/error.h"'
    run -1 check
    equal "$(cut -d: -f2,4 <<<"$output")" \
        "2: gio/gio.h" "3: cuda_runtime_api.h" "4: mpi.h" "5: base/error.h -> glib.h"
    says "common/sensors/host.c:2: sensors may include no GLib, CUDA or MPI header"
}

@test "nothing in common includes a program's header" {
    for name in '"benchmarks.h"' '"../../bench/benchmarks.h"' '<bench/leak.h>'; do
        write common/report/table.c "$name"
        run -1 check
        says "common/report/table.c:2: common/ may include nothing of ours from outside it"
    done
}

@test "a folder that is no stage is refused" {
    write common/extra/thing.c
    run -1 check
    says "common/extra/thing.c:1: this is in no stage"
}
