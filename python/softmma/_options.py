"""Keyword arguments that several functions take."""

from collections.abc import Sequence
from functools import lru_cache

from . import _core

K_ORDERS = ("rising", "rocwmma-2", "rocwmma-1.7", "rocwmma-1.6")
REDUCTIONS = ("in-order", "tree", "rounded", "in-place")

context = lru_cache(maxsize=64)(_core.context)
"""The shared context for a backend, a thread count and strictness."""


def choice(what: str, value: str, choices: Sequence[str]) -> int:
    """The position of `value`, which is its enumerator in the C API."""
    if value not in choices:
        raise ValueError(f"unknown {what} {value!r}; choose from {', '.join(choices)}")
    return choices.index(value)
