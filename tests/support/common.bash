# What every command-line test starts from: an empty folder, the stand-ins, and a cache of their NCCLs.
# shellcheck disable=SC2154 # bats sets status and output

bats_require_minimum_version 1.5.0

SUPPORT=$BATS_TEST_DIRNAME/../support
STANDINS=$BUILD/tests/standins
# Open MPI 5 has no --quiet, and ignores this.
QUIET_MPIRUN=(env OMPI_MCA_orte_execute_quiet=1 mpirun --oversubscribe)

common_setup() {
    cd "$BATS_TEST_TMPDIR" || return
    unset "${!NCCL_@}" "${!CUDA_@}" "${!SLURM_@}"
    export STANDIN_DIR=$PWD/standin NCCLMEM_CACHE=$PWD/cache LD_LIBRARY_PATH=$STANDINS
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_odls_base_sigkill_timeout=0
    # By default every mpirun of a user makes and removes the same folder, and tests run side by side.
    export OMPI_MCA_orte_tmpdir_base=$PWD PRTE_MCA_prte_tmpdir_base=$PWD
    # As mpirun ends, its libevent may print a warning about epoll among the program's own output.
    export EVENT_NOEPOLL=1 OMPI_MCA_opal_event_include=poll
    export LSAN_OPTIONS=suppressions=$SUPPORT/lsan.supp:print_suppressions=0
    mkdir "$STANDIN_DIR"
    on_machine no-hcas
}

# ASan holds on to freed memory and to frames that have returned, which is growth like any other.
let_asan_keep_nothing() {
    ASAN_OPTIONS+=:quarantine_size_mb=0:thread_local_quarantine_size_kb=0
    export ASAN_OPTIONS+=:detect_stack_use_after_return=0
}

setup() {
    common_setup
    install_releases
}

install_releases() {
    for version in 2.17.1 2.18.3 2.19.3 2.30.7; do
        install_nccl "$version" "$NCCLMEM_CACHE/cu12/$version/nvidia/nccl/lib"
    done
}

install_nccl() { # BUILD_NAME FOLDER
    mkdir -p "$2"
    cp "$STANDINS/libnccl-$1.so" "$2/libnccl.so.2"
}

on_machine() { # a name in tests/machines
    export HWLOC_FSROOT=$BUILD/tests/$1 HWLOC_XMLFILE=$BUILD/tests/$1/topology.xml
    export HWLOC_COMPONENTS=xml,stop HWLOC_THISSYSTEM=1
}

# Open MPI has its own view of the machine, so only the ranks are shown the described one.
launch() { # RANKS PROGRAM ARG...; MPIRUN_FLAGS adds flags
    local flags hwloc=()
    read -ra flags <<<"${MPIRUN_FLAGS:---bind-to none}"
    for variable in "${!HWLOC_@}"; do
        hwloc+=("$variable=${!variable}")
    done
    (
        unset "${!HWLOC_@}"
        exec timeout 120 ${LAUNCH_UNDER:+taskset -c "$LAUNCH_UNDER"} "${QUIET_MPIRUN[@]}" \
            "${flags[@]}" -np "$1" env "${hwloc[@]}" "$SUPPORT/as-rank" "$BUILD/bench_$2" "${@:3}" \
            </dev/null
    )
}

use_two_nodes() {
    unshare --user --map-root-user --uts true || skip "this user cannot make namespaces"
    export OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_oob_tcp_if_include=lo
    export OMPI_MCA_plm=rsh OMPI_MCA_plm_rsh_agent=$SUPPORT/local-node
    export PRTE_MCA_plm_ssh_agent=$SUPPORT/local-node # the same, for Open MPI 5
    export MPIRUN_FLAGS="--bind-to none --host 127.0.0.2:2,127.0.0.3:2"
}

ncclmem() {
    "$BUILD/ncclmem" "$@"
}

# Prints the distinct values of some columns in the rows that match, in order, a row per line.
rows() { # FILE COLUMN[,COLUMN...] [COLUMN=VALUE...]
    "${PYTHON:-python3}" -I -S "$SUPPORT/rows.py" "$@"
}

says() {
    [[ $output == *"$1"* ]] || {
        printf 'expected "%s" in:\n%s\n' "$1" "$output"
        return 1
    }
}

# All of the output, less what Open MPI 5 adds to an exit code that is not 0.
says_only() {
    equal "${output%%$'\n'-----*$'\n'prterun detected*}" "$1"
}

says_once() {
    equal "$(grep -cF -- "$1" <<<"$output")" 1
}

never_says() {
    [[ $output != *"$1"* ]] || {
        printf 'did not expect "%s" in:\n%s\n' "$1" "$output"
        return 1
    }
}

# A line of the output, with each run of spaces as one.
has_row() {
    tr -s ' ' <<<"$output" | grep -qxF -- "$1" || {
        printf 'expected the row "%s" in:\n%s\n' "$1" "$output"
        return 1
    }
}

equal() { # ACTUAL EXPECTED_LINE...
    local expected
    expected=$(printf '%s\n' "${@:2}")
    [ "$1" = "$expected" ] || {
        printf 'expected:\n%s\nbut got:\n%s\nafter:\n%s\n' "$expected" "$1" "${output:-}"
        return 1
    }
}

eventually() {
    for _ in {1..600}; do
        "$@" && return
        sleep 0.05
    done
    echo "never true: $*"
    return 1
}

# The live processes of this test that have the name.
own_processes() {
    for pid in $(pgrep -x "$1"); do
        if grep -qzxF "STANDIN_DIR=$STANDIN_DIR" "/proc/$pid/environ" 2>/dev/null; then
            echo "$pid"
        fi
    done
}

own_mpirun() {
    own_processes 'mpirun|prterun'
}

no_workers() {
    [ -z "$(own_processes ncclmem-worker)" ]
}

# For ncclmem's --launcher. It notes each launch in the file `launches`.
use_launcher() { # RANKS
    cat >launcher <<END
#!/usr/bin/env bash
echo "\$*" >>"$PWD/launches"
exec env -u HWLOC_FSROOT -u HWLOC_XMLFILE -u HWLOC_COMPONENTS -u HWLOC_THISSYSTEM \\
    ${QUIET_MPIRUN[*]} --bind-to none -np $1 env $(env | grep ^HWLOC_ | xargs) "$SUPPORT/as-rank" "\$@"
END
    chmod +x launcher
    : >launches
}

# bisect, explain or tune, offline and through that launcher.
inquire() { # COMMAND ARG...
    [ -e launcher ] || use_launcher 2
    ncclmem "$1" --offline --launcher "$PWD/launcher" "${@:2}"
}
