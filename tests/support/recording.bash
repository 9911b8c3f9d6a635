# For the tests of recordings. Their jobs are Python, written with job.py.
# shellcheck disable=SC2154 # bats sets output

export PYTHONPATH=$SUPPORT PYTHONDONTWRITEBYTECODE=1

# Python is not built with the sanitizers, whose runtime must then be there from its start.
if [[ $(ldd "$STANDINS/libcuda.so.1") =~ [^\ ]*/libasan[^\ ]* ]]; then
    IN_JOB=(env "ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0"
        bash -c "LD_PRELOAD=${BASH_REMATCH[0]}:\$LD_PRELOAD exec \"\$@\"" -)
fi
TRAIN=("${IN_JOB[@]}" "${PYTHON:-python3}" -S train.py)

write_job() { # its lines on stdin
    { echo 'from job import *' && cat; } >train.py
}

record() { # FLAG...; the job's lines on stdin
    write_job
    ncclmem record -o run "$@" -- "${TRAIN[@]}"
}

# Prints a Python expression, in which `it` is the JSON on stdin.
from_json() {
    "${PYTHON:-python3}" -c "import json, sys; it = json.load(sys.stdin); print($1)"
}

# Four ranks in pairs and across them. Each keeps KEPT_MIB at every pass, if it is odd.
record_training() { # KEPT_MIB FLAG...
    record "${@:2}" <<END
rank = spawn(4)
start()
world = init("world", 4, rank)
pair = init(f"pair{rank // 2}", 2, rank % 2)
across = world.split(rank % 2, rank)
for epoch in range(16):
    torch.allocate(4 * MIB) if epoch < 3 else 0
    launch(100)
    pair.allreduce(256, BFLOAT16)
    across.allreduce(1024)
    world.allreduce(1)
    torch.allocate($1 * MIB) if $1 and rank % 2 else 0
for comm in across, pair, world:
    comm.destroy()
END
}

# A row of communicators, whichever line made them.
has_comm_row() {
    output=$(sed -E 's/ +[^ ]+\.py:[0-9]+.*//' <<<"$output") has_row "$1"
}
