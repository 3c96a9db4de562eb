#!/usr/bin/env python3
"""Copies the AMDGPU code objects out of libraries, into a folder for each target.

Usage: tests/executor/decoder/unpack.py DESTINATION FOLDER...
"""

import mmap
import re
import struct
import sys
from pathlib import Path

# ELF's EF_AMDGPU_MACH.
TARGETS = {
    0x30: "gfx908",
    0x3F: "gfx90a",
    0x4C: "gfx942",
    0x4F: "gfx950",
    0x41: "gfx1100",
    0x46: "gfx1101",
    0x47: "gfx1102",
    0x44: "gfx1103",
    0x43: "gfx1150",
    0x4A: "gfx1151",
    0x48: "gfx1200",
    0x4E: "gfx1201",
}
HEADER = re.compile(rb"\x7fELF\x02\x01\x01\x40.{10}\xe0\x00", re.DOTALL)


def code_objects(path):
    """Bundles that are not compressed hold their objects as they are."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
        for found in HEADER.finditer(data):
            table, flags, size, count = struct.unpack_from("<40xQI6xHH", data, found.start())
            if target := TARGETS.get(flags & 255):
                yield target, data[found.start() : found.start() + table + size * count]


def main(destination, *folders):
    for folder in map(Path, folders):
        for path in sorted(folder.rglob("*")):
            if path.is_symlink() or not path.is_file() or not path.stat().st_size:
                continue
            name = "-".join((folder.name, *path.relative_to(folder).parts[-3:]))
            for i, (target, image) in enumerate(code_objects(path)):
                (Path(destination) / target).mkdir(parents=True, exist_ok=True)
                (Path(destination) / target / f"{name}.{i}.co").write_bytes(image)


if __name__ == "__main__":
    main(*sys.argv[1:])
