"""The GPU that a program is compiled for, and the macros by which its source can tell."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from . import HipccError


@dataclass(frozen=True)
class Target:
    name: str
    wave: int

    def macros(self) -> list[str]:
        """There is one pass, so these are the macros of hipcc's pass for the device."""
        values = {
            "__SOFTMMA_HIPCC__": 1,
            "__HIP__": 1,
            "__HIPCC__": 1,
            "__HIP_DEVICE_COMPILE__": 1,
            "__AMDGCN__": 1,
            f"__{self.name}__": 1,
            f"__{self.name[:-2].upper()}__": 1,
            "__amdgcn_processor__": f'"{self.name}"',
            "__AMDGCN_WAVEFRONT_SIZE": self.wave,
            "__AMDGCN_WAVEFRONT_SIZE__": self.wave,
        }
        return [f"-D{name}={value}" for name, value in values.items()]


def choose_target(table: Path, asked: list[str], *, wave64: bool) -> Target:
    """A program holds one target: of several, SOFTMMA_ARCH's or else the first that is known."""
    known: dict[str, Target] = {}
    for line in table.read_text().splitlines():
        name, wave, *products = line.split()
        known |= dict.fromkeys([name, *products], Target(name, 64 if wave64 else int(wave)))

    def find(name: str) -> Target | None:
        return known.get(name.lower().partition(":")[0])

    preferred = os.environ.get("SOFTMMA_ARCH", "")
    if preferred in ("", "native"):
        preferred = "gfx942"
    elif find(preferred) and find(preferred) in map(find, asked):
        asked = [preferred]
    names = [preferred if name == "native" else name for name in asked] or [preferred]
    for target in filter(None, map(find, names)):
        return target
    choices = ", ".join(dict.fromkeys(target.name for target in known.values()))
    raise HipccError(f"unknown target '{','.join(names)}'; the targets are {choices}")
