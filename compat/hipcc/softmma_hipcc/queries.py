"""What build systems ask of ROCm's small tools. The answers lead them to softmma's prefix."""

from __future__ import annotations

import argparse
from collections.abc import Callable

from . import Installation
from .rocm import find_rocm
from .target import choose_targets


def hipconfig(arguments: list[str], installation: Installation) -> None:
    root = installation.root
    answers: dict[tuple[str, str], Callable[[], str]] = {
        ("-v", "--version"): lambda: f"{find_rocm().version_text}-0",
        ("-p", "--path"): lambda: str(root),
        ("-R", "--rocmpath"): lambda: str(root),
        ("-l", "--hipclangpath"): lambda: str(root / "llvm/bin"),
        ("-P", "--platform"): lambda: "amd",
        ("-c", "--compiler"): lambda: "clang",
        ("-r", "--runtime"): lambda: "rocclr",
        ("-C", "--cpp_config"): lambda: f" -D__HIP_PLATFORM_AMD__= -I{installation.host_headers}",
    }
    parser = argparse.ArgumentParser("hipconfig", description="Describes softmma's HIP.")
    for names in answers:
        parser.add_argument(*names, dest="asked", action="append_const", const=names)
    parser.add_argument("-f", "--full", action="store_true")
    parser.add_argument("-n", "--newline", action="store_true")
    options = parser.parse_args(arguments)
    if options.full or not options.asked:
        for names, answer in answers.items():
            print(f"{names[1][2:]:<13}: {answer()}")
    else:
        print("".join(answers[names]() for names in options.asked), end="\n" * options.newline)


def list_agents(_: list[str], installation: Installation) -> None:
    """Names the GPU that a build should take for this machine's."""
    print(choose_targets(installation.targets, [])[0].name)
