"""A small tensor- and data-parallel training job to record.

    ncclmem record -o run1 -- torchrun --nproc-per-node 4 examples/train.py --leak

With fewer GPUs than ranks they all share the first, and NCCL joins them by sockets.
"""

import argparse
import os
from typing import Any, Callable

import torch  # type: ignore[import-not-found]
from torch import distributed, nn

WIDTH = 1024


def choose_gpu(rank: int) -> None:
    is_shared = torch.cuda.device_count() < int(os.environ["LOCAL_WORLD_SIZE"])
    if is_shared:
        # NCCL refuses two ranks of one host on one GPU.
        os.environ.update(NCCL_HOSTID=f"rank{rank}", NCCL_SOCKET_IFNAME="lo")
    torch.cuda.set_device(0 if is_shared else int(os.environ["LOCAL_RANK"]))


def own_group(groups: list[list[int]]) -> Any:
    return distributed.new_subgroups_by_enumeration(groups)[0]


def make_model(layers: int) -> Any:
    return nn.Sequential(*(
        nn.TransformerEncoderLayer(WIDTH, 8, 2 * WIDTH, batch_first=True) for _ in range(layers)
    )).cuda()


def forward(model: Any, batch: int) -> Any:
    with torch.autocast("cuda", torch.bfloat16):
        return model(torch.randn(batch, 512, WIDTH, device="cuda")).float()


def make_step(model: Any, batch: int, group: Any) -> Callable[[], Any]:
    optimizer = torch.optim.AdamW(model.parameters())

    def step() -> Any:
        output = forward(model, batch)
        distributed.all_reduce(output.detach().clone(), group=group)
        loss = output.square().mean()
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        return loss.detach()

    return step


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--leak", action="store_true", help="odd ranks keep what they validate")
    parser.add_argument("--fsdp", action="store_true", help="shard the model, in place of DDP")
    parser.add_argument("--too-much", action="store_true", help="run out of memory at the end")
    parser.add_argument("--epochs", type=int, default=12)
    flags = parser.parse_args()
    rank, ranks = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
    choose_gpu(rank)
    distributed.init_process_group("nccl")
    distributed.all_reduce(torch.ones(1, device="cuda"))
    tensor_group = own_group([[first, first + 1] for first in range(0, ranks, 2)])
    data_group = own_group([list(range(first, ranks, 2)) for first in (0, 1)])
    model = make_model(2)
    if flags.fsdp:
        from torch.distributed import device_mesh, fsdp  # type: ignore[import-not-found]
        for part in (*model, model):
            fsdp.fully_shard(part, mesh=device_mesh.DeviceMesh.from_group(data_group, "cuda"))
    else:
        model = nn.parallel.DistributedDataParallel(model, process_group=data_group)
    step = make_step(model, 4, tensor_group)
    kept = []
    for _ in range(flags.epochs):
        distributed.all_reduce(step())
        with torch.no_grad():
            validated = forward(model, 4)
        if flags.leak and rank % 2:
            kept.append(validated.repeat(16, 1, 1))
    if flags.too_much:
        torch.empty(torch.cuda.mem_get_info()[1], dtype=torch.uint8, device="cuda")
    print(f"rank {rank}: PyTorch reserved {torch.cuda.max_memory_reserved() >> 20} MiB at most")
    distributed.destroy_process_group()


if __name__ == "__main__":
    main()
