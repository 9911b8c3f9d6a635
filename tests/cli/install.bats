#!/usr/bin/env bats
# meson install, and the programs once their prefix has been moved.

load ../support/common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    meson install -C "$BUILD" --no-rebuild --destdir "$PWD/staged"
    bin=$(find staged -type l -name bench_matrix -lname '*/bench_matrix' -printf %h)
    mv "${bin%/*}" "moved prefix"
}

setup() {
    common_setup
    unset "${!HWLOC_@}"
    PREFIX="$BATS_FILE_TMPDIR/moved prefix"
    PATH=$PREFIX/bin:$PATH
    install_nccl 2.18.3 system
    export LD_LIBRARY_PATH=$PWD/system:$STANDINS
}

@test "the programs find their worker, emulated HCA, twin, machines and matrices" {
    run -0 command ncclmem run smoke --traffic single --only comm_sweep --machine pcie2
    says "Simulated topology, real NCCL allocations"
    run -0 command ncclmem run smoke --traffic single --only comm_sweep,fabric=emulated-ib -o out.csv
    says "'$PREFIX/"
    equal "$(rows out.csv status,transport step=allreduce)" "ok NET/IB"
    ln -s "$PREFIX/bin/bench_matrix" elsewhere
    run -0 ./elsewhere --dry-run graphs
    says graph_sweep
}

@test "a job is recorded from there, on a twin too" {
    command ncclmem record -o run --machine pcie2 -- "$STANDINS/linked-job"
    run -0 command ncclmem show run
    says "1 rank of linked-job, NCCL 2.30.7"
    says "pcie2 was modelled"
}

@test "every program of the build folder is installed" {
    equal "$(ls "$(dirname "$(realpath "$PREFIX/bin/ncclmem")")")" \
        "$(cd "$BUILD" && { find ncclmem* bench_* -prune -type f -executable && printf '%s\n' cuda machines matrices preload; } | sort)"
}

@test "the CUDA runtime is the installation's own, and nothing is left to the source tree" {
    unset LD_LIBRARY_PATH
    for file in ncclmem-worker libibverbs.so; do
        path=$(find "$PREFIX" -name $file)
        run -0 ldd "$path"
        [[ $(grep libcudart <<<"$output") == *"=> $PREFIX/"* ]]
        run -0 readelf --dynamic "$path"
        never_says "$(realpath "$BATS_TEST_DIRNAME/../..")"
    done
    CUDA_VISIBLE_DEVICES='' run -3 mpirun --oversubscribe -np 2 bench_footprint
    [[ $output =~ "cannot measure here: "(no NVIDIA driver|no GPU|the NVIDIA driver) ]]
}

@test "ncclmem links neither MPI nor CUDA" {
    run -0 ldd "$PREFIX/bin/ncclmem"
    says libglib
    run -1 grep -E '^\s*lib(mpi|cuda|hwloc)' <<<"$output"
}

@test "each program and command has a man page, with all of its flags" {
    mapfile -t commands < <(ncclmem --help | sed -nE 's/^  ([a-z]+)  .*/ncclmem \1/p' && ls "$PREFIX/bin")
    [[ " ${commands[*]} " == *" ncclmem doctor "*" bench_leak "* ]]
    for command in "${commands[@]}"; do
        help=$(command $command --help)
        output=$(sed 's/\\-/-/g' "$PREFIX"/*/man/man1/"${command/ /-}".1)
        while read -r flag; do
            says "$flag\\fR"
        done < <(sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p' <<<"$help")
    done
    grep -qF 'Exit codes: 0 no regression' "$PREFIX"/*/man/man1/ncclmem-compare.1
}

@test "completion loads under each program's name, and offers the installed matrices" {
    for program in "$PREFIX"/bin/*; do
        name=${program##*/}
        bash -c 'source "$0" && complete -p "$1"' "$PREFIX"/*/bash-completion/completions/"$name" "$name"
    done
    # shellcheck disable=SC1090
    source "$PREFIX"/*/bash-completion/completions/ncclmem
    COMP_CWORD=1 _ncclmem bench_matrix smo bench_matrix
    equal "${COMPREPLY[*]}" smoke
}

@test "ci/gate falls back on the ncclmem of PATH" {
    mkdir ci
    cp "$BATS_TEST_DIRNAME/../../ci/gate" ci
    run -2 ci/gate --update nonesuch base.csv
    says "neither a file nor a shipped matrix (communicators,"
}

@test "a build names all that it lacks" {
    PKG_CONFIG_LIBDIR=$PWD PKG_CONFIG_PATH='' run -1 meson setup lacking "$BATS_TEST_DIRNAME/../.." -Dtoolkit="$PWD"
    says "The build lacks: a CUDA toolkit (-Dtoolkit=DIR names one), libglib2.0-dev, libelf-dev, libyaml-dev,"
    says "-Csetup-args=-Dbench=disabled"
}

@test "other folders, and a build without benchmarks" {
    unset LD_LIBRARY_PATH
    meson setup gate "$BATS_TEST_DIRNAME/../.." --buildtype plain -Dbench=disabled -Dtests=false \
        --prefix "$PWD/a b" --bindir deep/er/bin --libexecdir "lib/my own"
    meson install -C gate
    meson configure gate --prefix "$PWD/same" --bindir bin --libexecdir bin
    meson install -C gate
    run -0 same/bin/ncclmem run --dry-run smoke
    rm -r gate
    mv "a b" moved
    run -0 moved/deep/er/bin/ncclmem run --dry-run smoke
    says footprint
    run -3 moved/deep/er/bin/ncclmem doctor --offline
    says "built without benchmarks, in $PWD/moved/lib/my own/ncclmem"
    says "build with -Dbench=enabled"
}
