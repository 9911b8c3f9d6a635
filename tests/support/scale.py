"""Times `ncclmem compare` on synthetic files, whose figures are made up. See ci/bench-scale.

Each current file holds 8 MiB more after `init` than its baseline, on one rank of every case, and a
run only counts if the gate finds just that.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

MIB = 2**20
RUNS = 3
RECORDED = Path(__file__).parents[2] / "results/h200/graphs.csv"
INHERITED = (
    "CUDA_HOME=/usr/local/cuda CUDA_VERSION=13.0.2 CUDA_VISIBLE_DEVICES=0,1,2,3,4,5,6,7 "
    "NCCL_VERSION=2.28.3-1"
)


class Shape(NamedTuple):
    cases: int
    ranks: int
    steps: int
    by_step: bool = False  # as a spreadsheet would sort the rows


SHAPES: dict[str, Callable[[int], Shape]] = {
    "ranks": lambda scale: Shape(scale, 1024, 98),
    "sorted": lambda scale: Shape(scale, 1024, 98, by_step=True),
    "cases": lambda scale: Shape(1000 * scale, 8, 13),
    "steps": lambda scale: Shape(1, 2, 50000 * scale),
}


def positions(shape: Shape) -> Iterator[tuple[int, int, int]]:
    cases, ranks, steps = range(shape.cases), range(shape.ranks), range(shape.steps)
    if shape.by_step:
        return ((case, rank, seq) for seq, rank, case in product(steps, ranks, cases))
    return product(cases, ranks, steps)


def write(path: Path, shape: Shape, label: str, extra_bytes: int) -> None:
    noise = random.Random(label).getrandbits
    with path.open("w", encoding="utf-8") as file, RECORDED.open(encoding="utf-8") as recorded:
        file.write(recorded.readline())
        for case, rank, seq in positions(shape):
            step = ("context,0", "buffers,0", "init,0", f"capture,{seq - 2}")[min(seq, 3)]
            init = (200 + 2 * (rank % 4)) * MIB + (extra_bytes if rank == shape.ranks - 1 else 0)
            delta = (518 * MIB, 2 * MIB, init, 2 * MIB)[min(seq, 3)]
            held = init + 2 * MIB * (seq - 2) if seq >= 2 else 0
            used = 520 * MIB + held
            file.write(
                f"1,graph_sweep,graphs={shape.steps - 3} ops={case + 1},,{label},{label},"
                f"NVIDIA H200,580.178.04,{shape.ranks},{(shape.ranks + 7) // 8},native,0,{rank},"
                f"{seq},{shape.steps},{step},ok,device,{delta},{held},{used},{used},"
                f"{used + 615 * MIB},150109880320,{300 * MIB + 4096 * noise(8)},85979136,"
                f"{200 * MIB + 16 * noise(14)},{47 + noise(1)},7,1024,16,NET/IB P2P/CUMEM,IB,"
                f"mlx5_{rank % 8}:1,on,0.{noise(19):06},,cuda12.1 55c87fca1d9f,,"
                f'node{rank // 8:04},"{INHERITED}",\n'
            )


def compare(program: Path, folder: Path, cases: int) -> tuple[float, float, float]:
    """Seconds on the clock and on the CPU, and the peak of resident memory in MiB."""
    with (folder / "report").open("w+", encoding="utf-8") as report:
        start = time.monotonic()
        child = subprocess.Popen(
            [program, "compare", folder / "baseline.csv", folder / "current.csv"], stdout=report
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.monotonic() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        report.seek(0)
        found = sum(line.startswith("  init: +8.0 MiB, rank ") for line in report)
    if child.returncode != 1 or found != cases:
        sys.exit(f"the gate exited {child.returncode}, and found {found} of {cases} regressions")
    return seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(SHAPES):
        sys.exit(f"usage: ci/bench-scale BUILD [{' | '.join(SHAPES)}]...")
    program = Path(sys.argv[1]).resolve() / "ncclmem"
    print(f"Two files each; the median of {RUNS} runs.")
    print("shape   cases  ranks   steps       rows  file MiB  wall s   CPU s  peak MiB")
    for name, scale in product(sys.argv[2:] or SHAPES, (1, 10)):
        shape = SHAPES[name](scale)
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            write(folder / "baseline.csv", shape, "2.18.3", 0)
            write(folder / "current.csv", shape, "2.19.3", 8 * MIB)
            size = (folder / "current.csv").stat().st_size / MIB
            runs = sorted(compare(program, folder, shape.cases) for _ in range(RUNS))
        wall, cpu, peak = runs[RUNS // 2]
        print(
            f"{name:6} {shape.cases:6} {shape.ranks:6} {shape.steps:7} "
            f"{shape.cases * shape.ranks * shape.steps:10} {size:9.0f} {wall:7.2f} {cpu:7.2f} "
            f"{peak:9.0f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
