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
    write common/sensors/cupti.h '"model/step.h"'
    write common/sensors/cupti.c '"cupti.h"' '<dlfcn.h>'
    write common/measure/worker/worker.h '"sensors/cupti.h"' '<mpi.h>'
    write common/judge/leaks.h '"base/error.h"'
    write common/search/bisect.h '"judge/leaks.h"' '"measure/worker/worker.h"'
    write tools/bench/benchmarks.h '"search/bisect.h"'
}

@test "a stage may include itself and those before it" {
    run -0 check
    equal "$output" ""
}

@test "a later stage is refused, however the include is spelt" {
    for name in '"judge/leaks.h"' '<judge/leaks.h>' '"../judge/leaks.h"' '"common/judge/leaks.h"'; do
        write common/model/plan.c '<stdio.h>' "$name"
        run -1 check
        equal "$output" "common/model/plan.c:3: model may not include judge, a later stage: ${name:1:-1}"
    done
}

@test "judge may not include measure" {
    write common/judge/gate/rules.c '"measure/worker/worker.h"'
    run -1 check
    says "common/judge/gate/rules.c:2: judge works from results, and may not include measure"
}

@test "the sensors may reach no GLib, CUDA or MPI, even through another header" {
    write common/sensors/host.c '<gio/gio.h>' '<cuda_runtime_api.h>' '<mpi.h>' '"base/error.h"'
    run -1 check
    equal "$(cut -d: -f2,4 <<<"$output")" \
        "2: gio/gio.h" "3: cuda_runtime_api.h" "4: mpi.h" "5: base/error.h -> glib.h"
    says "common/sensors/host.c:2: sensors may include no GLib, CUDA or MPI header"
}

@test "nothing in common includes a program's header" {
    for name in '"benchmarks.h"' '"../../tools/bench/benchmarks.h"' '<bench/leak.h>'; do
        write common/present/table.c "$name"
        run -1 check
        says "common/present/table.c:2: common/ may include nothing of ours from outside it"
    done
}

@test "a folder that is no stage is refused" {
    write common/extra/thing.c
    run -1 check
    says "common/extra/thing.c:1: this is in no stage"
}
