"""Turns hipcc's arguments into clang's, and notes the few that the driver must know about."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from . import HipccError

ARCHITECTURE = re.compile(r"(--offload-arch=|--amdgpu-target=|--cuda-gpu-arch=|-mcpu=(?=gfx))(.*)")
WITH_A_VALUE = re.compile(
    r"-[oxBIDULTeluz]|-M[FJTQ]|-i(system|quote|dirafter|nclude|nclude-pch|macros|sysroot|prefix)"
    r"|-X(linker|clang|preprocessor|assembler|offload-linker.*|arch_.*)|-mllvm|-target|-rpath"
    r"|--(sysroot|param|include|config|serialize-diagnostics)|-resource-dir"
)
JOINED_OR_APART = re.compile(r"(-[xI]|-isystem)([^-].*)")
WITHOUT_LINKING = ("-E", "-M", "-MM", "-fsyntax-only", "-S", "-c", "--precompile")
DEVICE_ONLY = ("--genco", "--cuda-device-only", "--offload-device-only")
CXX = re.compile(r"--?std=(c|gnu)\+\+.*")
DEBUG_LEVEL = re.compile(r"-g(gdb|lldb)?[0-3]?|-gdwarf(-[45])?|-gline-tables-only")
BEFORE_CXX17 = re.compile(r"--?std=(c|gnu)\+\+(98|03|0x|11|1y|14)")

HIP_SUFFIXES = (".hip", ".cu", ".cpp", ".cc", ".cxx", ".c++", ".C")
MOST_NESTED_FILES = 16


@dataclass
class Options:
    arguments: list[str] = field(default_factory=list)  # for clang
    architectures: list[str] = field(default_factory=list)
    languages: set[str] = field(default_factory=set)  # of the inputs; "none" for an object
    objects: list[Path] = field(default_factory=list)
    rocm: str = ""
    device_libraries: str = ""
    searches_hip_folder: bool = False  # so that <hip_fp16.h> needs no hip/ before it
    wave64: bool = False
    links: bool = True
    marks_shared_arrays: bool = False
    has_variables: bool = False  # in its debug information
    optimization: str = ""


def expanded(arguments: list[str], depth: int = 0) -> Iterator[str]:
    for argument in arguments:
        if not argument.startswith("@"):
            yield argument
        elif depth == MOST_NESTED_FILES:
            raise HipccError(f"{argument}: files of arguments are nested too deeply")
        else:
            text = Path(argument[1:]).read_text(errors="surrogateescape")
            yield from expanded(words_of(text, argument[1:]), depth + 1)


def words_of(text: str, origin: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise HipccError(f"{origin}: {error}") from error


def grouped(arguments: list[str]) -> Iterator[list[str]]:
    """Each argument, together with its value if that stands apart."""
    rest = expanded(arguments)
    for argument in rest:
        needs_joining = argument in ("--offload-arch", "--rocm-path")
        if match := JOINED_OR_APART.fullmatch(argument):
            yield [match[1], match[2]]
        elif not needs_joining and not WITH_A_VALUE.fullmatch(argument):
            yield [argument]
        elif (value := next(rest, None)) is None:
            raise HipccError(f"{argument} needs a value")
        else:
            yield [f"{argument}={value}"] if needs_joining else [argument, value]


def language_of(path: Path, given: str) -> str:
    """To hipcc, C++ files are HIP. Objects and libraries stay so, even after CMake's -x hip."""
    if path.suffix in (".o", ".a") or ".so" in path.suffixes:
        return "none"
    if given != "none":
        return "hip" if given in ("c++", "cu", "cuda") else given
    if path.suffix in HIP_SUFFIXES:
        return "hip"
    return "c" if path.suffix == ".c" else "none"


def parse(arguments: list[str], host_headers: Path) -> Options:
    options = Options()
    language = "none"
    for group in grouped(arguments):
        flag = group[0]
        name, _, value = flag.partition("=")
        if match := ARCHITECTURE.fullmatch(flag):
            options.architectures += filter(None, re.split("[,;]", match[2]))
        elif name in ("--rocm-path", "--hip-path"):
            options.rocm = value
        elif name in ("--rocm-device-lib-path", "--hip-device-lib-path"):
            options.device_libraries = value
        elif flag == "-x":
            language = group[1]
        elif flag in ("-I", "-isystem") and Path(group[1]).resolve() == host_headers:
            pass  # a build's $(ROCM_PATH)/include, for which the driver has its own folders
        elif flag in ("-I", "-isystem") and Path(group[1]).resolve() == host_headers / "hip":
            options.searches_hip_folder = True
        elif flag in DEVICE_ONLY:
            options.links = False
            options.arguments.append("--offload-device-only")
        elif name in ("-fsanitize", "-fno-sanitize"):  # the executor checks kernels
            options.arguments += ["-Xarch_host", flag, "-Wno-option-ignored"]  # by the GPU
            if {"address", "all"} & set(value.split(",")):
                options.marks_shared_arrays = name == "-fsanitize"
        elif flag == "-fno-gpu-sanitize":
            pass  # which is so already, and makes clang 22 drop every other flag of the device's
        elif match := BEFORE_CXX17.fullmatch(flag):
            options.arguments.append(f"-std={match[1]}++17")  # which rocWMMA needs
        elif flag == "-" or not flag.startswith("-"):
            options.languages.add(found := language_of(Path(flag), language))
            options.arguments += ["-x", found, flag]
            if found == "none":
                options.objects.append(Path(flag))
        else:
            if flag in ("-mwavefrontsize64", "-mno-wavefrontsize64"):
                options.wave64 = flag == "-mwavefrontsize64"
            if re.fullmatch(r"-O(\d*|[gsz]|fast)", flag):
                options.optimization = flag
            if DEBUG_LEVEL.fullmatch(flag):
                options.has_variables = not flag.endswith(("0", "1", "only"))
            options.links &= flag not in WITHOUT_LINKING
            options.arguments += group
    if options.languages - {"none"} == {"c"}:  # builds give hipcc one set of flags for every file
        options.arguments = [word for word in options.arguments if not CXX.fullmatch(word)]
    return options


def appended_flags(options: Options) -> list[str]:
    """What hipcc's two variables add, which reaches a build that has no way to pass a flag."""
    applies = {
        "HIPCC_COMPILE_FLAGS_APPEND": options.languages - {"none"},
        "HIPCC_LINK_FLAGS_APPEND": options.languages and options.links,
    }
    names = [name for name in applies if applies[name]]
    return [word for name in names for word in words_of(os.environ.get(name, ""), name)]
