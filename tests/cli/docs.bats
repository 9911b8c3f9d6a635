#!/usr/bin/env bats
# The manual's commands and links.

load ../support/common

ROOT=$BATS_TEST_DIRNAME/../..

setup() {
    common_setup
    PATH=$BUILD:$PATH
    ln -s "$ROOT/results" results
    cp -r results/h200/recordings/mesh run1
    cp -r results/h200/tutorial/run2 results/h200/recordings/zero3 .
    cp "$ROOT/matrices/smoke.yaml" memory.yaml
    cp "$ROOT/results/h200/recordings/twin/machine.xml" node.xml
}

check() {
    python3 "$SUPPORT/check_docs.py" "$@"
}

@test "the manual's commands are accepted, and print what it shows" {
    check "$ROOT"/README.md "$ROOT"/docs/*.md
}

@test "a figure or a flag that is wrong there is found" {
    sed 's/1220.0/1221.0/; s/--nodes 2/--hosts 2/' "$ROOT/docs/tutorial.md" >wrong.md
    run -1 check wrong.md
    says "does not print: NCCL"
    says "--hosts"
}

@test "every link of the manual leads to a file, and to a heading there" {
    cd "$ROOT"
    while IFS=: read -r page link; do
        target=${link%%#*}
        target=$(dirname "$page")/${target:-$(basename "$page")}
        [ -e "$target" ] || equal "$page has no" "$link"
        [[ $link != *#* ]] || sed -n 's/^#* //p' "$target" | tr -d "\`?,.:'" | tr 'A-Z ' 'a-z-' |
            grep -qxF -- "${link#*#}" || equal "$page has no" "$link"
    done < <(grep -oP '\]\(\K[^):]+(?=\))' README.md docs/*.md)
}

@test "every page that the code names is there" {
    cd "$ROOT"
    grep -rhoE 'docs/[a-z-]+\.md' bench ci common preload tools meson.build CHANGELOG.md | xargs ls
}
