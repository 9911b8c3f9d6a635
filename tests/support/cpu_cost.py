"""Times a step that waits for its CPU: plain, recorded, and under PyTorch's own recording of stacks.

usage: cpu_cost.py NCCLMEM FOLDER
"""

import os
import random
import statistics
import subprocess
import sys
import time

TEAMS, ROUNDS, STEPS = 4, 40, 5
CORES = 2


def serve() -> None:
    """For each line of input, the seconds of the median of a few steps."""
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

    for _ in sys.stdin:
        time_step()  # The caches are cold.
        print(statistics.median(time_step() for _ in range(STEPS)), flush=True)


def ask(server: "subprocess.Popen[str]") -> float:
    assert server.stdout
    print(file=server.stdin, flush=True)
    return float(server.stdout.readline())


def time_team(commands: list[list[str]]) -> list[float]:
    """Starts a process of each kind, has them take turns, and gives the median step of each."""
    team = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
            for command in commands]
    for server in team * 10:
        ask(server)
    steps: dict[int, list[float]] = {server.pid: [] for server in team}
    for _ in range(ROUNDS):
        for server in random.sample(team, len(team)):
            steps[server.pid].append(ask(server))
    for server in team:
        server.communicate()
    return [statistics.median(steps[server.pid]) for server in team]


def main(ncclmem: str, folder: str) -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-CORES:])
    plain = [sys.executable, __file__]
    kinds = {"plain": plain,
             "recorded": [ncclmem, "record", "--append", "-o", folder, "--", *plain],
             "PyTorch's history": ["env", "WITH_HISTORY=1", *plain]}
    # One process is faster than another of its kind for all its life, so the error is over teams.
    teams = [time_team(list(kinds.values())) for _ in range(int(os.environ.get("TEAMS", TEAMS)))]
    for at, name in enumerate(kinds):
        costs = [100 * (team[at] / team[0] - 1) for team in teams]
        error = statistics.stdev(costs) / len(costs) ** 0.5
        print(f"{name}: {1e3 * statistics.mean(team[at] for team in teams):.2f} ms a step, "
              f"{statistics.mean(costs):+.1f}% with a standard error of {error:.1f}%")


if __name__ == "__main__":
    if sys.argv[1:]:
        main(*sys.argv[1:])
    else:
        serve()
