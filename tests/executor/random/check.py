#!/usr/bin/env python3
"""Checks that random C programs give the same bits on the executor as on the host.

Each seed's program is for the next target in turn. It is compiled for the GPU at -O0 and at -O3,
and for the host with traps on undefined behaviour. The status is 1 if any result differs.

`meson test` runs a small sample. This is a long run, after building the tests:

    tests/executor/random/check.py build/tests/executor/random/compare --seeds 320 --opcodes
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from generate import program
from targets import TARGETS, Target

HERE = Path(__file__).resolve().parent
LEVELS = ["-O0", "-O3"]
LANGUAGE = [
    *("-std=gnu11", "-w", "-fwrapv", "-fno-strict-aliasing", "-fno-math-errno"),
    *("-ffp-contract=off", "-Xclang", "-ffloat16-excess-precision=none"),
    *("-Xclang", "-fbfloat16-excess-precision=none", f"-I{HERE}", "-fno-crash-diagnostics"),
]
HOST = ["-O0", "-shared", "-fPIC", "-fsanitize=undefined", "-fsanitize-trap=undefined", "-lm"]
DEVICE = ["--target=amdgcn-amd-amdhsa", "-nogpulib", "-ffreestanding", "-munsafe-fp-atomics"]
# With this pass, LLVM 22 may set only the first register of a wide argument, in a call through a
# pointer that differs between lanes.
DEVICE += ["-mllvm", "-amdgpu-opt-vgpr-liverange=0"]


class Outcome(NamedTuple):
    target: Target
    complaint: str
    opcodes: set[str]


def run(folder: Path, *command: object) -> str:
    words = [str(x) for x in command]
    return subprocess.run(
        words, cwd=folder, check=True, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ).stdout


def opcodes_in(listing: str) -> set[str]:
    """All the encodings of an operation count as one."""
    names = re.findall(r"(?:^\t|:: )([a-z]+_\w+)", listing, re.MULTILINE)
    return {re.sub(r"(_e32|_e64|_dpp|_sdwa)+$", "", x).replace("v_dual_", "v_") for x in names}


def check(seed: int, target: Target, options: argparse.Namespace, root: Path) -> Outcome:
    folder = root / f"{seed}-{target.name}"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "program.c").write_text(program(seed, target, options.kernels))
    clang = [options.clang, "program.c", *LANGUAGE]
    clang += [f"-DLANES={target.lanes}", f"-DIS_RDNA={target.is_rdna:d}"]
    objects = [f"{level[1:]}.hsaco" for level in LEVELS]
    opcodes: set[str] = set()
    try:
        run(folder, *clang, *HOST, "-o", "host.so")
        for level, name in zip(LEVELS, objects, strict=True):
            run(folder, *clang, *DEVICE, *target.flags, level, "-o", name)
        if options.opcodes:
            opcodes = opcodes_in(run(folder, "llvm-objdump-22", "-d", *objects))
        run(folder, options.compare.resolve(), seed, target.arch, "./host.so", *objects)
    except subprocess.CalledProcessError as error:
        replay = f"--first {seed} --seeds 1 --target {target.name} --kernels {options.kernels}"
        complaint = (
            f"seed {seed}, {target.name}: {Path(error.cmd[0]).name} ended with status "
            f"{error.returncode}\n{error.output}"
            f"replay: {sys.argv[0]} {options.compare} {replay} --keep FOLDER\n"
        )
        return Outcome(target, complaint, opcodes)
    return Outcome(target, "", opcodes)


def print_opcodes(outcomes: list[Outcome]) -> None:
    by_arch = defaultdict[str, set[str]](set)
    for outcome in outcomes:
        by_arch[outcome.target.arch] |= outcome.opcodes
        by_arch["in all"] |= outcome.opcodes
    for arch, opcodes in sorted(by_arch.items()):
        print(f"{arch}: {len(opcodes)} opcodes")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("compare", type=Path, help="the program that compare.c builds")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--seeds", type=int, default=len(TARGETS), help="how many")
    parser.add_argument("--kernels", type=int, default=24, help="in each program")
    parser.add_argument("--target", choices=[x.name for x in TARGETS], help="for every seed")
    parser.add_argument("--opcodes", action="store_true", help="count those that were compiled")
    parser.add_argument("--keep", type=Path, help="leave sources and objects in this folder")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--clang", default="clang-22")
    options = parser.parse_args()
    if min(options.seeds, options.kernels, options.jobs) < 1 or options.first < 0:
        parser.error("counts must be positive, and seeds not negative")
    return options


def main() -> int:
    options = parse_options()
    targets = [x for x in TARGETS if options.target in (None, x.name)]

    def check_seed(seed: int) -> Outcome:
        with tempfile.TemporaryDirectory() as scratch:
            root = options.keep or Path(scratch)
            outcome = check(seed, targets[seed % len(targets)], options, root)
        print(outcome.complaint, end="", flush=True)
        return outcome

    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes = list(pool.map(check_seed, range(options.first, options.first + options.seeds)))
    if options.opcodes:
        print_opcodes(outcomes)
    failed = sum(bool(x.complaint) for x in outcomes)
    print(f"{len(outcomes) - failed} of {len(outcomes)} programs agree")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
