"""A small job with a mistake: each validation makes a process group, and none is destroyed.

    ncclmem record -o run1 -- torchrun --nproc-per-node 2 examples/validate.py

With --fixed it makes the group once. With fewer GPUs than ranks they all share the first.
"""

import os
import sys
from typing import Any

import torch  # type: ignore[import-not-found]
from torch import distributed

import train


def validate(model: Any, group: Any) -> float:
    with torch.no_grad():
        loss = train.forward(model, 4).square().mean()
    distributed.all_reduce(loss, group=group or distributed.new_group())
    return float(loss)


def main() -> None:
    train.choose_gpu(int(os.environ["RANK"]))
    distributed.init_process_group("nccl")
    model = train.make_model(2)
    step = train.make_step(model, 4, None)
    group = distributed.new_group() if "--fixed" in sys.argv else None
    for _ in range(12):
        step()
        validate(model, group)
    distributed.destroy_process_group()


if __name__ == "__main__":
    main()
