"""Runs the manual's commands that need no GPU, and holds the output that it shows against theirs.

A console block's output must be that of its last command. Where that needs a GPU, a comment above
the block names a command that prints the stored run: <!-- from: COMMAND -->. In the output, "..."
stands for lines, or for the rest of one. Every command that measures is tried with --dry-run.

usage: check_docs.py FILE...    (in a folder that has what the commands name)
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

BLOCK = re.compile(r"(?:<!-- from: ([^\n]*) -->\n)?```console\n(.*?)```", re.S)
COMMAND = re.compile(r"^(?:    |\$ )((?:mpirun|ncclmem) .*?)(?: +#.*)?$", re.M)
IN_TABLE = re.compile(r"^\| `(ncclmem run bench_.*?)`", re.M)
MEASURES = re.compile(r"mpirun .*?\./(bench_.*)|(ncclmem (?:run|explain|tune|bisect) .*)")


def run(command: str) -> "subprocess.CompletedProcess[str]":
    return subprocess.run(command, shell=True, capture_output=True, text=True)


def check_outputs(text: str) -> Iterator[str]:
    for source, block in BLOCK.findall(text):
        lines = block.splitlines()
        command = source or [line[2:] for line in lines if line.startswith("$ ")][-1]
        printed = iter(run(command).stdout.splitlines())
        for line in lines:
            start, dots, _ = line.partition("...")
            if line.startswith("$ ") or not start.strip():
                continue
            if not any(own.startswith(start) if dots else own == line for own in printed):
                yield f"`{command}` does not print: {line}"
                break


def check_flags(text: str) -> Iterator[str]:
    for command in COMMAND.findall(text) + IN_TABLE.findall(text):
        measures = MEASURES.fullmatch(command)
        if measures and not re.fullmatch(r"ncclmem explain \S+\.json", command):
            tried = run(f"{measures[1] or measures[2]} --dry-run")
            if tried.returncode:
                yield f"`{command}` is refused: {tried.stderr.strip()}"


def main(paths: list[str]) -> None:
    faults = []
    for path in paths:
        text = re.sub(r" \\\n +", " ", Path(path).read_text(encoding="utf-8"))
        faults += [f"{path}: {fault}" for fault in (*check_outputs(text), *check_flags(text))]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main(sys.argv[1:])
