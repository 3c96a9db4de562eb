"""The GPUs that a program is compiled for."""

from __future__ import annotations

import os
import re
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from . import HipccError

GENERIC_WAVES = {"gfx9-4-generic": 64, "gfx11-generic": 32, "gfx12-generic": 32}


@dataclass(frozen=True)
class Target:
    name: str  # clang's, with any features, as in gfx90a:xnack-
    wave: int


def known_targets(table: Path) -> dict[str, Target]:
    """By their own names, and by those of products."""
    known: dict[str, Target] = {}
    for line in table.read_text().splitlines():
        name, wave, *products = line.split()
        known |= dict.fromkeys([name, *products], Target(name, int(wave)))
    return known | {name: Target(name, wave) for name, wave in GENERIC_WAVES.items()}


def default_name() -> str:
    name = os.environ.get("SOFTMMA_ARCH", "")
    return "gfx942" if name.lower() in ("", "native") else name


def names_in(objects: list[Path]) -> list[str]:
    """The targets of objects and archives that -fgpu-rdc made, by the names of their sections."""
    section = re.compile(rb"__CLANG_OFFLOAD_BUNDLE__hip-amdgcn-amd-amdhsa--?(gfx[\w:+-]+)\0")
    files = filter(Path.is_file, objects)
    return [name.decode() for file in files for name in section.findall(file.read_bytes())]


def choose_targets(table: Path, asked: list[str]) -> list[Target]:
    """Projects list every GPU that they support, so it is enough that softmma can run one."""
    known = known_targets(table)
    targets, unknown = [], []
    for name in asked or ["native"]:
        name = default_name() if name == "native" else name
        processor, colon, features = name.lower().partition(":")
        if target := known.get(processor):
            targets.append(replace(target, name=target.name + colon + features))
        else:
            unknown.append(name)
    if not targets:
        choices = ", ".join(dict.fromkeys(target.name for target in known.values()))
        raise HipccError(f"unknown target '{','.join(unknown)}'; the targets are {choices}")
    if unknown:
        names = ", ".join(unknown)
        print(f"softmma-hipcc: warning: leaving out {names}: not simulated", file=sys.stderr)
    return list(dict.fromkeys(targets))
