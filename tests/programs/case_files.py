"""Samples the files of cases that rocblas-test and hipblaslt-test read, and runs the samples.

Such a file is a header, and then one C structure for each case. Each structure opens with four
strings of 64 bytes: the routine, a name, a category and the GPUs on which it is known to fail."""

import mmap
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import cycle, islice
from pathlib import Path

import gtest
from trial import Outcome, Trial

# Starting either program costs as much as dozens of cases.
CASES_A_PROCESS = 500

# Their names, as against those of the cases that are compiled in.
FROM_THE_FILE = "_/*"

# For more memory than a machine has, for several GPUs, and what AMD knows to fail.
CATEGORIES_LEFT_OUT = (b"stress", b"multi_gpu", b"known_bug")


class CaseFile:
    def __init__(self, path: Path, case_size: int) -> None:
        with path.open("rb") as file:
            self.data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self.case_size = case_size
        # The header is a specimen of the structure, between two spellings of the library's name.
        name = self.data[: self.data.find(b"\0")]
        ending = name.swapcase() + b"\0"
        self.header = self.data[: len(name) + 1 + case_size + len(ending)]
        if not self.header.endswith(ending):
            raise SystemExit(f"{path} is of a later version: its cases are not {case_size} bytes")

    def case_at(self, place: int) -> bytes:
        return self.data[place : place + self.case_size]

    def by_routine(self, is_wanted: Callable[[bytes], bool]) -> dict[str, list[int]]:
        """The places of the cases that are wanted."""
        places = defaultdict(list)
        for place in range(len(self.header), len(self.data), self.case_size):
            case = self.case_at(place)
            if not case.startswith(CATEGORIES_LEFT_OUT, 128) and is_wanted(case):
                places[case[: case.index(0)].decode()].append(place)
        return places


def in_turn(routines: Mapping[str, list[int]], chance: random.Random) -> Iterator[int]:
    """A case of each routine in turn, none twice: a few routines have nearly all the cases."""
    piles = [chance.sample(pile, len(pile)) for pile in routines.values()]
    chance.shuffle(piles)
    for pile in cycle(piles):
        if pile:
            yield pile.pop()
        elif not any(piles):
            return


def run_file(trial: Trial, run: Callable[[Sequence[str]], str], path: Path) -> None:
    """A kernel's fault fails every later call, so after any failure a new process goes on."""
    finished: list[str] = []
    while True:
        unfinished = f"{FROM_THE_FILE}-{':'.join(finished)}"
        output = run(["--data", str(path), "--gtest_fail_fast", f"--gtest_filter={unfinished}"])
        outcomes = gtest.outcomes(output)
        if not outcomes and "[==========] Running 0 tests" not in output:
            raise SystemExit(f"the tests did not start: see {trial.log}")
        for case, outcome in outcomes.items():
            trial.record(case, outcome)
            finished.append(case)
            if outcome is Outcome.FAILED:
                break
        else:
            return


def run_sample(
    trial: Trial, run: Callable[[Sequence[str]], str], file: CaseFile, places: Iterator[int]
) -> None:
    """Draws until enough have a verdict, since the program passes over those for other GPUs."""
    while (wanted := trial.cases - trial.judged) > 0:
        batch = list(islice(places, min(2 * wanted + 30, CASES_A_PROCESS)))
        if not batch:
            return
        sample = trial.log.with_suffix(f".{trial.outcomes.total()}.data")  # kept, to rerun a case
        sample.write_bytes(file.header + b"".join(map(file.case_at, batch)))
        run_file(trial, run, sample)
