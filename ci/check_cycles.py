#!/usr/bin/env python3
"""Refuses files that call each other in a cycle, by the symbols of a build's objects.

usage: ci/check_cycles.py BUILD
"""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Iterator


@dataclass(frozen=True)
class Object:
    source: str
    target: str  # meson's folder for the objects of one program or library
    defined: frozenset[str]  # its public functions
    needed: frozenset[str]


# For each object, those that it calls, each with one of the functions.
Calls = dict[Object, dict[Object, str]]


def read_object(build: str, source: str, path: str) -> Object:
    listing = subprocess.check_output(["nm", "--portability", path], cwd=build, text=True)
    symbols = [line.split()[:2] for line in listing.splitlines()]
    return Object(
        source.removeprefix("../"),
        os.path.dirname(path),
        frozenset(name for name, kind in symbols if kind == "T"),
        frozenset(name for name, kind in symbols if kind == "U"),
    )


def read_product(build: str) -> list[Object]:
    with open(os.path.join(build, "compile_commands.json")) as file:
        commands = json.load(file)
    return [
        read_object(build, command["file"], command["output"])
        for command in commands
        if not command["output"].startswith("tests/")
    ]


def find_calls(objects: list[Object]) -> Calls:
    """As the linker does, it looks in the caller's own target and then in the static libraries."""
    by_target = {(each.target, name): each for each in objects for name in each.defined}
    archived = {name: each for (target, name), each in by_target.items() if target.endswith(".a.p")}
    calls: Calls = {caller: {} for caller in objects}
    for caller in objects:
        for name in sorted(caller.needed):
            callee = by_target.get((caller.target, name)) or archived.get(name)
            if callee:
                calls[caller].setdefault(callee, name)
    return calls


def describe_cycles(calls: Calls) -> Iterator[str]:
    """It takes out the calls of each cycle that it finds, to find the next."""
    while True:
        try:
            TopologicalSorter(calls).prepare()
            return
        except CycleError as error:
            cycle = error.args[1][::-1]
        yield "these files need each other:"
        for caller, callee in zip(cycle, cycle[1:]):
            function = calls[caller].pop(callee)
            yield f"  {caller.source} calls {function}() in {callee.source}"


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    cycles = list(describe_cycles(find_calls(read_product(sys.argv[1]))))
    if cycles:
        sys.exit("\n".join(cycles))
