#!/usr/bin/env python3
"""Counts the planted bugs that `assert_matches` fails, and the right products that it passes.

It needs the softmma package, NumPy and ml_dtypes.
"""

import argparse
import warnings
from collections import Counter

from identify_plants import Plant, right_plant, wrong_plant


def outcome_of(plant: Plant) -> str:
    failure = plant.failure()
    if failure is None:
        return "pass"
    return "fail as inconclusive" if "errors is inconclusive" in failure else "fail"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plants", type=int, default=300, help="of bugs, and of right products")
    parser.add_argument("--seed", type=int, default=2_000_000, help="of the first plant")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    counts: Counter[tuple[str, str, str]] = Counter()
    for seed in range(arguments.seed, arguments.seed + arguments.plants):
        for plant in right_plant(seed), wrong_plant(seed):
            outcome = outcome_of(plant)
            sums = "f32" if plant.product.kernel.accumulator == "f32" else "16-bit"
            counts["Bugs" if plant.bug else "Right products", sums, outcome] += 1
            if (outcome == "pass") == bool(plant.bug):
                what = f"{plant.bug}, {plant.ratio:.1f} times the error" if plant.bug else "right"
                print(f"seed {seed}: {outcome} for {what}: {plant.product}", flush=True)
    for (what, sums, outcome), count in sorted(counts.items()):
        print(f"{what} with {sums} sums: {count} {outcome}")


if __name__ == "__main__":
    main()
