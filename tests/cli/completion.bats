#!/usr/bin/env bats
# Bash completion.

load ../support/common

# What a tab offers after the words, which are split as bash splits them.
offers() { # PROGRAM WORD...
    # shellcheck disable=SC1091
    source "$BUILD/help/ncclmem"
    COMP_WORDS=("$BUILD/$1" "${@:2}") COMP_CWORD=$(($# - 1))
    _ncclmem "$BUILD/$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    printf '%s\n' "${COMPREPLY[@]}" | sort | paste -sd '|'
}

@test "commands and their flags" {
    equal "$(offers ncclmem doc)" doctor
    equal "$(offers ncclmem --v)" --version
    equal "$(offers ncclmem compare --fail)" "--fail-on-leak|--fail-on-stale"
    equal "$(offers bench_graph_sweep --o)" "--only|--ops|--output"
    equal "$(offers ncclmem nonesuch --)" ""
}

@test "choices, also after = and in a list" {
    equal "$(offers ncclmem compare --format j)" "json|junit"
    equal "$(offers ncclmem compare --format =)" "json|junit|markdown|text"
    equal "$(offers bench_leak --fabric = so)" socket
    equal "$(offers bench_leak --pattern abort,calls)" "abort,calls|abort,calls-alone"
    equal "$(offers bench_leak --repeat '')" ""
}

@test "a benchmark after bisect, explain or tune brings its flags" {
    equal "$(offers ncclmem explain bench_gr)" bench_graph_sweep
    equal "$(offers ncclmem bisect smo)" smoke
    equal "$(offers ncclmem tune graph_sweep --gr)" --graphs
    equal "$(offers ncclmem tune smoke --gra)" ""
}

@test "files, folders, matrices and cached releases" {
    touch "so far.csv"
    equal "$(offers ncclmem compare so)" "so far.csv"
    equal "$(offers bench_leak -o so)" "so far.csv"
    equal "$(offers bench_leak --log-dir s)" standin
    equal "$(offers ncclmem run --offline s)" "serving|smoke|so far.csv|standin"
    equal "$(offers ncclmem run --nccl system,2.1)" "system,2.17.1|system,2.18.3|system,2.19.3"
    equal "$(offers bench_leak --machine h1)" "h100x4|h100x8"
    equal "$(offers bench_leak s)" ""
}
