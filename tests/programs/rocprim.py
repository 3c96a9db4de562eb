"""Debian's tests of rocPRIM: scans, sorts and reductions, by a wave, a block or a grid."""

import random
import re
import signal
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import gtest
from packages import ROCM_6
from trial import Outcome, Trial

# A case's sizes are compiled into it, and reach 2^35. Only time can bound them.
CPU_SECONDS = 3

# What a failure prints, and its cause. docs/programs.md has the evidence.
KNOWN = {
    r"hipCreateTextureObject is not implemented": "textures are refused",
    r"a race in shared memory.*device_adjacent_find": "rocPRIM lacks a barrier",
    r"DeviceAdjacentDifferenceParams<hip_bfloat16": "Debian's build for gfx11 is miscompiled",
}


def in_turn(trial: Trial, programs: list[Path]) -> Iterator[tuple[Path, str]]:
    """A case of each program in turn. Those called large would all be stopped."""
    chance = random.Random(trial.seed)
    piles: dict[Path, list[str]] = {}
    while programs:
        for program in chance.sample(programs, len(programs)):
            if program not in piles:
                listed = gtest.listed_cases(trial.run([program, "--gtest_list_tests"]).stdout)
                cases = [case for case in listed if not re.search("Large|DISABLED", case)]
                piles[program] = chance.sample(cases, len(cases))
            if piles[program]:
                yield program, piles[program].pop()
        programs = [program for program in programs if piles[program]]


def run_case(trial: Trial, program: Path, case: str) -> None:
    done = trial.run([program, f"--gtest_filter={case}"], most_seconds=CPU_SECONDS)
    outcome = gtest.outcomes(done.stdout).get(case, Outcome.FAILED)
    causes = [cause for sign, cause in KNOWN.items() if re.search(sign, done.stdout)]
    if done.returncode == -signal.SIGXCPU and not re.search(": Failure$", done.stdout, re.M):
        outcome = Outcome.STOPPED
    elif outcome is Outcome.FAILED and causes:
        outcome = Outcome.EXPLAINED
        trial.notes.append(f"{case}: {causes[0]}")
    trial.record(f"{program.name} {case}", outcome)


def check(trial: Trial) -> str:
    tree = trial.packages.debian(ROCM_6, "librocprim-tests")
    programs = sorted(tree.glob("usr/libexec/rocm/librocprim-tests/test_*"))
    for program, case in islice(in_turn(trial, programs), trial.cases):
        run_case(trial, program, case)
    return trial.packages.version(ROCM_6, "librocprim-tests")
