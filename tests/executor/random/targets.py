"""The ways in which a program can be compiled."""

from typing import NamedTuple


class Target(NamedTuple):
    arch: str
    lanes: int = 64
    true16: bool = False

    @property
    def is_rdna(self) -> bool:
        return self.arch.startswith("gfx1")

    @property
    def name(self) -> str:
        if not self.is_rdna:
            return self.arch
        return f"{self.arch}-w{self.lanes}" + "-true16" * self.true16

    @property
    def flags(self) -> list[str]:
        flags = [f"-mcpu={self.arch}"]
        if self.is_rdna:
            flags += ["-mwavefrontsize64"] * (self.lanes == 64)
            flags += ["-Xclang", "-target-feature", "-Xclang", "-+"[self.true16] + "real-true16"]
        return flags

    def is_among(self, prefixes: str) -> bool:
        """`prefixes` is such as "gfx94 gfx95"."""
        return self.arch.startswith(tuple(prefixes.split()))


TARGETS = [Target(arch) for arch in ("gfx908", "gfx90a", "gfx942", "gfx950")] + [
    Target(arch, lanes, true16)
    for arch in ("gfx1100", "gfx1151", "gfx1201")
    for lanes in (32, 64)
    for true16 in (False, True)
]
