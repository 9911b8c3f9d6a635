"""Times `ncclmem show` on a synthetic recording, whose figures are made up. See ci/bench-show."""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

MIB = 2**20
RANKS, NODE = 1024, 8
LEVELS = 10000  # what the recorder writes in a day or so, if the memory never rests


def checked(record: str) -> str:
    value = 0xCBF29CE484222325
    for byte in record.encode():
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return f"{(value ^ value >> 32) & 0xFFFF:04x} {record}\n"


def start(rank: int) -> Iterator[str]:
    yield f"process 0 {rank} {rank} node{rank // NODE} python"
    yield f"gpu 0 gpu{rank} {80 << 30} 1"
    yield "owner 1 0 allocator 0 PyTorch"
    groups = ((0, rank, RANKS), (rank // NODE, rank % NODE, NODE),
              (rank % NODE, rank // NODE, RANKS // NODE))
    for comm, (colour, place, size) in enumerate(groups, 1):
        yield f"comm {comm} {comm} 0 {comm * RANKS + colour:x} init 0 22809"
        yield f"member {comm} {place} {size}"
        yield f"owner {comm + 1} 0 nccl {comm} -"
        yield f"at {comm} 0 0 {70 << 30} 0 0 {comm + 1} {484 * MIB}"


def levels(kept_bytes: int) -> str:
    return "".join(
        checked(f"at {i * 10**7} {i * 10**5} 0 {20 << 30} {300 * MIB} {900 * MIB} 1 "
                f"{(40000 + i % 2 * 100) * MIB + i * kept_bytes}")
        for i in range(1, LEVELS + 1)
    )


def main(program: str) -> None:
    steady, growing = levels(0), levels(MIB)
    with tempfile.TemporaryDirectory() as folder:
        size = sum(
            Path(folder, f"{rank}.rec").write_text(
                "ncclmem recording 1\n" + "".join(map(checked, start(rank)))
                + (growing if rank == 777 else steady))
            for rank in range(RANKS)
        )
        before = time.monotonic()
        shown = subprocess.run([program, "show", folder], capture_output=True, text=True)
        seconds = time.monotonic() - before
    if "GROWING: rank 777 " not in shown.stdout:
        sys.exit(f"the rank that grows was not found:\n{shown.stdout}{shown.stderr}")
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"{RANKS} ranks of {LEVELS} levels, {size / MIB:.0f} MiB: {seconds:.2f} s, {peak:.0f} MiB")


if __name__ == "__main__":
    main(f"{sys.argv[1]}/ncclmem")
