#!/usr/bin/env python3
"""Writes docs/instructions.md from the library's own catalogue.

Usage: scripts/run list --json | scripts/instructions_page.py > docs/instructions.md
"""

import json
import sys
from collections.abc import Iterable
from typing import Any

Entry = dict[str, Any]

INTRODUCTION = """\
# Instructions

<!-- Generated: scripts/run list --json | scripts/instructions_page.py > docs/instructions.md -->

Every instruction that softmma computes; `softmma list` prints the same catalogue. For each block,
D (m x n) = A (m x k) B (k x n) + C, and C has D's format. The formats are those with no modifier
set. Each architecture's column gives its evidence:

| Evidence | Meaning |
|---|---|
| measured | The arithmetic for these types matches captures from silicon of this architecture. |
| published | It follows a published model or the vendor's document, with no capture to check it. |
| assumed | The layout and the mathematical result are right; the low bits are a guess. |
| assumed (as X) | Likewise; the guess is X's rule, or that of the dense instructions. |

| Modifier | Meaning |
|---|---|
| sparse | A is 2:4 sparse and has an index. |
| scales | Each block of k of A and of B has a scale: E8M0 for 32 (MX), or E4M3 for 16 (NVFP4). |
| formats | CBSZ and BLGP choose A's and B's format: 0 e4m3, 1 e5m2, 2 e2m3, 3 e3m2, 4 e2m1. |
| cbsz_abid | CBSZ and ABID broadcast a block of A, or choose a sparse instruction's indices. |
| blgp | BLGP chooses the lanes from which B is read. |
| blgp_neg | BLGP's bits negate A, B and C. |
| neg_ab | NEG and NEG_HI negate the even and the odd k of A and of B. |
| neg_c | NEG negates C, and NEG_HI takes its absolute value. |
| signed | NEG's bits make A and B signed. |
| opsel | OPSEL 4 moves C and D to the upper 16 bits of their registers. |
| clamp | Integers saturate instead of wrapping. |
| fp16_ovfl | The instruction heeds MODE.FP16_OVFL. |
| no layout | Not a modifier: its registers are not modelled, so `layout` and tiles refuse it. |"""


def group_by(key: str, entries: list[Entry]) -> dict[str, list[Entry]]:
    groups: dict[str, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(entry[key], []).append(entry)
    return groups


def print_row(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |")


def evidence_of(entry: Entry) -> str:
    lender = "dense" if entry["borrowed_from"] == entry["arch"] else entry["borrowed_from"]
    return str(entry["evidence"]) + (f" (as {lender})" if lender else "")


def modifiers_of(entry: Entry) -> str:
    scales = "scales ({scale} per {scale_block})".format_map(entry)
    words = [scales if word == "scales" else word for word in entry["modifiers"]]
    return ", ".join(words if entry["has_layout"] else [*words, "no layout"])


def print_family(family: str, entries: list[Entry]) -> None:
    archs = list(group_by("arch", entries))
    headings = ["Instruction", "m x n x k", "Blocks", "A", "B", "D", "Modifiers", *archs]
    print(f"\n## {family}\n")
    print_row(headings)
    print("|---" * len(headings) + "|")
    for name, same in group_by("instruction", entries).items():
        first = same[0]
        evidence = {entry["arch"]: evidence_of(entry) for entry in same}
        print_row(
            [
                f"`{name}`",
                "{m} x {n} x {k}".format_map(first),
                *(first[key] for key in ("blocks", "a", "b", "d")),
                modifiers_of(first),
                *(evidence.get(arch, "absent") for arch in archs),
            ]
        )


def main() -> None:
    print(INTRODUCTION)
    for family, entries in group_by("family", json.load(sys.stdin)).items():
        print_family(family, entries)


if __name__ == "__main__":
    main()
