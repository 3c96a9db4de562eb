"""Debian's hipblaslt-test: its matrix products, on AMD's hipBLASLt."""

import random
import struct
from collections.abc import Sequence

from case_files import CaseFile, run_sample
from packages import LIBRARIES, ROCM_6, ROCM_7
from trial import Trial

PACKAGES = ("libhipblaslt1-tests", "libhipblaslt1-tests-data", "libhipblaslt1", "librocm-smi64-7")
CASE_SIZE = 4072
# The first of a group's 32 values of M, of N and of K; the batch.
SIZES = struct.Struct("1552x q248x q248x q248x 1280x i")
MOST_SIZE, MOST_BATCH = 260, 10
# Cases with these in their names try each of some hundreds of kernels.
UNBOUNDED = (b"extapi", b"all_solutions")


def is_small(case: bytes) -> bool:
    if any(word in case[64:128] for word in UNBOUNDED):
        return False
    *sizes, batch = SIZES.unpack_from(case)
    return bool(min(sizes) > 0 and max(sizes) <= MOST_SIZE and 0 < batch <= MOST_BATCH)


def check(trial: Trial) -> str:
    trial.packages.debian(ROCM_6, "libomp5")
    tree = trial.packages.debian(ROCM_7, *PACKAGES)
    kernels = tree / LIBRARIES / "hipblaslt/library"

    def run(options: Sequence[str]) -> str:
        return trial.run(
            [tree / "usr/libexec/rocm/libhipblaslt1-tests/hipblaslt-test", *options],
            libraries=[tree / LIBRARIES],
            variables={"HIPBLASLT_TENSILE_LIBPATH": kernels},
        ).stdout

    (path,) = tree.glob("usr/share/hipblaslt/*/test/hipblaslt_gtest.data")
    file = CaseFile(path, CASE_SIZE)
    products = file.by_routine(is_small)["matmul"]
    random.Random(trial.seed).shuffle(products)
    run_sample(trial, run, file, iter(products))
    return trial.packages.version(ROCM_7, "libhipblaslt1")
