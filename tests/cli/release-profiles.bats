#!/usr/bin/env bats
# Recordings and explanations of commit 7827208 must open with the same figures. tests/release/profiles
# has all that it stored, and profiles.txt its own answers. To add a question, have it answer again:
#     BUILD=/build/of/7827208 WRITE_ANSWERS=1 bats tests/cli/release-profiles.bats

load ../support/common

RELEASE=$BATS_TEST_DIRNAME/../release

setup() {
    cd "$RELEASE/profiles" || return
}

recording_figures() { # FOLDER
    local code=0
    ncclmem show "$1" --format json >"$BATS_TEST_TMPDIR/shown.json" || code=$?
    echo "$1: exit $code"
    "${PYTHON:-python3}" -I -S "$RELEASE/digest.py" recording <"$BATS_TEST_TMPDIR/shown.json"
}

# The rows of its tables and differences, with no order among equals.
explanation_figures() { # FILE
    echo "$1"
    ncclmem explain "$1" | grep -E '^ *[-+0-9]|largest change' | tr -s ' ' | LC_ALL=C sort -u
}

@test "stored recordings and explanations have the same figures" {
    {
        for folder in */; do
            recording_figures "$folder"
        done
        for file in *.json; do
            explanation_figures "$file"
        done
    } >"$BATS_TEST_TMPDIR/profiles.txt"
    [ -z "${WRITE_ANSWERS:-}" ] || cp "$BATS_TEST_TMPDIR/profiles.txt" ..
    diff -u ../profiles.txt "$BATS_TEST_TMPDIR/profiles.txt"
}

@test "a recording with no call sites has owners, and no causes" {
    run -0 ncclmem show serving-2.19.3
    has_row "NCCL 1298.0 1298.0"
    never_says "by cause"
    run -0 ncclmem show serving-2.19.3 --format folded
    has_row "NCCL $((1298 << 20))"
}

moved() { # BEFORE AFTER
    "${PYTHON:-python3}" -I -S "$RELEASE/digest.py" moved "$@"
}

@test "the recorder's explanations give each cause within 2 MiB of that commit's" {
    local stored=$BATS_TEST_DIRNAME/../../results/h200
    for name in footprint graphs hcas; do
        equal "$(moved "explain-$name.json" "$stored/explain-$name.json")" ""
        equal "$(ncclmem explain "$stored/explain-$name.json" | grep -c ': 100.0% of the GPU')" 4
    done
    equal "$(moved explain-twin.json "$stored/twin/explain.json")" ""
    run -0 moved explain-footprint.json "$stored/explain-graphs.json"
    says "2.19.3 capture gpu_bytes graph_work"
}
