#!/usr/bin/env python3
"""Counts the cuBLAS products that `softmma identify` reproduces on every output.

`capture` needs an NVIDIA GPU and PyTorch 2.8 or later. It saves the outputs and the seeds of the
inputs. `check` needs only NumPy, and softmma on the PATH.
"""

import argparse
import json
import math
import os
import random
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.floating[Any]]
Shape = tuple[int, int, int]


class Case(NamedTuple):
    shape: Shape
    inputs: str
    output: str
    orders: str  # of A and B in memory: C for rows, F for columns
    seed: int

    def __str__(self) -> str:
        return f"{'x'.join(map(str, self.shape))} {self.orders} {self.inputs} into {self.output}"

    def operands(self) -> tuple[Matrix, Matrix]:
        """N(0, 1), from the one generator whose sequence NumPy promises never to change."""
        m, n, k = self.shape
        rng = np.random.RandomState(self.seed)
        a, b = (rng.standard_normal(shape).astype(np.float32) for shape in ((m, k), (k, n)))
        if self.inputs == "f16":
            return a.astype(np.float16), b.astype(np.float16)
        for x in (a, b):
            x.view(np.uint32)[:] &= np.uint32(0xFFFF0000)
        return a, b


def draw_shape(rng: random.Random) -> Shape:
    """Half the shapes are powers of two, a quarter multiples of 8, and a quarter ragged."""
    style = rng.choice(["powers", "powers", "eights", "ragged"])

    def size(least: int, most: int) -> int:
        x = math.pow(2, rng.uniform(least, most))
        if style == "powers":
            return 1 << round(math.log2(x))
        return max(8, round(x / 8) * 8) if style == "eights" else round(x)

    while True:
        m, n, k = size(0, 10), size(3, 10), size(5, 16)
        if m * n * k <= 2**30 and m * n <= 2**17 and max(m, n) * k <= 2**23:
            return m, n, k


def draw_case(rng: random.Random) -> Case:
    inputs = rng.choice(["f16", "bf16"])
    orders = rng.choice(["CC", "CF", "FC", "FF"])
    return Case(draw_shape(rng), inputs, rng.choice([inputs, "f32"]), orders, rng.getrandbits(32))


def run_cublas(case: Case) -> Matrix:
    import torch

    types = {"f16": torch.float16, "bf16": torch.bfloat16}
    a, b = (torch.from_numpy(x).cuda().to(types[case.inputs]) for x in case.operands())
    a = a.t().contiguous().t() if case.orders[0] == "F" else a
    b = b.t().contiguous().t() if case.orders[1] == "F" else b
    d = torch.mm(a, b, out_dtype=torch.float32) if case.output == "f32" else torch.mm(a, b)
    return np.asarray((d.float() if case.output == "bf16" else d).cpu())


def capture(path: Path, cases: list[Case]) -> None:
    import torch

    about = {
        "device": torch.cuda.get_device_name(),
        "software": f"PyTorch {torch.__version__}",
        "arch": "sm_{}{}".format(*torch.cuda.get_device_capability()),
        "cases": cases,
    }
    np.savez_compressed(path, *map(run_cublas, cases), about=json.dumps(about))


def identify(case: Case, d: Matrix, arch: str) -> tuple[bool, str]:
    """Whether a candidate for `arch` matches, and a line about it or about the nearest."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{name}.npy") for name in "ABD"]
        for path, x in zip(paths, (*case.operands(), d), strict=True):
            np.save(path, x)
        command = ["softmma", "identify", "--json", "--threads", "1", "--arch", arch]
        found = json.loads(subprocess.run([*command, *paths], stdout=subprocess.PIPE).stdout)
    options = (found["matches"] or [found["nearest"]])[0]["options"]
    weak = ", as f64 does" if found["correctly_rounded_outputs"] == found["outputs"] else ""
    return found["match"], f"{case}: {found['verdict']}{weak} {json.dumps(options)}"


def check(path: Path) -> float:
    """Returns the share that is reproduced."""
    saved = np.load(path)
    about = json.loads(str(saved["about"]))
    print(about["device"], "with", about["software"])
    matches = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        jobs = [
            pool.submit(identify, Case(*case), saved[f"arr_{i}"], about["arch"])
            for i, case in enumerate(about["cases"])
        ]
        for job in jobs:
            match, line = job.result()
            matches += match
            print(line, flush=True)
    print(f"{matches} of {len(jobs)} reproduced on every output")
    return matches / len(jobs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["capture", "check"])
    parser.add_argument("file", type=Path, help="an .npz file")
    parser.add_argument("--shapes", type=int, default=100, help="to capture")
    parser.add_argument("--seed", type=int, default=1, help="of the shapes and inputs")
    parser.add_argument("--at-least", type=float, default=90, help="percent, for check to pass")
    arguments = parser.parse_args()
    if arguments.action == "check":
        sys.exit(check(arguments.file) < arguments.at_least / 100)
    rng = random.Random(arguments.seed)
    capture(arguments.file, [draw_case(rng) for _ in range(arguments.shapes)])


if __name__ == "__main__":
    main()
