"""Times a step that waits for its CPU: plain, recorded, and under PyTorch's own recording of stacks.

usage: cpu_cost.py NCCLMEM FOLDER    (on 4 cores or more)
"""

import os
import random
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

BATCHES, TURNS, STEPS, WARM_UP_STEPS = 5, 60, 2, 60
Server = subprocess.Popen[str]
Turns = dict[str, list[float]]


def serve() -> None:
    """The seconds of its warm-up, and then for each line of input, those of a step."""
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
        seconds = time.perf_counter() - start
        torch.cuda.synchronize()  # It waits for other processes' kernels, which would hide our share.
        return seconds

    print(sum(time_step() for _ in range(WARM_UP_STEPS)), flush=True)
    for _ in sys.stdin:
        time_step()  # The caches are cold.
        print(statistics.mean(time_step() for _ in range(STEPS)), flush=True)


def pin(server: Server, cores: list[int]) -> None:
    for thread in os.listdir(f"/proc/{server.pid}/task"):
        os.sched_setaffinity(int(thread), cores)


def answer(server: Server) -> float:
    assert server.stdout
    return float(server.stdout.readline())


def take_turns(servers: dict[str, Server], cores: list[int], spare_cores: list[int]) -> Turns:
    """Cores differ in speed, so each process of a set is timed on the same ones, and waits on others."""
    turns: Turns = {name: [] for name in servers}
    for _ in range(TURNS):
        for name, server in random.sample(list(servers.items()), len(servers)):
            pin(server, cores)
            print(file=server.stdin, flush=True)
            turns[name].append(answer(server))
            pin(server, spare_cores)
    return turns


def time_batch(kinds: dict[str, list[str]]) -> list[Turns]:
    """Sets of a process of each kind, side by side on two cores each."""
    cores = sorted(os.sched_getaffinity(0))
    spare_cores, *pairs = (cores[at:at + 2] for at in range(0, len(cores) - 1, 2))
    sets = [{name: subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
             for name, command in kinds.items()} for _ in pairs]
    servers = [server for each in sets for server in each.values()]
    for server in servers:
        answer(server)
        pin(server, spare_cores)
    with ThreadPoolExecutor(len(sets)) as pool:
        turns = list(pool.map(lambda each, pair: take_turns(each, pair, spare_cores), sets, pairs))
    for server in servers:
        assert server.stdin
        pin(server, cores)
        server.stdin.close()
    for server in servers:
        server.wait()
    return turns


def time_kinds(kinds: dict[str, list[str]]) -> None:
    """A core's speed changes within a second, so each turn is held against a plain one beside it.
    A process may also be fast or slow for all its life, so the error is that between sets."""
    sets = [each for _ in range(BATCHES) for each in time_batch(kinds)]
    for name in kinds:
        step = statistics.median(turn for each in sets for turn in each[name])
        costs = [statistics.median(own / plain - 1 for own, plain in zip(each[name], each["plain"])) for each in sets]
        print(f"{name}: {1e3 * step:.2f} ms a step, {statistics.mean(costs):+.1%}, with a standard error of "
              f"{statistics.stdev(costs) / len(sets) ** 0.5:.1%} in {len(sets)} processes of {TURNS} turns")


def main(ncclmem: str, folder: str) -> None:
    plain = [sys.executable, __file__]
    time_kinds({"plain": plain,
                "recorded": [ncclmem, "record", "--append", "-o", folder, "--", *plain],
                "PyTorch's history": ["env", "WITH_HISTORY=1", *plain]})


if __name__ == "__main__":
    if sys.argv[1:]:
        main(*sys.argv[1:])
    else:
        serve()
