"""The host's C++ compiler, and the flags under which it treats code as a GPU's compiler does."""

from __future__ import annotations

import os
import platform
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from functools import cached_property

from . import HipccError

OLDEST_CLANG = 16  # the first that can round each _Float16 operation
NEWEST_CLANG = 30

ANY_COMPILER = [
    "-ffp-contract=off",  # or the bits would depend on the CPU
    "-fexcess-precision=16",
    "-fsigned-char",
    "-fno-strict-aliasing",
    "-fstack-clash-protection",  # so that a large array cannot step over its stack's guard
    "-fno-plt",
    "-flax-vector-conversions",
    "-Wno-psabi",
]
CLANG = [
    "-flax-vector-conversions=all",
    "-fmax-type-align=8",  # a GPU loads a vector from any address, where x86 would fault
    "-fsanitize-address-use-after-return=never",  # it would map a second stack for each lane
    "-Wno-unused-command-line-argument",
]
GCC = ["--param=asan-use-after-return=0"]

# These would fire on macros, which are no longer macros once the source is preprocessed, and on
# pragmas meant for a GPU's compiler.
QUIET_CLANG = [
    "parentheses-equality",
    "self-assign",
    "unused-value",
    "gnu-line-marker",
    "pass-failed",
]
QUIET_GCC = ["unknown-pragmas", "unused-value"]


@dataclass(frozen=True)
class Compiler:
    command: list[str]
    is_clang: bool

    @cached_property
    def has_f16c(self) -> bool:
        macros = [*self.command, "-march=native", "-dM", "-E", "-xc++"]
        return platform.machine() == "x86_64" and "__F16C__" in ask(macros, os.devnull)

    def flags(self) -> list[str]:
        flags = ANY_COMPILER + (CLANG if self.is_clang else GCC)
        # Without F16C, each conversion of a half is a call into the compiler's library.
        if self.has_f16c:
            flags += ["-mf16c"] if self.is_clang else ["-mf16c", "-Wa,-muse-unaligned-vector-move"]
        return flags

    def quiet_flags(self) -> list[str]:
        return [f"-Wno-{name}" for name in (QUIET_CLANG if self.is_clang else QUIET_GCC)]


def ask(command: list[str], question: str) -> str:
    return subprocess.run(
        [*command, question], stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def find_compiler() -> Compiler:
    """SOFTMMA_CXX, or the newest clang, since HIP is written for clang, or else g++."""
    if chosen := shlex.split(os.environ.get("SOFTMMA_CXX", "")):
        return Compiler(chosen, is_clang="clang" in ask(chosen, "--version"))
    for version in range(NEWEST_CLANG, OLDEST_CLANG - 1, -1):
        if shutil.which(f"clang++-{version}"):
            return Compiler([f"clang++-{version}"], is_clang=True)
    if (
        shutil.which("clang++")
        and int(ask(["clang++"], "-dumpversion").split(".")[0]) >= OLDEST_CLANG
    ):
        return Compiler(["clang++"], is_clang=True)
    if shutil.which("g++"):
        return Compiler(["g++"], is_clang=False)
    raise HipccError(f"install clang {OLDEST_CLANG} or later, or name a compiler in SOFTMMA_CXX")
