#!/usr/bin/env python3
"""Checks with libabigail that programs linked against the baseline still fit this library."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]
BASELINE = Path(__file__).with_name("libsoftmma.abi")

# The library owns these, so they may grow as those that begin with their size do.
APPENDABLE = {"arch", "device", "event", "format_info", "instruction", "layout"}

# abidw knows headers by their base names, and src/graph has a graph.h too.
OPAQUE = "[suppress_type]\nname = softmma_graph\ndrop = yes\n"

# Only the interface, and nothing of the machine.
ABIDW = """abidw --drop-private-types --drop-undefined-syms --exported-interfaces-only
    --no-architecture --no-comp-dir-path --no-corpus-path --no-elf-needed --no-parameter-names
    --no-show-locs --short-locs --type-id-style hash"""


def describe(build: Path, scratch: Path) -> str:
    subprocess.check_call(["ninja", "-C", build, "--quiet", "abi-library"])
    (scratch / "opaque").write_text(OPAQUE)
    private = ["--headers-dir", f"{ROOT}/include", "--suppressions", f"{scratch}/opaque"]
    library = build / "tests/release/libsoftmma.so"
    return subprocess.check_output([*ABIDW.split(), *private, library], text=True)


def structures(abi: ElementTree.Element) -> list[ElementTree.Element]:
    return abi.findall(".//class-decl[data-member]")


def may_grow(structure: ElementTree.Element) -> bool:
    begins_with_size = structure[0][0].attrib["name"] == "size"
    return begins_with_size or structure.attrib["name"].removeprefix("softmma_") in APPENDABLE


def without_growth(new: ElementTree.Element, old: ElementTree.Element) -> ElementTree.Element:
    """Drops the fields that lie past the old size of a structure that may grow.

    libabigail's own suppression for this would also hide a change to the structure's old fields.
    """
    sizes = {s.attrib["name"]: s.attrib["size-in-bits"] for s in structures(old) if may_grow(s)}
    for structure in structures(new):
        size = sizes.get(structure.attrib["name"])
        if size and int(structure.attrib["size-in-bits"]) > int(size):
            structure[:] = [
                f for f in structure if int(f.attrib["layout-offset-in-bits"]) < int(size)
            ]
            structure.set("size-in-bits", size)
    return new


def check(description: str, scratch: Path) -> int:
    new = without_growth(ElementTree.fromstring(description), ElementTree.parse(BASELINE).getroot())
    (scratch / "new.abi").write_bytes(ElementTree.tostring(new))
    return subprocess.call(["abidiff", "--no-added-syms", BASELINE, scratch / "new.abi"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="make this library the baseline")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="made by scripts/test")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        description = describe(arguments.build, Path(scratch))
        if arguments.write:
            BASELINE.write_text(description)
        elif check(description, Path(scratch)):
            sys.exit("The ABI is broken: see docs/releasing.md.")


if __name__ == "__main__":
    main()
