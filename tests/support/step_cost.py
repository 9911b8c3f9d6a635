"""Times a training step in plain and recorded processes, which take turns on one GPU.

usage: step_cost.py NCCLMEM FOLDER    (with examples/ on PYTHONPATH)
"""

import os
import statistics
import subprocess
import sys
import time

PAIRS, ROUNDS, STEPS = 3, 15, 4


def serve() -> None:
    """For each line of input: the seconds of a step, and then the process's GPU and host bytes."""
    import pynvml  # type: ignore[import-not-found]
    import torch  # type: ignore[import-not-found]
    import train

    torch.distributed.init_process_group("nccl", store=torch.distributed.HashStore(), rank=0,
                                         world_size=1)
    step = train.make_step(train.make_model(8), 16, None)
    pynvml.nvmlInit()
    gpu = pynvml.nvmlDeviceGetHandleByIndex(0)
    for _ in sys.stdin:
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


def main(ncclmem: str, folder: str) -> None:
    plain = [sys.executable, __file__]
    recorded = [ncclmem, "record", "--append", "-o", folder, "--", *plain]
    servers = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
               for command in [plain, recorded] * PAIRS]
    ask(servers)
    turns = [ask([server])[0] for _ in range(ROUNDS) for server in servers]
    for server in servers:
        server.communicate()
    for name, own in (("plain", turns[0::2]), ("recorded", turns[1::2])):
        seconds, gpu, host = (statistics.median(column) for column in zip(*own))
        print(f"{name}: {seconds * 1e3:.2f} ms a step, {gpu / 2**20:.0f} MiB of GPU memory, "
              f"{host / 2**20:.0f} MiB resident")
    ratios = [after[0] / before[0] for before, after in zip(turns[0::2], turns[1::2])]
    low, middle, high = (100 * (ratio - 1) for ratio in statistics.quantiles(ratios))
    print(f"{len(ratios)} pairs: {middle:+.2f}% (quartiles {low:+.2f}% and {high:+.2f}%)")


if __name__ == "__main__":
    if sys.argv[1:]:
        main(*sys.argv[1:])
    else:
        serve()
