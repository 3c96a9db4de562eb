"""Steps in before and after clang's optimizer, for -fsanitize=address.

clang's driver runs each compilation as a child process of its own name. Started under our name, it
hands us every one of them, whatever the targets, the outputs and the way of linking.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from itertools import dropwhile
from pathlib import Path
from typing import NoReturn

from .options import expanded
from .rocm import ask
from .shared_arrays import with_declarations, with_windows

REAL_CLANG = "__SOFTMMA_REAL_CLANG"  # set for our children alone
CODE_ACTIONS = ("-emit-obj", "-emit-llvm", "-emit-llvm-bc", "-S")
NO_OPTIMIZER = "-disable-llvm-passes"


def run_under_our_name(clang: list[str], arguments: list[str]) -> NoReturn:
    real = Path(ask(clang, "-print-prog-name=clang"))
    command = [
        str(Path(sys.argv[0]).absolute()),
        *dropwhile(lambda word: not word.startswith("-"), clang),  # SOFTMMA_CXX's own flags
        *("--driver-mode=g++", "-no-canonical-prefixes", "--start-no-unused-arguments"),
        "-fno-integrated-cc1",
        # What it would have found from its own name.
        *("-ccc-install-dir", str(real.parent), f"--config-user-dir={real.parent}"),
        f"-resource-dir={ask(clang, '-print-resource-dir')}",
        "--end-no-unused-arguments",
    ]
    os.execve(real, [*command, *arguments], os.environ | {REAL_CLANG: str(real)})


def compiles_device_source(arguments: list[str]) -> bool:
    """A job ends with its input, as in `-x hip file.hip`."""
    return (
        "-fcuda-is-device" in arguments
        and any(action in arguments for action in CODE_ACTIONS)
        and arguments[-3:-1] in (["-x", "hip"], ["-x", "hip-cpp-output"])
    )


def rewrite(ir: Path, change: Callable[[str], str]) -> None:
    ir.write_text(change(ir.read_text("latin-1")), "latin-1")


def run_job(arguments: list[str], clang: str) -> int:
    job = list(expanded(arguments))
    if not compiles_device_source(job):
        os.execv(clang, [clang, *arguments])
    flags = [word for word in job[:-3] if word != "-discard-value-names"]  # or text is refused
    to_text = [clang, *("-emit-llvm" if word in CODE_ACTIONS else word for word in flags)]
    with tempfile.TemporaryDirectory(prefix="softmma-") as folder:
        plain, optimized = Path(folder) / "plain.ll", Path(folder) / "optimized.ll"
        # Of two outputs, the last counts.
        if status := subprocess.call([*to_text, NO_OPTIMIZER, "-o", plain, *job[-3:]]):
            return status
        rewrite(plain, with_windows)
        if status := subprocess.call([*to_text, "-o", optimized, "-x", "ir", plain]):
            return status
        rewrite(optimized, with_declarations)
        return subprocess.call([clang, *flags, NO_OPTIMIZER, "-x", "ir", optimized])
