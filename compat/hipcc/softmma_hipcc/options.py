"""Sorts hipcc's arguments by the stage that needs them."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from . import HipccError

ARCHITECTURE = re.compile(r"(--offload-arch=|--amdgpu-target=|--cuda-gpu-arch=|-mcpu=(?=gfx))(.*)")
FOR_A_REAL_GPU = re.compile(
    r"--(hip|rocm|offload|no-offload|gpu|cuda|no-cuda)-.*|-f(no-)?(gpu|hip|cuda|offload)-.*"
    r"|-m(no-)?(cumode|unsafe-fp-atomics|xnack|sramecc|tgsplit|amdgpu-.*|wavefrontsize64)"
    r"|-mcode-object-version=.*|-parallel-jobs=.*|-nogpu.*|-Rpass.*|-Xarch_(host|device)"
)
FOR_THE_PREPROCESSOR = re.compile(r"-[IDUM].*|-i(system|quote|dirafter|nclude|macros).*|-Wp,.*")
FOR_THE_LINKER = re.compile(r"-[lL].*|-Wl,.*|-shared|-static.*|-rdynamic|-(no-)?pie|-fuse-ld=.*")
WITH_A_VALUE = re.compile(
    r"-[oxIDULluz]|-M[FTQ]|-i(system|quote|dirafter|nclude|macros|sysroot)|--sysroot|--param"
    r"|-X(linker|clang|preprocessor|assembler|offload-linker)|-mllvm|-target|--offload-arch"
)
STAGES = ("-E", "-M", "-MM", "-fsyntax-only", "-S", "-c")

HIP_SUFFIXES = (".hip", ".cu", ".cpp", ".cc", ".cxx", ".c++", ".C")
LANGUAGES = {"hip": "c++", "cuda": "c++", "cu": "c++", "c++": "c++", "c": "c"}


@dataclass(frozen=True)
class Input:
    path: Path
    language: str  # the compiler's name for it


@dataclass
class Options:
    architectures: list[str] = field(default_factory=list)
    wave64: bool = False
    module: bool = False
    stage: str = ""  # one of STAGES, or empty to link
    output: str = ""
    standard: str = ""
    preprocessor: list[str] = field(default_factory=list)
    common: list[str] = field(default_factory=list)
    link: list[str | Input] = field(default_factory=list)  # in order, which matters to a linker

    @property
    def inputs(self) -> list[Input]:
        return [item for item in self.link if isinstance(item, Input)]


def expanded(arguments: list[str]) -> Iterator[str]:
    for argument in arguments:
        if argument.startswith("@"):
            yield from expanded(shlex.split(Path(argument[1:]).read_text()))
        else:
            yield argument


def grouped(arguments: list[str]) -> Iterator[list[str]]:
    """Each argument, together with its value if that stands apart."""
    rest = expanded(arguments)
    for argument in rest:
        if re.fullmatch(r"-[ox][^-].*", argument):
            yield [argument[:2], argument[2:]]
        elif not WITH_A_VALUE.fullmatch(argument):
            yield [argument]
        elif (value := next(rest, None)) is None:
            raise HipccError(f"{argument} needs a value")
        else:
            yield [f"{argument}={value}"] if argument == "--offload-arch" else [argument, value]


def as_input(argument: str, language: str) -> str | Input:
    """Objects and libraries stay as they are, even after CMake's -x hip."""
    path = Path(argument)
    if path.suffix in (".o", ".a") or ".so" in path.suffixes:
        return argument
    if language in LANGUAGES:
        return Input(path, LANGUAGES[language])
    if path.suffix in HIP_SUFFIXES:
        return Input(path, "c++")
    return Input(path, "c") if path.suffix == ".c" else argument


def parse(arguments: list[str]) -> Options:
    options = Options()
    language = "none"
    for group in grouped(arguments):
        flag = group[0]
        if match := ARCHITECTURE.fullmatch(flag):
            options.architectures += re.split("[,;]", match[2])
        elif flag == "-mwavefrontsize64":
            options.wave64 = True
        elif flag in ("--genco", "--cuda-device-only", "--offload-device-only"):
            options.module = True
        elif flag in STAGES:
            options.stage = min(flag, options.stage or flag, key=STAGES.index)
        elif flag == "-o":
            options.output = group[1]
        elif flag == "-x":
            language = group[1]
        elif flag.startswith(("-std=", "--std=")):
            options.standard = flag.partition("=")[2]
        elif FOR_A_REAL_GPU.fullmatch(flag) or flag in ("-mllvm", "-Xoffload-linker"):
            pass
        elif FOR_THE_PREPROCESSOR.fullmatch(flag):
            options.preprocessor += group
        elif FOR_THE_LINKER.fullmatch(flag) or flag in ("-Xlinker", "-z", "-u"):
            options.link += group
        elif flag.startswith("-") and flag != "-":
            options.common += group
        else:
            options.link.append(as_input(flag, language))
    return options
