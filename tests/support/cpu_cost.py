"""Times a step that waits for its CPU: plain, recorded, and under PyTorch's own recording of stacks.

usage: cpu_cost.py NCCLMEM FOLDER [BATCHES]
"""

import os
import random
import statistics
import subprocess
import sys
import time

ROUNDS, STEPS, WARM_UP_STEPS = 25, 2, 60
SETS_AT_ONCE = 8
CORES = 2
Server = subprocess.Popen[str]


def serve() -> None:
    """The seconds of its warm-up, and then for each line of input, those of a median step."""
    import torch  # type: ignore[import-not-found]

    if "WITH_HISTORY" in os.environ:
        torch.cuda.memory._record_memory_history(stacks="python", max_entries=100000)
    layers = [torch.nn.TransformerEncoderLayer(64, 4, 128, batch_first=True) for _ in range(8)]
    model = torch.nn.Sequential(*layers).cuda()
    optimizer = torch.optim.SGD(model.parameters(), 0.01)
    batch = torch.randn(2, 16, 64, device="cuda")

    def time_step() -> float:
        start = time.perf_counter()
        model(batch).square().mean().backward()
        optimizer.step()
        optimizer.zero_grad()
        torch.cuda.synchronize()
        return time.perf_counter() - start

    print(sum(time_step() for _ in range(WARM_UP_STEPS)), flush=True)
    for _ in sys.stdin:
        time_step()  # The caches are cold.
        print(statistics.median(time_step() for _ in range(STEPS)), flush=True)


def pin(server: Server, cores: list[int]) -> None:
    for thread in os.listdir(f"/proc/{server.pid}/task"):
        os.sched_setaffinity(int(thread), cores)


def answer(server: Server) -> float:
    assert server.stdout
    return float(server.stdout.readline())


def take_turn(server: Server) -> float:
    """Cores differ in speed, so each process is timed on the same ones, and waits on others."""
    cores = sorted(os.sched_getaffinity(0))
    pin(server, cores[-CORES:])
    print(file=server.stdin, flush=True)
    seconds = answer(server)
    pin(server, cores[:-CORES] or cores)
    return seconds


def time_batch(kinds: dict[str, list[str]]) -> list[dict[str, list[float]]]:
    """The turns of some sets of processes, with one of each kind in a set."""
    sets = [{name: subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
             for name, command in kinds.items()} for _ in range(SETS_AT_ONCE)]
    turns: dict[Server, list[float]] = {server: [] for each in sets for server in each.values()}
    for server in turns:
        answer(server)
    for each in sets * ROUNDS:
        for server in random.sample(list(each.values()), len(each)):
            turns[server].append(take_turn(server))
    for server in turns:
        assert server.stdin
        server.stdin.close()
    for server in turns:
        server.wait()
    return [{name: turns[server] for name, server in each.items()} for each in sets]


def main(ncclmem: str, folder: str, batches: str = "3") -> None:
    """A core's speed changes within a second, so each turn is held against a plain one beside it.
    A process may also be fast or slow for all its life, so the error is that between sets of them."""
    plain = [sys.executable, __file__]
    kinds = {"plain": plain,
             "recorded": [ncclmem, "record", "--append", "-o", folder, "--", *plain],
             "PyTorch's history": ["env", "WITH_HISTORY=1", *plain]}
    sets = [each for _ in range(int(batches)) for each in time_batch(kinds)]
    for name in kinds:
        step = statistics.median(turn for each in sets for turn in each[name])
        costs = [statistics.median(own / other - 1 for own, other in zip(each[name], each["plain"])) for each in sets]
        print(f"{name}: {1e3 * step:.2f} ms a step, {statistics.mean(costs):+.1%}, with a standard error of "
              f"{statistics.stdev(costs) / len(sets) ** 0.5:.1%} in {len(sets)} processes of {ROUNDS} turns")


if __name__ == "__main__":
    if sys.argv[1:]:
        main(*sys.argv[1:])
    else:
        serve()
