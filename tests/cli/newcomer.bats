#!/usr/bin/env bats
# What a first user meets: the help, the echo of a launch, and files as they were shipped or packed.

load ../support/common

RESULTS=$BATS_TEST_DIRNAME/../../results/h200

@test "the help of each command that measures lists the benchmarks and matrices" {
    for command in run gate bisect explain tune; do
        run -0 ncclmem "$command" --help
        says "Benchmarks: bench_"
        says " bench_ib_hca_sweep"
        says " smoke, "
        says recording
    done
}

@test "a folder with a shipped matrix's name hides it only if it is a recording" {
    mkdir smoke
    run -0 ncclmem run smoke --dry-run
    says footprint
    cp "$RESULTS"/recordings/clean/* smoke
    run -0 ncclmem run smoke --dry-run
    says " job, 4 ranks"
    never_says footprint
}

@test "a launch is echoed with the flags that a user could type" {
    run ncclmem gate --update bench_footprint baseline.csv --launcher true --offline --nccl 2.19.3
    says "bench_footprint --"
    never_says .ncclmem-run
    run ncclmem bisect --good 2.18.3 --bad 2.19.3 bench_footprint --launcher true --offline
    says "bench_footprint --nccl=2.18.3"
    never_says --rows-only
    never_says .ncclmem-run
}

@test "a launcher that fails as root is given the variables that Open MPI needs" {
    [ "$EUID" = 0 ] || skip "this user is not root"
    run -3 env -u OMPI_ALLOW_RUN_AS_ROOT -u OMPI_ALLOW_RUN_AS_ROOT_CONFIRM \
        "$BUILD/ncclmem" run bench_footprint --offline
    says "as root, Open MPI needs OMPI_ALLOW_RUN_AS_ROOT=1 and OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1"
    run -3 ncclmem run bench_footprint --offline --launcher false
    never_says "as root"
}

@test "a result file is read through xz, and passes no gate if that was cut" {
    name="-it's \$(touch made).csv.xz"
    xz -c "$RESULTS/graphs.csv" >"./$name"
    equal "$(ncclmem show "./$name")" "$(ncclmem show "$RESULTS/graphs.csv")"
    [ ! -e made ]
    head -c 3000 "./$name" >cut.csv.xz
    run -2 ncclmem compare --budget max=100G cut.csv.xz
    says "Unexpected end of input"
    cat "./$name" <(head -c 30 "./$name") >joined.csv.xz
    run -2 ncclmem compare --budget max=100G joined.csv.xz
    says "cannot be unpacked to its end"
    run -2 ncclmem show gone.csv.xz
    says_only "ncclmem show: cannot read gone.csv.xz: No such file or directory"
}

@test "no command writes over a packed file" {
    xz -c "$RESULTS/graphs.csv" >a.csv.xz
    run -2 ncclmem report -o a.csv.xz "$RESULTS/graphs.csv"
    run -2 ncclmem gate --update bench_footprint a.csv.xz --nccl 2.30.7
    says "packed files are only read"
    run -2 inquire bisect --good 2.18.3 --bad 2.19.3 bench_footprint --results a.csv.xz
    run -2 launch 2 footprint --nccl 2.30.7 -o a.csv.xz
    [ ! -s launches ]
    xz -dc a.csv.xz | cmp - "$RESULTS/graphs.csv"
}

@test "a sweep that did not finish is no pass on either side, packed or not" {
    cp "$RESULTS/graphs.csv" a.csv.partial
    run -2 ncclmem compare a.csv.partial "$RESULTS/graphs.csv"
    xz a.csv.partial
    run -2 ncclmem compare "$RESULTS/graphs.csv" a.csv.partial.xz
    says "a.csv.partial.xz is from a sweep that did not finish"
}

@test "a launcher that starts nothing is pointed out, and so is a search's rule that fits no step" {
    run -0 ncclmem run bench_footprint --nccl 2.30.7 --offline --launcher true
    says "it did not run, or does not share this folder"
    run -1 inquire bisect --good 2.18.3 --bad 2.19.3 graph_sweep --graphs 2 --tolerance step=captur,absolute=1G
    says "warning: --tolerance step=captur,absolute=1G: no step of this search matches"
}

@test "a recording whose files were gzipped says to unpack them" {
    cp -r "$RESULTS/recordings/clean" run
    gzip run/*.rec
    run -2 ncclmem show run
    says ".rec.gz:1: "
    says "it must be unpacked"
}

@test "a hint file with a bare GPU says how to get a dump" {
    echo '<system><cpu numaid="0"><pci busid="0000:01:00.0"><gpu/></pci></cpu></system>' >hint.xml
    run -2 ncclmem run bench_footprint --machine hint.xml --dry-run
    says "hint.xml:1: <gpu> needs \`sm\`"
    says "set NCCL_TOPO_DUMP_FILE on the real node"
}

@test "an explanation of two releases opens with its conclusion" {
    run -0 ncclmem explain "$RESULTS/explain-init.json"
    [[ ${lines[2]} == "The largest change is +90 MiB at init"* ]]
}
