"""Makes a tensor from each of many odd places, and prints each stack and its size, folded."""

import asyncio
import sys
import threading
from collections import Counter
from typing import Any, Iterator

from job import new, start

MOST_FRAMES = 128
made: Counter[str] = Counter()


def stack() -> str:
    frame: Any = sys._getframe(1)
    frames: list[str] = []
    while frame and len(frames) < MOST_FRAMES:
        frames.append(f"{frame.f_code.co_filename}:{frame.f_lineno} in {frame.f_code.co_name}")
        frame = frame.f_back
    return ";".join(reversed(frames))


def make() -> Any:
    made[stack() if new(512) else ""] += 512


def recurse(depth: int) -> Any:
    return recurse(depth - 1) if depth else make()


def generate() -> Iterator[None]:
    for _ in range(3):
        yield make()
    yield from (make() for _ in range(2))


async def wait() -> None:
    await asyncio.sleep(0)
    make()


class Maker:
    def __init__(self) -> None:
        make()

    def __getitem__(self, key: int) -> None:
        try:
            raise KeyError(key)
        except KeyError:
            make()
        finally:
            make()


def go_backwards() -> None:
    print(
        recurse(
            1,
        ) or "",
        end=make() or "",
    )


start()
for turn in range(300):  # enough for the interpreter to specialise each of these
    Maker()[turn]
    list(generate())
    sorted([1], key=lambda _: make() or 0)
    go_backwards()
for depth in 0, 100, 127, 900:
    recurse(depth)
asyncio.run(wait())
for thread in [threading.Thread(target=recurse, args=(depth,)) for depth in range(10, 14)]:
    thread.start()
    thread.join()
for number in range(100):  # each code object is freed, and the next takes its address
    source = "\n" * (number * 37) + f"def f{number % 7}():\n" + " x = 1\n" * number + " make()"
    exec(compile(source + "\n" * number * 5 + f"\nf{number % 7}()", f"made{number}.py", "exec"))
for number in range(40):  # these differ only in their line tables
    exec(compile("x = 1\n" * 40 + "\n" * number + "make()", "same.py", "exec"))
for name in "é", "größe 100%", "模型", "🙂":
    exec(compile("def längd模(): make()\nlängd模()", f"/{name}/{name}.py", "exec"))
sys.settrace(lambda *_: None)
recurse(2)
sys.settrace(None)
sys.stdout.buffer.write("".join(f"{key} {size}\n" for key, size in made.items()).encode())
