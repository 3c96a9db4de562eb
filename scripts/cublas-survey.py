#!/usr/bin/env python3
"""Runs cuBLAS on random shapes and counts the products that `softmma identify` reproduces.

It needs an NVIDIA GPU, PyTorch 2.8 or later, and softmma on the PATH.
"""

import argparse
import json
import math
import os
import random
import subprocess
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch

TYPES = {"f16": torch.float16, "bf16": torch.bfloat16, "f32": torch.float32}


def draw_shape(rng: random.Random) -> tuple[int, int, int]:
    """Half the shapes are powers of two, a quarter multiples of 8, and a quarter ragged."""
    style = rng.choice(["powers", "powers", "eights", "ragged"])

    def size(least: int, most: int) -> int:
        x = math.pow(2, rng.uniform(least, most))
        if style == "powers":
            return 1 << round(math.log2(x))
        return max(8, round(x / 8) * 8) if style == "eights" else round(x)

    while True:
        m, n, k = size(0, 10), size(3, 10), size(5, 16)
        if m * n * k <= 2**30 and m * n <= 2**17 and max(m, n) * k <= 2**24:
            return m, n, k


def operand(rng: random.Random, rows: int, cols: int, type_name: str) -> torch.Tensor:
    """N(0, 1), in either memory order."""
    x = torch.randn(rows, cols, device="cuda").to(TYPES[type_name])
    return x.t().contiguous().t() if rng.random() < 0.5 else x


def capture(rng: random.Random, folder: Path) -> str:
    """Saves one product's A, B and D, and returns its description."""
    m, n, k = draw_shape(rng)
    inputs = rng.choice(["f16", "bf16"])
    output = rng.choice([inputs, "f32"])
    a, b = operand(rng, m, k, inputs), operand(rng, k, n, inputs)
    d = torch.mm(a, b) if output == inputs else torch.mm(a, b, out_dtype=TYPES[output])
    folder.mkdir()
    for name, x in (("A", a), ("B", b), ("D", d)):
        np.save(folder / name, (x.float() if x.dtype == torch.bfloat16 else x).cpu().numpy())
    return f"{m}x{n}x{k} {inputs} into {output}"


def identify(folder: Path, arch: str) -> tuple[str, str]:
    """The verdict, and the options of the first match or of the nearest candidate."""
    command = ["softmma", "identify", "--json", "--threads", "1", "--arch", arch]
    ran = subprocess.run([*command, "A.npy", "B.npy", "D.npy"], cwd=folder, stdout=subprocess.PIPE)
    found = json.loads(ran.stdout)
    return found["verdict"], json.dumps((found["matches"] or [found["nearest"]])[0]["options"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", type=int, default=300)
    parser.add_argument("--seed", type=int, default=3)
    arguments = parser.parse_args()
    rng = random.Random(arguments.seed)
    torch.manual_seed(arguments.seed)
    arch = "sm_{}{}".format(*torch.cuda.get_device_capability())
    print(torch.cuda.get_device_name(), "with PyTorch", torch.__version__)

    verdicts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        folders = [Path(scratch, str(i)) for i in range(arguments.shapes)]
        jobs = [(capture(rng, folder), pool.submit(identify, folder, arch)) for folder in folders]
        for description, job in jobs:
            verdict, options = job.result()
            verdicts[verdict] += 1
            print(description, verdict, options, flush=True)
    print(f"{verdicts['match']} of {arguments.shapes} reproduced on every output;", dict(verdicts))


if __name__ == "__main__":
    main()
