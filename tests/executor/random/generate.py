"""A seed's program: many small kernels, each on a few types and one subject."""

from collections.abc import Callable
from random import Random

import atomics
import buffers
import control
import intrinsics
import memory
import waves
from kinds import FLOATS, INTEGERS, KINDS, VECTORS
from targets import Target
from writer import Kernel

SLOTS = 96  # as in launch.h

# The commonest types have the most instructions, and 128 bits take long to compile.
COMMON = [KINDS[x] for x in ("u16", "i16", "u32", "i32", "f16", "f32")]
THEMES = INTEGERS + VECTORS + 2 * FLOATS + 2 * COMMON

# How many statements a kernel has, and what they are drawn from.
Subject = tuple[int, list[Callable[[Kernel], object]]]
ARITHMETIC: Subject = (24, [*[control.arithmetic] * 7, control.comparisons])
SUBJECTS: list[Subject] = [
    *[ARITHMETIC] * 5,
    (5, [control.branches, control.branches, control.arithmetic]),
    (2, [control.call]),
    (2, [memory.own_bytes]),
    (5, [memory.shared_rows, memory.private_array, memory.long_vector, memory.constants]),
    (6, [buffers.load, buffers.store, buffers.atomic, buffers.atomic, buffers.load_to_lds]),
    (12, [atomics.atomic]),
    (10, [waves.across]),
    (20, [intrinsics.intrinsic]),
    (16, [intrinsics.in_other_mode]),
]


def kernel(random: Random, target: Target, subject: int) -> Kernel:
    count, statements = SUBJECTS[subject % len(SUBJECTS)]
    while True:
        w = Kernel(random, target, random.sample(THEMES, 2), random.choice([0, 0, 0.4, 1]))
        for _ in range(count):
            random.choice(statements)(w)
        if w.slots <= SLOTS:
            return w


def program(seed: int, target: Target, kernels: int) -> str:
    """A kernel is the same however many follow it."""
    parts = ['#include "program.h"\n', *(f"#define FORMAT_{x} {x.format}" for x in KINDS.values())]
    for i in range(kernels):
        parts += ["", kernel(Random(f"{seed} {i}"), target, 5 * seed + i).text(f"kernel_{i}")]
    return "\n".join(parts)
