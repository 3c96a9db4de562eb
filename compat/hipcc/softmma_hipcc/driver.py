"""softmma-hipcc: one command for clang, with AMD's headers and softmma's libraries."""

from __future__ import annotations

import os
import shlex
import sys
from pathlib import Path

from . import Installation
from .options import Options, appended_flags, parse
from .rocm import Rocm, ask, find_clang, find_rocm
from .stages import run_under_our_name, stages_for
from .target import choose_targets, names_in

USAGE = """\
usage: softmma-hipcc [--offload-arch=TARGET] [OPTION...] FILE... [-o OUTPUT]

Compiles HIP with clang, into a program whose GPU code runs on the CPU.

  --offload-arch=TARGET  gfx942, gfx1100, mi250, ...; by default SOFTMMA_ARCH, or gfx942
  -mwavefrontsize64      waves of 64 lanes on RDNA
  --genco                write a code object for hipModuleLoad
  --rocm-path=FOLDER     take AMD's headers and device libraries from this ROCm
  -fsanitize=address     check the host's code, and the bounds of each shared array
  -v                     show the compiler's commands

Other options go to clang. With no ROCm installed, run `softmma setup-hip` once."""


def header_flags(options: Options, rocm: Rocm, installation: Installation) -> list[str]:
    """After the user's folders, so that AMD's rocWMMA can stand in for ours."""
    folders = [installation.prelude, *installation.includes, rocm.root / "include"]
    if options.searches_hip_folder:
        folders.append(rocm.root / "include/hip")
    # Naming /usr/include would put it ahead of the C++ library, whose headers then fail.
    flags = [f"-isystem{path}" for path in folders if path.resolve() != Path("/usr/include")]
    return [*flags, f"-idirafter{installation.api}", "-D__HIP_PLATFORM_AMD__=1"]


def device_flags(options: Options, rocm: Rocm, installation: Installation) -> list[str]:
    asked = options.architectures
    if not asked and "-fgpu-rdc" in options.arguments:  # where hipcc would ask the machine's GPU
        asked = names_in(options.objects)
    targets = choose_targets(installation.targets, asked)
    flags = [
        *(f"--offload-arch={target.name}" for target in targets),
        f"--rocm-path={rocm.root}",
        f"--rocm-device-lib-path={rocm.device_libraries}",
        f"--hip-version={rocm.version_text}",
        "-gline-tables-only",  # so that a report can name the line of a kernel or a call
    ]
    if "hip" in options.languages:
        rdna_wave = 64 if options.wave64 else 32
        host_wave = max(rdna_wave, *(target.wave for target in targets))
        flags += [f"-D__SOFTMMA_RDNA_WAVE={rdna_wave}", f"-D__SOFTMMA_HOST_WAVE={host_wave}"]
        flags += [f'-D__SOFTMMA_FIRST_TARGET="{targets[0].name}"']
        flags += ["-include", str(installation.prelude / "softmma_prelude.h")]
    return flags


def host_flags() -> list[str]:
    """Without F16C, each conversion of a half is a call into the compiler's library."""
    return ["-Xarch_host", "-mf16c"] if " f16c" in Path("/proc/cpuinfo").read_text() else []


def with_libraries(arguments: list[str], clang: list[str], installation: Installation) -> list[str]:
    """Our folders come first, so that -L/opt/rocm/lib cannot bring in a library for a real GPU."""
    # hipcc finds device code in an archive wherever that stands in the command.
    if not any("--start-group" in argument for argument in arguments):
        arguments = ["-Wl,--start-group", *arguments, "-Wl,--end-group"]
    flags = [*(f"-L{path}" for path in installation.libraries), *arguments]
    for path in installation.libraries:
        flags += ["-Xlinker", f"-rpath={path}"]
    # Before GCC 13, libgcc cannot convert a __bf16.
    builtins = Path(ask(clang, "--rtlib=compiler-rt", "-print-libgcc-file-name"))
    if builtins.is_file():
        flags += ["-Xlinker", str(builtins)]
    return [*flags, "-lamdhip64", "-lsoftmma", "-pthread"]


def quietly(flags: list[str]) -> list[str]:
    """Not every stage uses each of our flags, and the user's -Werror must not mind."""
    return ["--start-no-unused-arguments", *flags, "--end-no-unused-arguments"]


def arguments_for(
    clang: list[str], options: Options, rocm: Rocm, installation: Installation
) -> list[str]:
    if not options.languages:  # a question, such as -dumpmachine, or clang's to refuse
        return options.arguments
    # hipcc optimizes unless told not to, even with -g, which therefore changes no result.
    first = ["-O3", *host_flags(), *device_flags(options, rocm, installation)]
    middle = options.arguments
    if options.links:
        first += ["--hip-link", "-no-hip-rt"]
        middle = with_libraries(options.arguments, clang, installation)
    return [*quietly(first), *middle, *quietly(header_flags(options, rocm, installation))]


def hipcc(arguments: list[str], installation: Installation) -> None:
    if "--help" in arguments or "-h" in arguments:
        print(USAGE)
        return
    if "--version" in arguments:
        print(f"softmma-hipcc {installation.version}", flush=True)
    options = parse(arguments, installation.host_headers)
    if appended := appended_flags(options):
        options = parse([*arguments, *appended], installation.host_headers)
    rocm = find_rocm(options.rocm, options.device_libraries)
    clang = find_clang(rocm)
    command = [*clang, *arguments_for(clang, options, rocm, installation)]
    if "--version" in arguments:
        print(f"HIP version: {rocm.version_text}", flush=True)
    if "-print-targets" in arguments:  # how CMake asks where ROCm is, and it must hear of ours
        found = f"{installation.root}, version {rocm.version_text}"
        print(f"Found HIP installation: {found}", file=sys.stderr)
    if "-v" in arguments:
        print(shlex.join(command), file=sys.stderr)
    if stages := stages_for(options):
        run_under_our_name(clang, command[len(clang) :], stages)
    os.execvp(command[0], command)
