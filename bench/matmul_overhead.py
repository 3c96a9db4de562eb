"""Times `softmma.matmul` on one tile. That includes the C call, and so bounds what Python adds."""

import timeit
from functools import partial

import ml_dtypes
import numpy as np
import torch

import softmma

CALLS, RUNS = 2000, 15


def main() -> None:
    ones = np.ones((16, 16))
    operands = {
        "NumPy f16": ones.astype(np.float16),
        "ml_dtypes bf16": ones.astype(ml_dtypes.bfloat16),
        "PyTorch bf16, by DLPack": torch.ones(16, 16, dtype=torch.bfloat16),
    }
    for name, x in operands.items():
        call = partial(softmma.matmul, x, x, "gfx942")
        if not (call() == 16).all():
            raise SystemExit(f"{name}: the result is wrong")
        seconds = min(timeit.repeat(call, number=CALLS, repeat=RUNS)) / CALLS
        print(f"{name:26}{seconds * 1e6:6.1f} microseconds")


if __name__ == "__main__":
    main()
