"""Runs the stages: preprocess, rewrite and compile each source, then link."""

from __future__ import annotations

import re
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from . import HipccError
from .compiler import find_compiler
from .options import Input, Options, parse
from .rewrite import rewrite
from .target import choose_target

USAGE = """\
usage: softmma-hipcc [--offload-arch=TARGET] [OPTION...] FILE... [-o OUTPUT]

Compiles HIP programs to run on the CPU, with TARGET's matrix arithmetic.

  --offload-arch=TARGET  gfx942, gfx1100, mi250, ...; by default SOFTMMA_ARCH, or gfx942
  -mwavefrontsize64      waves of 64 lanes on RDNA
  --genco                write a module for hipModuleLoad
  -g -fsanitize=address  debug with gdb, and catch accesses out of bounds
  -v                     show the compiler's commands

Options for a real GPU are ignored, and the rest go to the C++ compiler: SOFTMMA_CXX, or the
newest clang++, or g++."""

# hipcc includes the like of these in every source, and AMD's rocWMMA relies on it.
IMPLICIT_HEADERS = ("hip/hip_common.h", "stddef.h", "stdint.h", "stdlib.h", "cmath")


@dataclass(frozen=True)
class Installation:
    version: str
    root: Path
    targets: Path
    includes: list[Path]
    libraries: list[Path]


class Build:
    def __init__(self, options: Options, installation: Installation, scratch: Path) -> None:
        self.options = options
        self.installation = installation
        self.scratch = scratch
        self.compiler = find_compiler()
        self.target = choose_target(
            installation.targets, options.architectures, wave64=options.wave64
        )

        # hipcc optimizes unless told not to. A debugger is better served by plain code.
        debugging = any(re.fullmatch(r"-g(gdb|dwarf.*)?[1-3]?", flag) for flag in options.common)
        self.flags = [
            *self.compiler.flags(),
            "-O0" if debugging else "-O2",
            *(["-fPIC"] if options.module else []),
            *options.common,
        ]

    def run(self, *arguments: str | Path) -> None:
        command = [*self.compiler.command, *self.flags, *map(str, arguments)]
        if "-v" in self.flags:
            print(shlex.join(command), file=sys.stderr)
        subprocess.run(command, check=True)

    def standard(self, source: Input) -> list[str]:
        """The headers need C++17, so an older standard is raised to it."""
        given = self.options.standard
        if source.language == "c":
            return [f"-std={given}"] if given and "++" not in given else []
        recent = re.search(r"\+\+(17|1z|2.)", given)
        return [f"-std={given if recent else 'gnu++17'}"]

    def preprocess(self, source: Input, *arguments: str | Path) -> None:
        # The user's folders come first, so that AMD's rocWMMA can stand in for ours.
        ours = [f"-isystem{path}" for path in self.installation.includes]
        if source.language == "c++":
            ours += self.target.macros()
            ours += [flag for header in IMPLICIT_HEADERS for flag in ("-include", header)]
        flags = [*self.standard(source), *self.options.preprocessor, *ours]
        self.run(*flags, *arguments, "-x", source.language, source.path)

    def dependency_flags(self, source: Input) -> list[str]:
        """Names what -MD would otherwise name after the scratch file."""
        given = [flag[:3] for flag in self.options.preprocessor]
        if "-MD" not in given and "-MM" not in given:
            return []
        product = Path(self.options.output or f"{source.path.stem}.o")
        file = [] if "-MF" in given else ["-MF", str(product.with_suffix(".d"))]
        return file if "-MT" in given or "-MQ" in given else [*file, "-MQ", str(product)]

    def compile(self, source: Input, stage: str, output: str) -> str:
        is_hip = source.language == "c++"
        plain = self.scratch / ("source.ii" if is_hip else "source.i")
        self.preprocess(source, *self.dependency_flags(source), "-E", "-o", plain)
        if is_hip:
            text = plain.read_text(errors="surrogateescape")
            text = rewrite(text, module=self.options.module, from_clang=self.compiler.is_clang)
            plain.write_text(text, errors="surrogateescape")
        language = "c++-cpp-output" if is_hip else "cpp-output"
        flags = [*self.standard(source), *self.compiler.quiet_flags()]
        self.run(*flags, stage, "-x", language, plain, "-o", output)
        return output

    def link(self) -> None:
        items = [
            self.compile(item, "-c", f"{self.scratch}/{number}.o")
            if isinstance(item, Input)
            else item
            for number, item in enumerate(self.options.link)
        ]
        # hipcc finds device code in an archive wherever that stands in the command.
        if not any("--start-group" in item for item in items):
            items = ["-Wl,--start-group", *items, "-Wl,--end-group"]
        for path in self.installation.libraries:
            items += [f"-L{path}", "-Xlinker", f"-rpath={path}"]
        shared = ["-shared"] if self.options.module else []
        self.run(
            *shared,
            *items,
            "-lamdhip64",
            "-lsoftmma",
            "-pthread",
            "-o",
            self.options.output or "a.out",
        )

    def make(self) -> None:
        stage, output = self.options.stage, self.options.output
        if not stage or (self.options.module and stage == "-c"):
            self.link()
            return
        if output and len(self.options.inputs) > 1:
            raise HipccError(f"-o cannot name the outputs of several files with {stage}")
        for source in self.options.inputs:
            if stage in ("-E", "-M", "-MM"):
                self.preprocess(source, stage, "-o", output or "-")
            else:
                suffix = ".s" if stage == "-S" else ".o"
                self.compile(source, stage, output or source.path.stem + suffix)


def run(arguments: list[str], installation: Installation) -> None:
    if "--help" in arguments or "-h" in arguments:
        print(USAGE)
        return
    options = parse(arguments)
    if "--version" in arguments:
        print(f"softmma-hipcc {installation.version}", flush=True)
    if "-print-targets" in arguments:  # how CMake asks where ROCm is
        print(f"Found HIP installation: {installation.root}, version 6.4", file=sys.stderr)
    if not options.link:  # a question for the compiler, such as -dumpmachine, or its to refuse
        subprocess.run([*find_compiler().command, *options.common], check=True)
        return
    with tempfile.TemporaryDirectory(prefix="softmma-hipcc-") as scratch:
        Build(options, installation, Path(scratch)).make()


def main(arguments: list[str], installation: Installation) -> int:
    sys.setrecursionlimit(10_000)  # each `else if` of a chain is a level
    try:
        run(arguments, installation)
    except subprocess.CalledProcessError:
        return 1  # the compiler has said why
    except (HipccError, OSError) as error:
        print(f"softmma-hipcc: error: {error}", file=sys.stderr)
        return 1
    except RecursionError:
        print("softmma-hipcc: error: the source is nested too deeply", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
