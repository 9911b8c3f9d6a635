"""Prints what a later release must not change, in few lines, for tests/cli/release*.bats.

usage: digest.py verdicts <REPORT.json
       digest.py cases RESULTS.csv
       digest.py recording <SHOWN.json
       digest.py moved BEFORE.json AFTER.json
"""

import csv
import hashlib
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Mapping

KEY = ("bench", "params", "env", "ranks", "nodes", "fabric")


def key_of(case: Mapping[str, object]) -> str:
    return "|".join(str(case[column]) for column in KEY)


def verdicts() -> list[str]:
    """That commit said "pass" of a case that both releases had to skip."""
    return [
        f"{key_of(case)}: {case['verdict'].replace('skipped', 'pass')}"
        for case in json.load(sys.stdin)["cases"]
    ]


def describe(steps: dict[int, tuple[str, str]]) -> str:
    """The count of each step, for a reader, and a hash that holds their order and indexes."""
    ordered = [steps[seq] for seq in sorted(steps)]
    counts = Counter(name for name, _ in ordered)
    listed = " ".join(name if count == 1 else f"{name}*{count}" for name, count in counts.items())
    return f"{listed} #{hashlib.sha256(json.dumps(ordered).encode()).hexdigest()[:8]}"


def cases(path: str) -> list[str]:
    found: dict[str, dict[int, tuple[str, str]]] = defaultdict(dict)
    with open(path, encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            case = f"{key_of(row)}|{row['workload']}|{row['steps']} steps"
            steps = found[case]
            if row["status"] == "ok" and row["rank"] == "0":
                steps[int(row["seq"])] = (row["step"], row["index"])
    return [f"{case}: {describe(steps)}" for case, steps in found.items()]


def recording() -> list[str]:
    """Without the fields that came later. Of a verdict, only who grows must stay as it was."""
    shown = json.load(sys.stdin)
    later = ("helpers", "own_peaks", "line", "lines", "stack")
    for item in shown["ranks"] + shown["communicators"]:
        for fields in item, item.get("out_of_memory") or {}:
            for name in later:
                fields.pop(name, None)
    growth = [{name: each[name] for name in ("rank", "owner", "name")} for each in shown["growth"]]
    return [json.dumps(item) for item in shown["ranks"] + shown["communicators"] + growth] + [
        f"{name}: {json.dumps(shown[name])}" for name in ("headroom_bytes", "machine")
    ]


def causes(path: str) -> Counter[str]:
    """Bytes by case, step, cause and kind of memory."""
    found: Counter[str] = Counter()
    with open(path, encoding="utf-8") as file:
        explained = json.load(file)["cases"]
    for case in explained:
        for step in case["steps"]:
            for kind in "gpu_bytes", "pinned_bytes":
                place = f"{case['label']} {step['step']} {kind}"
                found[f"{place} unattributed"] += step[kind]
                for source in step["sources"]:
                    found[f"{place} {source['cause']}"] += source[kind]
                    found[f"{place} unattributed"] -= source[kind]
    return found


def moved(before: Counter[str], after: Counter[str]) -> list[str]:
    """The causes that differ by more than a granule."""
    return [key for key in {*before, *after} if abs(after[key] - before[key]) > 2 << 20]


if sys.argv[1] == "cases":
    lines = cases(sys.argv[2])
elif sys.argv[1] == "moved":
    lines = moved(causes(sys.argv[2]), causes(sys.argv[3]))
else:
    lines = verdicts() if sys.argv[1] == "verdicts" else recording()
for line in sorted(lines):
    print(" ", line)
