"""Reads a result file with a CSV reader that is not ours, for the command-line tests.

usage: rows.py FILE COLUMN[,COLUMN...] [COLUMN=VALUE...]

Prints each distinct combination of the columns once. Bytes are shown in MiB.
"""

import csv
import sys


def show(column: str, value: str) -> str:
    return f"{int(value) / 2**20:g}" if value and column.endswith("_bytes") else value or "-"


def main() -> None:
    path, columns, *conditions = sys.argv[1:]
    wanted = dict(condition.split("=", 1) for condition in conditions)
    with open(path, encoding="utf-8", newline="") as file:
        lines = [
            " ".join(show(column, row[column]) for column in columns.split(","))
            for row in csv.DictReader(file, strict=True)
            if all(row[column] == value for column, value in wanted.items())
        ]
    print("\n".join(dict.fromkeys(lines)))


main()
