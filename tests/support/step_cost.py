"""Times a training step in plain and recorded processes, which take turns on one GPU.

usage: step_cost.py NCCLMEM FOLDER    (with examples/ on PYTHONPATH)
"""

import os
import random
import statistics
import subprocess
import sys
import time

PAIRS, ROUNDS, STEPS = 5, 18, 3
LAYERS, BATCH = 8, 32
CORES = 4


def serve() -> None:
    """For each line of input: the seconds of a step, and then the process's GPU and host bytes."""
    import pynvml  # type: ignore[import-not-found]
    import torch  # type: ignore[import-not-found]
    import train

    torch.distributed.init_process_group("nccl", store=torch.distributed.HashStore(), rank=0,
                                         world_size=1)
    step = train.make_step(train.make_model(LAYERS), BATCH, None)
    pynvml.nvmlInit()
    gpu = pynvml.nvmlDeviceGetHandleByIndex(0)
    for _ in sys.stdin:
        step()  # The GPU comes from another process, and the caches are cold.
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(STEPS):
            step()
        torch.cuda.synchronize()
        taken = (time.perf_counter() - start) / STEPS
        held = {p.pid: p.usedGpuMemory for p in pynvml.nvmlDeviceGetComputeRunningProcesses(gpu)}
        with open("/proc/self/statm") as statm:
            resident = int(statm.read().split()[1]) * os.sysconf("SC_PAGESIZE")
        print(taken, held[os.getpid()], resident, flush=True)
    torch.distributed.destroy_process_group()


def ask(servers: list["subprocess.Popen[str]"]) -> list[list[float]]:
    for server in servers:
        print(file=server.stdin, flush=True)
    return [[float(word) for word in server.stdout.readline().split()]
            for server in servers if server.stdout]


def take_turns(pair: list["subprocess.Popen[str]"]) -> list[list[float]]:
    answers = {server: ask([server])[0] for server in random.sample(pair, len(pair))}
    return [answers[server] for server in pair]


def main(ncclmem: str, folder: str) -> None:
    plain = [sys.executable, __file__]
    recorded = [ncclmem, "record", "--append", "-o", folder, "--", *plain]
    servers = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
               for command in [plain, recorded] * PAIRS]
    ask(servers)
    # Cores differ in speed by more than the recorder costs, so all get the same ones.
    cores = sorted(os.sched_getaffinity(0))[-CORES:]
    for server in servers:
        for thread in os.listdir(f"/proc/{server.pid}/task"):
            os.sched_setaffinity(int(thread), cores)
    turns = [take_turns(servers[first:first + 2])
             for _ in range(ROUNDS) for first in range(0, len(servers), 2)]
    for server in servers:
        server.communicate()
    for name, own in zip(("plain", "recorded"), zip(*turns)):
        seconds, gpu, host = (statistics.median(column) for column in zip(*own))
        print(f"{name}: {seconds * 1e3:.2f} ms a step, {gpu / 2**20:.0f} MiB of GPU memory, "
              f"{host / 2**20:.0f} MiB resident")
    # On a busy host, some turns of either kind take far longer.
    costs = [statistics.median(after[0] / before[0] - 1 for before, after in turns[pair::PAIRS])
             for pair in range(PAIRS)]
    print(f"{statistics.mean(costs):+.2%}, with a standard error of "
          f"{statistics.stdev(costs) / PAIRS ** 0.5:.2%} in {PAIRS} pairs of {ROUNDS} turns")


if __name__ == "__main__":
    if sys.argv[1:]:
        main(*sys.argv[1:])
    else:
        serve()
