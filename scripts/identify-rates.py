#!/usr/bin/env python3
"""Counts the planted bugs that `identify` catches, and the right products that it accuses.

It needs the softmma package, NumPy and ml_dtypes. The status is 1 if it catches under 95% or
accuses over 1%.
"""

import argparse
import sys
import warnings
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

from identify_plants import right_plant, wrong_plant


class Outcome(NamedTuple):
    verdict: str
    is_accused: bool
    ratio: float
    line: str


def judge(seed: int, has_bug: bool) -> Outcome:
    """One in four searches every architecture."""
    warnings.simplefilter("ignore")
    plant = wrong_plant(seed) if has_bug else right_plant(seed)
    found = plant.identify(search_all=seed % 4 == 0)
    what = f"{plant.bug}, {plant.ratio:.1f} times the error" if has_bug else "right"
    line = f"seed {seed}: {found['verdict']} for {what}: {plant.product}"
    return Outcome(found["verdict"], found["bug"], plant.ratio, line)


def judge_all(seeds: range, has_bug: bool, jobs: int | None) -> list[Outcome]:
    outcomes = []
    with ProcessPoolExecutor(jobs) as pool:
        for outcome in pool.map(judge, seeds, [has_bug] * len(seeds)):
            outcomes.append(outcome)
            if outcome.is_accused != has_bug:
                print(outcome.line, flush=True)
    return outcomes


def report(title: str, outcomes: list[Outcome]) -> float:
    """Returns the share that is accused."""
    accused = sum(x.is_accused for x in outcomes)
    share = accused / max(len(outcomes), 1)
    verdicts = Counter(x.verdict for x in outcomes).most_common()
    print(f"{title}: {accused} of {len(outcomes)} called a bug ({share:.1%})")
    print("   ", ", ".join(f"{count} {verdict}" for verdict, count in verdicts))
    return share


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plants", type=int, default=750, help="of bugs, and of right products")
    parser.add_argument("--seed", type=int, default=1_000_000, help="of the first plant")
    parser.add_argument("--jobs", type=int, help="processes; by default, one for each core")
    arguments = parser.parse_args()
    seeds = range(arguments.seed, arguments.seed + arguments.plants)
    wrong = judge_all(seeds, True, arguments.jobs)
    right = judge_all(seeds, False, arguments.jobs)
    caught = report("Bugs", wrong)
    report("Bugs of under ten times the error", [x for x in wrong if x.ratio < 10])
    accused = report("Right products", right)
    sys.exit(caught < 0.95 or accused > 0.01)


if __name__ == "__main__":
    main()
