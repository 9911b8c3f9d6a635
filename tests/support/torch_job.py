"""A healthy training job in four forms. With --leak, each keeps a part of every batch's output.

usage: torch_job.py compile|loader|expandable|async [--leak]
"""

import os
import random
import sys
from typing import Any

STEPS, WIDTH = 200, 1024
ALLOCATORS = {"expandable": "expandable_segments:True", "async": "backend:cudaMallocAsync"}


def main(form: str, *flags: str) -> None:
    os.environ["PYTORCH_CUDA_ALLOC_CONF"] = ALLOCATORS.get(form, "")
    import torch  # type: ignore[import-not-found]
    from torch import nn

    model: Any = nn.Sequential(nn.Embedding(512, WIDTH), nn.Linear(WIDTH, 4 * WIDTH), nn.GELU(),
                               nn.Linear(4 * WIDTH, WIDTH)).cuda()
    optimizer = torch.optim.AdamW(model.parameters())
    if form == "compile":
        model = torch.compile(model, dynamic=True)
    # Batches of random lengths make the cache rise for long, which must not count as growth.
    lengths = random.Random(0)
    batches: Any = [torch.randint(512, (8, 64 + int(lengths.expovariate(1 / 512))))
                    for _ in range(STEPS)]
    if form == "loader":
        batches = torch.utils.data.DataLoader(batches, None, num_workers=2, pin_memory=True)
    kept = []
    for batch in batches:
        output = model(batch.cuda(non_blocking=True))
        output.square().mean().backward()
        optimizer.step()
        optimizer.zero_grad()
        if "--leak" in flags:
            kept.append(output.detach()[:, :64].clone())
    print(f"memory_allocated() is {torch.cuda.memory_allocated() / 2**20:.1f} MiB at the end, "
          f"and was at most {torch.cuda.max_memory_allocated() / 2**20:.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
