#!/usr/bin/env bats
# ci/check-layers and ci/check_cycles.py, on small trees.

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

# Adds NAME.c to a target of a build, with a function NAME() that calls the others.
compile() { # TARGET NAME CALLEE...
    local object=$1.p/$2.c.o calls=
    mkdir -p "build/$1.p"
    for callee in "${@:3}"; do
        calls+="void $callee(void); $callee();"
    done
    cc -xc -c -o "build/$object" - <<<"void $2(void) { $calls }"
    commands+=${commands:+,}'{"file": "../'$2'.c", "output": "'$object'"}'
    echo "[$commands]" >build/compile_commands.json
}

check_cycles() {
    "${PYTHON:-python3}" "$BATS_TEST_DIRNAME/../../ci/check_cycles.py" build
}

@test "calls may point one way, and neither tests nor separate programs make a cycle" {
    compile libcore.a top left right
    compile libcore.a left bottom
    compile libcore.a right bottom
    compile libcore.a bottom bottom
    compile one ping pong top
    compile other pong ping
    compile tests/unit hen egg
    compile tests/unit egg hen
    run -0 check_cycles
    equal "$output" ""
}

@test "each cycle of calls is refused, however long, and across the libraries of a program" {
    compile program hen egg
    compile program egg hen
    compile libcore.a rock paper
    compile libcore.a paper scissors
    compile libmore.a scissors rock
    run -1 check_cycles
    equal "$(grep -c 'these files need each other' <<<"$output")" 2
    says "hen.c calls egg() in egg.c"
    says "egg.c calls hen() in hen.c"
    says "rock.c calls paper() in paper.c"
    says "paper.c calls scissors() in scissors.c"
    says "scissors.c calls rock() in rock.c"
}
