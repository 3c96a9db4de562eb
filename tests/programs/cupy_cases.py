"""Holds CuPy against NumPy, and prints a line for each case. Arguments name those to run."""

import sys
import traceback
from collections.abc import Callable
from typing import Any

import cupy
import numpy as np

SQUARE_PLUS = cupy.ElementwiseKernel("T x, T y", "T z", "z = x * x + y", "square_plus")
SUM_OF_SQUARES = cupy.ReductionKernel(
    "T x", "T y", "x * x", "a + b", "y = a", "0", "sum_of_squares"
)


def square_plus(xp: Any, a: Any, b: Any) -> Any:
    return a * a + b if xp is np else SQUARE_PLUS(a, b)


def sum_of_squares(xp: Any, a: Any, _: Any) -> Any:
    return (a * a).sum(axis=0) if xp is np else SUM_OF_SQUARES(a, axis=0)


# The inputs are small integers, so a result is exact in any order of summation, unless the case
# has a relative tolerance. gfx11's matrix instructions are inexact even so.
CASES: dict[str, tuple[str, float, Callable[[Any, Any, Any], Any]]] = {
    "add": ("f4", 0, lambda xp, a, b: a + b),
    "broadcast": ("i4", 0, lambda xp, a, b: a * b[0]),
    "divide": ("f8", 0, lambda xp, a, b: a / (b + 0.5)),
    "halves": ("f2", 0, lambda xp, a, b: xp.maximum(a, b)),
    "complex": ("c8", 0, lambda xp, a, b: a * (b + 2j)),
    "exp": ("f4", 2**-21, lambda xp, a, b: xp.exp(a)),
    "own_elementwise": ("f4", 0, square_plus),
    "sum": ("f4", 0, lambda xp, a, b: a.sum()),
    "sum_of_rows": ("i8", 0, lambda xp, a, b: a.sum(axis=1)),
    "argmax": ("f8", 0, lambda xp, a, b: a.argmax(axis=0)),
    "own_reduction": ("f4", 0, sum_of_squares),
    "cumsum": ("i4", 0, lambda xp, a, b: a.cumsum()),
    "sort": ("f4", 0, lambda xp, a, b: xp.sort(a.ravel())),
    "product_f16": ("f2", 2**-10, lambda xp, a, b: abs(a) @ abs(b).T),
    "product_f32": ("f4", 0, lambda xp, a, b: a @ b.T),
    "product_f64": ("f8", 0, lambda xp, a, b: a.T @ b),
    "product_batched": ("f4", 0, lambda xp, a, b: a.reshape(3, 32, 70) @ b.reshape(3, 70, 32)),
}


def is_right(name: str) -> bool:
    dtype, tolerance, function = CASES[name]
    a, b = np.random.default_rng(1).integers(-4, 5, (2, 96, 70)).astype(dtype)
    try:
        got = function(cupy, cupy.asarray(a), cupy.asarray(b)).get()
        np.testing.assert_allclose(got, function(np, a, b), rtol=tolerance, strict=True)
    except Exception:
        traceback.print_exc()
        return False
    return True


if __name__ == "__main__":
    for name in sys.argv[1:] or CASES:
        print("right" if is_right(name) else "wrong", name, flush=True)
