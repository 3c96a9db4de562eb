#!/usr/bin/env python3
"""Holds the decoder against llvm-objdump on every instruction of some code objects.

Usage: against_objdump.py LISTING FOLDER [TARGET...]

FOLDER has a folder of objects for each target, as unpack.py leaves them. LLVM is asked once about
each distinct instruction: if it agrees on the size of every one, it would walk the code as we do.
How often each mnemonic occurs is written to FOLDER/FAMILY-opcodes.txt.
"""

import struct
import sys
from collections import Counter, defaultdict
from itertools import islice
from pathlib import Path

from llvm import Target, apart, disagreements, disassemble, listing

EXECUTABLE = 4  # SHF_EXECINSTR
BATCH = 200_000


def sections(path):
    image = path.read_bytes()
    table, size, count = struct.unpack_from("<40xQ10xHH", image)
    for i in range(count):
        flags, offset, length = struct.unpack_from("<8xQ8xQQ", image, table + i * size)
        if flags & EXECUTABLE:
            yield image[offset : offset + length - length % 4]


def check(program, folder, target, mnemonics):
    paths = sorted(folder.iterdir())
    lines = listing(program, target, "walk", (code for path in paths for code in sections(path)))
    total = distinct = neither = 0
    wrong = []
    while batch := list(islice(lines, BATCH)):
        decoded = [line for line in batch if line.names]
        refused = [line for line in batch if not line.names]
        answers = disassemble(target, [apart(line.code) for line in refused])
        missed = [(line, it) for line, it in zip(refused, answers, strict=True) if it]
        wrong += disagreements(target, decoded) + missed
        total += sum(line.occurrences for line in decoded)
        neither += sum(line.occurrences for line in refused)
        neither -= sum(line.occurrences for line, _ in missed)
        distinct += len(decoded)
        for line in decoded:
            for name in line.names.split():
                mnemonics[name] += line.occurrences

    print(
        f"{target.processor}: {len(paths):,} objects, {total:,} instructions,"
        f" {distinct:,} distinct, {len(wrong):,} wrong; {neither:,} words are no instruction",
        flush=True,
    )
    for line, answer in wrong:
        print(f"  {line.code.hex(' ', 4)}: {line.text or 'refused'}  LLVM: {answer}")
    return not wrong


def main(program, root, *processors):
    root, results = Path(root), []
    mnemonics = defaultdict(Counter)
    for folder in [root / name for name in processors] or sorted(root.glob("gfx*/")):
        target = Target(folder.name, 32 if folder.name.startswith("gfx1") else 64)
        results.append(check(program, folder, target, mnemonics[target.family]))
        counts = (f"{name} {count}\n" for name, count in mnemonics[target.family].most_common())
        (root / f"{target.family}-opcodes.txt").write_text("".join(counts))
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
