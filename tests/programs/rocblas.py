"""Debian's rocblas-test, on AMD's rocBLAS and Tensile's kernels."""

import random
import struct
from collections.abc import Sequence
from itertools import chain

from case_files import CaseFile, in_turn, run_sample
from packages import LIBRARIES, ROCM_6
from trial import Trial

PACKAGES = (
    *("librocblas4-tests", "librocblas4-tests-data", "librocblas4", "libroctx64-4"),
    *("libblas3", "libgfortran5", "libquadmath0", "librocm-smi64-1"),
)
CASE_SIZE = 576
# Six strides; M, N and K; two bandwidths, four leading dimensions and two increments; the batch.
SIZES = struct.Struct("288x 6q 8x 3q 8q q")
MOST_SIZE, MOST_BATCH, MOST_STEP, MOST_STRIDE = 260, 5, 1024, 2**21
# Their sizes are compiled in, and each takes as long as a thousand others.
UNBOUNDED = ("multiheaded", "ostream_threadsafety")


def is_small(case: bytes) -> bool:
    """But not empty, since then no kernel runs."""
    fields = SIZES.unpack_from(case)
    strides, sizes, steps, batch = fields[:6], fields[6:9], fields[9:17], fields[17]
    return bool(
        min(sizes) > 0
        and max(sizes) <= MOST_SIZE
        and 0 < batch <= MOST_BATCH
        and max(steps) <= MOST_STEP
        and min(steps) >= -MOST_STEP
        and max(strides) <= MOST_STRIDE
    )


def check(trial: Trial) -> str:
    tree = trial.packages.debian(ROCM_6, *PACKAGES)
    (kernels,) = (tree / LIBRARIES).glob("rocblas/*/library")

    def run(options: Sequence[str]) -> str:
        return trial.run(
            [tree / "usr/libexec/rocm/librocblas4-tests/rocblas-test", *options],
            libraries=[tree / LIBRARIES / "blas"],
            variables={"ROCBLAS_TENSILE_LIBPATH": kernels, "GTEST_LISTENER": "PASS_LINE_IN_LOG"},
        ).stdout

    file = CaseFile(tree / "usr/share/librocblas4-tests/data/rocblas_gtest.data", CASE_SIZE)
    routines = file.by_routine(is_small)
    for name in UNBOUNDED:
        del routines[name]
    # Half are matrix products. The others only test arguments, or are for gfx942's fp8.
    products = {
        name: routines.pop(name)
        for name in list(routines)
        if name.split("_")[0] == "gemm" and "bad_arg" not in name and "ex3" not in name
    }
    chance = random.Random(trial.seed)
    pairs = zip(in_turn(products, chance), in_turn(routines, chance), strict=False)
    run_sample(trial, run, file, chain.from_iterable(pairs))
    return trial.packages.version(ROCM_6, "librocblas4")
