#!/usr/bin/env python3
"""Writes a man page for each program and subcommand, from its --help.

usage: man_pages.py FOLDER PROGRAM...
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

# "  -o, --output=FILE    Write the CSV", or a subcommand and its summary.
ENTRY = re.compile(r"^  (\S.*?)  +(\S.*)$", re.MULTILINE)


@dataclass
class Help:
    name: str  # as typed: "ncclmem run"
    purpose: str
    operands: str
    summary: list[str]
    commands: list[tuple[str, str]]
    options: list[tuple[str, str]]
    notes: list[str]

    @property
    def page(self) -> str:
        return self.name.replace(" ", "-")


def ask(command: list[str], flag: str) -> str:
    # A launcher's later tasks print no help, and the build may be running as one.
    launchers = ("OMPI_COMM_", "PMI_", "SLURM_")
    env = {name: value for name, value in os.environ.items() if not name.startswith(launchers)}
    run = subprocess.run([*command, flag], env=env, stdout=subprocess.PIPE, encoding="utf-8")
    return run.stdout


def read_help(command: list[str], purpose: str = "") -> Help | None:
    text = ask(command, "--help")
    parts = re.fullmatch(
        r"Usage:\n  (.*?) \[OPTION\.\.\.\] ?([^\n]*)\n\n(.*?)Options:\n(.*?\n)(?:\n(.*))?",
        text,
        re.DOTALL,
    )
    if not parts:
        print(f"warning: {' '.join(command)} has no --help, so no man page", file=sys.stderr)
        return None
    name, operands, summary, options, notes = parts.groups("")
    summary, _, commands = summary.partition("Commands, each with its own --help:")
    purpose = purpose or re.split(r"\.\s", summary)[0].replace("\n", " ")
    return Help(
        name=name,
        purpose=purpose or "Measure the memory that NCCL and CUDA graphs cost",
        operands=operands,
        summary=summary.splitlines(),
        commands=ENTRY.findall(commands),
        options=ENTRY.findall(options),
        notes=notes.splitlines(),
    )


def roff(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return re.sub(r"`([^`]*)`", r"\\fB\1\\fR", text).replace("`", r"\(ga")


def prose(lines: list[str]) -> list[str]:
    """Each line that ends a sentence ends a paragraph, and an indented one stands alone."""
    out: list[str] = []
    for line in filter(None, lines):
        if out and (out[-1].endswith(".") or line.startswith(" ")):
            out.append(".PP")
        out.append(r"\&" + roff(line))
    return out


def entries(pairs: list[tuple[str, str]]) -> list[str]:
    out = []
    for term, meaning in pairs:
        name, equals, value = roff(term).partition("=")
        out += [".TP", rf"\fB{name}\fR{equals}\fI{value}\fR", r"\&" + roff(meaning)]
    return out


def write_page(folder: Path, topic: Help, pages: list[str], footer: str) -> None:
    others = ", ".join(rf"\fB{roff(page)}\fR(1)" for page in pages if page != topic.page)
    sections = {
        "NAME": [rf"{roff(topic.page)} \- {roff(topic.purpose)}"],
        "SYNOPSIS": [rf"\fB{roff(topic.name)}\fR [\fIOPTION\fR...] \fI{roff(topic.operands)}\fR"],
        "DESCRIPTION": prose(topic.summary),
        "COMMANDS": entries(topic.commands),
        "OPTIONS": entries(topic.options),
        "NOTES": prose(topic.notes),
        "SEE ALSO": [others, ".PP", r"The manual is in \fIshare/doc/ncclmem\fR, under the prefix."],
    }
    lines = [f".TH {topic.page.upper()} 1 {footer}", ".nh", ".ad l"]
    for title, body in sections.items():
        lines += [f".SH {title}", *body] if body else []
    (folder / f"{topic.page}.1").write_text("\n".join(lines) + "\n", encoding="utf-8")


def main() -> None:
    folder, *programs = (Path(word).absolute() for word in sys.argv[1:])
    topics: list[Help] = []
    for program in map(str, programs):
        if whole := read_help([program]):
            parts = (read_help([program, name], purpose) for name, purpose in whole.commands)
            topics += [whole, *filter(None, parts)]
    built = time.gmtime(float(os.environ.get("SOURCE_DATE_EPOCH", time.time())))
    version = ask([str(programs[0])], "--version").strip()
    footer = f'{time.strftime("%Y-%m-%d", built)} "{version}"'
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for topic in topics:
        write_page(folder, topic, [other.page for other in topics], footer)


if __name__ == "__main__":
    main()
