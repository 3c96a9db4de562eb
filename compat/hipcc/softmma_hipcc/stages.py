"""Steps in before and after clang's optimizer, for -fsanitize=address and -g.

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

from .options import Options, expanded
from .rocm import ask
from .shared_arrays import with_declarations, with_windows
from .shared_places import with_places

REAL_CLANG = "__SOFTMMA_REAL_CLANG"  # set for our children alone, as is the next
STAGES = "__SOFTMMA_STAGES"
CODE_ACTIONS = ("-emit-obj", "-emit-llvm", "-emit-llvm-bc", "-S")
NO_OPTIMIZER = "-disable-llvm-passes"


def stages_for(options: Options) -> list[str]:
    wanted = {
        "windows": options.marks_shared_arrays,
        "places": options.has_variables and options.optimization == "-O0",
        "twin": options.has_variables and not options.optimization,
    }
    return [stage for stage in wanted if wanted[stage] and "hip" in options.languages]


def run_under_our_name(clang: list[str], arguments: list[str], stages: list[str]) -> NoReturn:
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
    told = {REAL_CLANG: str(real), STAGES: " ".join(stages)}
    os.execve(real, [*command, *arguments], os.environ | told)


def compiles_device_source(arguments: list[str]) -> bool:
    """A job ends with its input, as in `-x hip file.hip`."""
    return (
        "-fcuda-is-device" in arguments
        and any(action in arguments for action in CODE_ACTIONS)
        and arguments[-3:-1] in (["-x", "hip"], ["-x", "hip-cpp-output"])
    )


def rewrite(ir: Path, change: Callable[[str], str]) -> None:
    ir.write_text(change(ir.read_text("latin-1")), "latin-1")


def compile_in_stages(job: list[str], stages: list[str], folder: Path, errors: int | None) -> int:
    """Of two outputs, or two values of another option, the last counts."""
    if not {"places", "windows"} & set(stages):
        return subprocess.call(job, stderr=errors)
    flags = [word for word in job[:-3] if word != "-discard-value-names"]  # or text is refused
    if "places" in stages:  # or a class that only the host constructs would have no members
        flags.append("-debug-info-kind=standalone")
    to_text = ["-emit-llvm" if word in CODE_ACTIONS else word for word in flags]
    plain, optimized = folder / "plain.ll", folder / "optimized.ll"
    if status := subprocess.call([*to_text, NO_OPTIMIZER, "-o", plain, *job[-3:]], stderr=errors):
        return status
    if "places" in stages:
        rewrite(plain, with_places)
    if "windows" not in stages:
        return subprocess.call([*flags, "-x", "ir", plain], stderr=errors)
    rewrite(plain, with_windows)
    if status := subprocess.call([*to_text, "-o", optimized, "-x", "ir", plain], stderr=errors):
        return status
    rewrite(optimized, with_declarations)
    return subprocess.call([*flags, NO_OPTIMIZER, "-x", "ir", optimized], stderr=errors)


def twin_flags(job: list[str], stages: list[str], folder: Path) -> list[str]:
    """Optimized code keeps few variables, yet -g must change no result. So the same source is also
    compiled at -O0, into a section that the runtime loads only under the debugger. Code that needs
    the optimizer, or other files' device code, goes without."""
    clang, twin, holder = job[0], folder / "twin.co", folder / "twin.bc"
    if "-emit-obj" not in job or job[-1] == "-":
        return []
    plain = [*job[:-3], "-O0", "-mframe-pointer=all", "-o", f"{twin}.o", *job[-3:]]
    if compile_in_stages(plain, [*stages, "places"], folder, subprocess.DEVNULL):
        return []
    link = [ask([clang], "-print-prog-name=ld.lld"), "-shared", "--no-undefined", f"{twin}.o"]
    if subprocess.call([*link, "-o", twin], stderr=subprocess.DEVNULL):
        return []
    path = "".join(rf"\5C{byte:03o}" for byte in bytes(twin))
    lines = [".pushsection .softmma.twin", rf".incbin \22{path}\22", ".popsection"]
    subprocess.run(
        [clang, "-cc1", "-triple=amdgcn-amd-amdhsa", "-w", "-emit-llvm-bc", "-xir", "-o", holder],
        input="".join(f'module asm "{line}"\n' for line in lines).encode(),
        check=True,
    )
    return ["-mlink-bitcode-file", str(holder)]


def run_job(arguments: list[str], clang: str) -> int:
    job = [clang, *expanded(arguments)]
    if not compiles_device_source(job):
        os.execv(clang, [clang, *arguments])
    stages = os.environ[STAGES].split()
    with tempfile.TemporaryDirectory(prefix="softmma-") as folder:
        if "twin" in stages:
            job[-3:-3] = twin_flags(job, stages, Path(folder))
        return compile_in_stages(job, stages, Path(folder), None)
